package expr

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/overload"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/types"
)

// RowFields binds the fields of a row constructor, with each * expanded.
func (b *Binder) RowFields(s *scope.Scope, node *pg.Node) ([]*plan.Expr, error) {
	var fields []*plan.Expr
	for _, arg := range node.GetRowExpr().Args {
		columns, err := b.expandStar(s, arg)
		if err != nil {
			return nil, err
		}
		fields = append(fields, scope.ExprsOf(columns)...)
	}
	return fields, nil
}

// rowOperation binds an operation on row constructors, or returns nil for any other.
func (b *Binder) rowOperation(s *scope.Scope, node *pg.A_Expr, symbol string) (*plan.Expr, error) {
	others := []*pg.Node{node.Rexpr}
	if node.Kind == pg.A_Expr_Kind_AEXPR_IN {
		others = node.Rexpr.GetList().Items
	}
	link := node.Rexpr.GetSubLink()
	if node.Kind == pg.A_Expr_Kind_AEXPR_OP && syntax.IsRow(node.Lexpr) && link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		return b.Subqueries.rowAgainstSubquery(s, node.Lexpr, symbol, link)
	}
	if !syntax.IsRow(node.Lexpr) || slices.ContainsFunc(others, func(other *pg.Node) bool { return !syntax.IsRow(other) }) {
		return nil, nil
	}
	left, err := b.RowFields(s, node.Lexpr)
	if err != nil {
		return nil, err
	}
	tests, err := syntax.Each(others, func(other *pg.Node) (*plan.Expr, error) {
		right, err := b.RowFields(s, other)
		if err != nil {
			return nil, err
		}
		if node.Kind == pg.A_Expr_Kind_AEXPR_DISTINCT || node.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT {
			tests, err := overload.Pairwise(left, right, b.overloads.IsDistinct)
			return build.NotIf(node.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT, plan.NewExpr(plan.Or, types.Bool, tests...)), err
		}
		return b.overloads.CompareRows(symbol, left, right)
	})
	if symbol == "<>" {
		return overload.Connect(plan.And, tests), err
	}
	return overload.Connect(plan.Or, tests), err
}

func (b *Binder) rowNullTest(s *scope.Scope, node *pg.NullTest) (*plan.Expr, error) {
	fields, err := b.RowFields(s, node.Arg)
	if err != nil {
		return nil, err
	}
	tests, err := syntax.Each(fields, func(field *plan.Expr) (*plan.Expr, error) {
		field, err := b.coerce.DefaultToText(field)
		return build.NotIf(node.Nulltesttype == pg.NullTestType_IS_NOT_NULL, plan.NewExpr(plan.IsNull, types.Bool, field)), err
	})
	return plan.NewExpr(plan.And, types.Bool, tests...), err
}
