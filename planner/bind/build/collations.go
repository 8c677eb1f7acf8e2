package build

import (
	"cmp"

	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// InDatabase returns a collation, with the database's locale in the place of the default.
func (b *Builder) InDatabase(collation types.Collation) types.Collation {
	if collation != types.DefaultCollation {
		return collation
	}
	return b.Catalog.LocaleOf(b.Database).Default
}

// DeclaredCollation returns what a column, a field or a key of type t stores of a collation, which is "" for the type's own.
// It stores the database's default if that has an order, since indexes and records are sorted without a catalog.
func (b *Builder) DeclaredCollation(collation types.Collation, t *types.Type) types.Collation {
	collation = b.InDatabase(cmp.Or(collation, t.Collation()))
	if collation.IsDefault() && collation.Rules().Order == "" {
		collation = types.DefaultCollation
	}
	return collate.ForStorage(collation, t)
}

// SameCollation reports whether two expressions have one collation.
func (b *Builder) SameCollation(x, y *plan.Expr) bool {
	return b.InDatabase(plan.CollationOf(x).Name) == b.InDatabase(plan.CollationOf(y).Name)
}

// MergeCollations returns the collation of what is computed from exprs. It fails if their COLLATE clauses disagree.
func (b *Builder) MergeCollations(exprs []*plan.Expr) (plan.Collation, error) {
	common := plan.CommonCollation(exprs)
	if common.Explicit && common.Name.IsConflict() {
		return common, b.errMismatch("explicit", common.Name).At(StartOf(exprs[len(exprs)-1]))
	}
	return common, nil
}

func (b *Builder) errMismatch(kind string, conflict types.Collation) *sqlerr.Error {
	first, second := conflict.Rivals()
	return sqlerr.New(sqlerr.CollationMismatch, `collation mismatch between %s collations "%s" and "%s"`,
		kind, b.Catalog.NameOfCollation(first).Name, b.Catalog.NameOfCollation(second).Name)
}

// Collate gives operands, in place, the one collation under which they are used, and returns it.
func (b *Builder) Collate(use functions.CollationUse, operands []*plan.Expr) (types.Collation, error) {
	common, err := b.MergeCollations(operands)
	switch {
	case err != nil || common.Name == "":
		return "", err
	case common.Name.IsConflict():
		return "", ErrIndeterminate(string(use))
	}
	common.Name = b.InDatabase(common.Name)
	for i, operand := range operands {
		if own := plan.CollationOf(operand).Name; own != "" && own != common.Name {
			operands[i] = collate.With(operand, common)
		}
	}
	return common.Name, nil
}

// ErrIndeterminate refuses to use an expression that mixes collations for something.
func ErrIndeterminate(use string) *sqlerr.Error {
	return sqlerr.New(sqlerr.IndeterminateCollation, "could not determine which collation to use for %s", use).
		WithHint("Use the COLLATE clause to set the collation explicitly.")
}

// CollateKeys is Collate for the expressions that make up one key, by which rows are sorted or grouped.
func (b *Builder) CollateKeys(exprs []*plan.Expr) error {
	common := plan.CommonCollation(exprs)
	isInherited := exprs[0].Op == plan.ColumnRef && plan.CollationOf(exprs[0]).Name.IsConflict() // from a subquery
	if !common.Explicit && common.Name.IsConflict() && !isInherited {
		return b.errMismatch("implicit", common.Name).At(StartOf(exprs[len(exprs)-1])).
			WithHint("You can choose the collation by applying the COLLATE clause to one or both expressions.")
	}
	_, err := b.Collate(functions.ForComparison, exprs)
	return err
}

// CollatedKey is CollateKeys for one expression.
func (b *Builder) CollatedKey(e *plan.Expr) (*plan.Expr, error) {
	keys := []*plan.Expr{e}
	err := b.CollateKeys(keys)
	return keys[0], err
}

// NewColumnLike returns a reference to a new column for the values of e, which is grouped under e's collation.
func (b *Builder) NewColumnLike(e *plan.Expr) *plan.Expr {
	ref := b.NewColumn(e.Type, e.Modifier)
	ref.Collation = plan.CollationOf(e)
	b.Plan.ClaimColumn(ref)
	return ref
}
