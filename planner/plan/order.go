package plan

import (
	"cmp"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// The binder gives all operands of a comparison one collation. So either side tells how the two are
// compared, and whoever puts another expression in the place of one must keep its collation, with CollatedLike.

// Order returns the order by which e's values sort: that of its type under its collation.
func (e *Expr) Order() types.Order { return e.Type.OrderIn(CollationOf(e).Name) }

// Equality returns the cheapest order by which to hash e's values, or to test them for equality.
func (e *Expr) Equality() types.Order { return e.Type.EqualityIn(CollationOf(e).Name) }

// OrderFor returns the cheapest order that decides a comparison of e.
func (e *Expr) OrderFor(comparison functions.Comparison) types.Order {
	if comparison == functions.Equal || comparison == functions.NotEqual {
		return e.Equality()
	}
	return e.Order()
}

// Deterministic reports whether e's collation, if it has one, finds only identical strings equal.
func (e *Expr) Deterministic() bool { return CollationOf(e).Name.Deterministic() }

// SameEquality reports whether the collations of two expressions find the same strings equal.
func SameEquality(a, b *Expr) bool {
	return CollationOf(a).Name.Equality() == CollationOf(b).Name.Equality()
}

// CollatedLike returns e, or a copy of it, with the collation of another expression.
func (e *Expr) CollatedLike(other *Expr) *Expr {
	collation := CollationOf(other)
	if collation.Name == "" || collation == CollationOf(e) {
		return e
	}
	marked := *e
	marked.Collation = collation
	return &marked
}

// HashOrders returns the Equality of each expression.
func HashOrders(exprs ...*Expr) types.Orders {
	orders := make(types.Orders, len(exprs))
	for i, e := range exprs {
		orders[i] = e.Equality()
	}
	return orders
}

// ColumnOrders is HashOrders for columns of the plan.
func (p *Plan) ColumnOrders(columns []Column) types.Orders {
	orders := make(types.Orders, len(columns))
	for i, column := range columns {
		orders[i] = p.ColumnTypes[column].EqualityIn(p.ColumnCollations[column])
	}
	return orders
}

// ClaimColumn has a column grouped under the collation of a reference to it. It reports false if that
// cannot be, because the column is already grouped under one that finds other strings equal.
func (p *Plan) ClaimColumn(ref *Expr) bool {
	wanted := CollationOf(ref).Name
	claimed := &p.ColumnCollations[ref.Column]
	*claimed = cmp.Or(*claimed, wanted)
	return claimed.Equality() == wanted.Equality()
}

// Reference returns a reference to a column, with the collation under which that is grouped.
func (p *Plan) Reference(column Column) *Expr {
	ref := NewExpr(ColumnRef, p.ColumnTypes[column])
	ref.Column = column
	ref.Collation.Name = p.ColumnCollations[column]
	return ref
}

// CollationOf derives an expression's collation as PostgreSQL does: from the strongest among its
// arguments or, if they have none, from its type. It is empty for a type that takes none.
func CollationOf(e *Expr) Collation {
	switch {
	case e.Type == nil || e.Type.Collation() == "" && e.Type != types.Unknown: // a call that yields a table has no type
		return Collation{}
	case e.Collation.Name != "":
		return e.Collation
	case e.Op == Let:
		return CollationOf(e.Args[1])
	}
	return cmp.Or(CommonCollation(e.Args), Collation{Name: e.Type.Collation()})
}

// CommonCollation returns the strongest collation among exprs: one that COLLATE gives, then any but
// the default. If two are as strong, it is their types.Conflict.
func CommonCollation(exprs []*Expr) Collation {
	var common Collation
	for _, e := range exprs {
		switch collation := CollationOf(e); {
		case strength(collation) > strength(common):
			common = collation
		case strength(collation) == strength(common) && collation.Name != common.Name && !common.Name.IsConflict():
			common.Name = types.Conflict(common.Name, collation.Name)
		}
	}
	return common
}

func strength(collation Collation) int {
	const none, typeDefault, databaseDefault, implicit, conflict, explicit = 0, 1, 2, 3, 4, 5
	switch {
	case collation.Explicit:
		return explicit
	case collation.Name == "":
		return none
	case collation.Name == types.DefaultCollation:
		return typeDefault
	case collation.Name.IsDefault():
		return databaseDefault
	case collation.Name.IsConflict():
		return conflict
	}
	return implicit
}

// ReferenceLike returns a reference to a column whose values are compared with e.
func ReferenceLike(column Column, e *Expr) *Expr {
	ref := NewExpr(ColumnRef, e.Type)
	ref.Column = column
	ref.Collation = CollationOf(e)
	return ref
}
