package write

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// checkNotIdentity refuses a value other than DEFAULT for a column that is GENERATED ALWAYS AS IDENTITY.
func checkNotIdentity(column *schema.Column, inserting bool) error {
	if column.Identity != schema.IdentityAlways {
		return nil
	}
	err := sqlerr.New(sqlerr.GeneratedAlways, "column \"%s\" can only be updated to DEFAULT", column.Name)
	if inserting {
		err = sqlerr.New(sqlerr.GeneratedAlways, "cannot insert a non-DEFAULT value into column \"%s\"", column.Name).
			WithHint("Use OVERRIDING SYSTEM VALUE to override.")
	}
	return err.WithDetail("Column \"%s\" is an identity column defined as GENERATED ALWAYS.", column.Name)
}

// part is what INSERT or UPDATE assigns to: a column, or what a path leads to inside it.
type part struct {
	// column has the type of the part, and whole is the table's.
	column, whole *schema.Column
	steps         []expr.Step
}

func (b *Binder) partOf(s *scope.Scope, column *schema.Column, target *pg.ResTarget) (part, error) {
	steps, err := b.exprs.Paths.Steps(s, column.Type.Type, column.Modifier, target.GetIndirection())
	if len(steps) == 0 {
		return part{column: column, whole: column}, syntax.Placed(err, target.GetLocation())
	}
	last := steps[len(steps)-1]
	inner := &schema.Column{Name: column.Name, Type: types.Ref{Type: last.Read.Result}, Modifier: last.Modifier}
	return part{inner, column, steps}, checkAssignable(column, s.Clause != "UPDATE")
}

// partValue is value for a part, which has no default.
func (b *Binder) partValue(s *scope.Scope, node *pg.Node, p part) (*plan.Expr, error) {
	if p.steps != nil && node.GetSetToDefault() != nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot set an array element or a subfield to DEFAULT").
			At(syntax.LocationOf(node))
	}
	return b.value(s, node, p.column)
}

// withPart returns a column's value once a part of it is assigned.
func (b *Binder) withPart(old *plan.Expr, p part, value *plan.Expr) (*plan.Expr, error) {
	e, err := b.exprs.Paths.Replace(old, p.steps, value)
	if err != nil || p.steps == nil {
		return e, err
	}
	return b.coerce.AssignUnchecked(e, p.whole, "expression") // domains are checked once all parts are in
}

// checkAssignable refuses a value other than DEFAULT for a generated column.
func checkAssignable(column *schema.Column, inserting bool) error {
	if column.Generated == nil {
		return checkNotIdentity(column, inserting)
	}
	err := sqlerr.New(sqlerr.GeneratedAlways, "column \"%s\" can only be updated to DEFAULT", column.Name)
	if inserting {
		err = sqlerr.New(sqlerr.GeneratedAlways, "cannot insert a non-DEFAULT value into column \"%s\"", column.Name)
	}
	return err.WithDetail("Column \"%s\" is a generated column.", column.Name)
}

// targetColumn returns the ordinal of a column that is assigned to.
func targetColumn(table *schema.Table, target *pg.ResTarget) (int, error) {
	ordinal := table.OrdinalOf(target.Name)
	if ordinal < 0 {
		return 0, scope.NoSuchColumn(table, target.Name).At(int(target.Location))
	}
	return ordinal, nil
}

// value binds an expression, or DEFAULT, for storing in a column.
func (b *Binder) value(s *scope.Scope, node *pg.Node, column *schema.Column) (*plan.Expr, error) {
	if node.GetSetToDefault() != nil {
		return b.stored.BindDefault(column)
	}
	e, err := b.assignedExpr(s, node, column.Type.Type)
	if err == nil {
		err = checkAssignable(column, s.Clause != "UPDATE")
	}
	if err != nil {
		return nil, err
	}
	return b.coerce.Assign(e, column, "expression")
}

// assignedExpr binds the value of an assignment, which may be one column's share of SET (a, b) = (SELECT ...).
func (b *Binder) assignedExpr(s *scope.Scope, node *pg.Node, t *types.Type) (*plan.Expr, error) {
	multiple := node.GetMultiAssignRef()
	if multiple == nil {
		return b.exprs.BindToward(s, node, t, functions.Assignment)
	}
	mismatch := sqlerr.New(sqlerr.SyntaxError, "number of columns does not match number of values").At(syntax.LocationOf(multiple.Source))
	link := multiple.Source.GetSubLink()
	if syntax.IsRow(multiple.Source) { // one that assignedValue could not take apart
		fields, err := b.exprs.RowFields(s, multiple.Source)
		if err != nil {
			return nil, err
		}
		if len(fields) != int(multiple.Ncolumns) {
			return nil, mismatch
		}
		return fields[multiple.Colno-1], nil
	}
	if link.GetSubLinkType() != pg.SubLinkType_EXPR_SUBLINK {
		const message = "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression"
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, message).At(syntax.LocationOf(multiple.Source))
	}
	inner, err := b.exprs.Subqueries.Select(s, link)
	if err != nil {
		return nil, err
	}
	if len(inner.Outputs) != int(multiple.Ncolumns) {
		return nil, mismatch
	}
	if plan.UsageOf(scope.ExprsOf(inner.Outputs)...).Volatile() || plan.UsageOfNode(inner.Node).Volatile() { // it runs for each column
		return nil, sqlerr.Unsupported("assigning a volatile subquery to a list of columns")
	}
	value := inner.Outputs[multiple.Colno-1].Expr
	e := plan.NewExpr(plan.Subquery, value.Type)
	b.AttachSubquery(e, inner.Node, value)
	return e, nil
}

// assignedValue picks a column's own value out of SET (a, b) = (x, y), unless the row has a *.
func assignedValue(node *pg.Node) *pg.Node {
	multiple := node.GetMultiAssignRef()
	values := multiple.GetSource().GetRowExpr().GetArgs()
	if multiple != nil && len(values) == int(multiple.Ncolumns) && !slices.ContainsFunc(values, syntax.EndsInStar) {
		return values[multiple.Colno-1]
	}
	return node
}
