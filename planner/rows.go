package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Comparisons of row constructors are restated field by field, as SQL defines them.

func isRow(node *pg.Node) bool { return node.GetRowExpr() != nil }

// fields binds the fields of a row constructor, with each * expanded.
func (b *binder) fields(s *scope, node *pg.Node) ([]*plan.Expr, error) {
	var fields []*plan.Expr
	for _, arg := range node.GetRowExpr().Args {
		columns, err := b.expanded(s, arg)
		if err != nil {
			return nil, err
		}
		fields = append(fields, exprsOf(columns)...)
	}
	return fields, nil
}

// rowOperation binds an operation on row constructors, or returns nil for any other.
func (b *binder) rowOperation(s *scope, node *pg.A_Expr, symbol string) (*plan.Expr, error) {
	others := []*pg.Node{node.Rexpr}
	if node.Kind == pg.A_Expr_Kind_AEXPR_IN {
		others = node.Rexpr.GetList().Items
	}
	link := node.Rexpr.GetSubLink()
	if node.Kind == pg.A_Expr_Kind_AEXPR_OP && isRow(node.Lexpr) && link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK {
		return b.rowAgainstSubquery(s, node.Lexpr, symbol, link)
	}
	if !isRow(node.Lexpr) || slices.ContainsFunc(others, func(other *pg.Node) bool { return !isRow(other) }) {
		return nil, nil
	}
	left, err := b.fields(s, node.Lexpr)
	if err != nil {
		return nil, err
	}
	tests, err := each(others, func(other *pg.Node) (*plan.Expr, error) {
		right, err := b.fields(s, other)
		if err != nil {
			return nil, err
		}
		if node.Kind == pg.A_Expr_Kind_AEXPR_DISTINCT || node.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT {
			tests, err := pairwise(left, right, b.isDistinct)
			return notIf(node.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT, plan.NewExpr(plan.Or, types.Bool, tests...)), err
		}
		return b.compareRows(symbol, left, right)
	})
	if symbol == "<>" {
		return connect(plan.And, tests), err
	}
	return connect(plan.Or, tests), err
}

func connect(op plan.Op, tests []*plan.Expr) *plan.Expr {
	if len(tests) == 1 {
		return tests[0]
	}
	return plan.NewExpr(op, types.Bool, tests...)
}

func pairwise(left, right []*plan.Expr, bind func(a, b *plan.Expr) (*plan.Expr, error)) (tests []*plan.Expr, err error) {
	if len(left) != len(right) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "unequal number of entries in row expressions")
	}
	tests = make([]*plan.Expr, len(left))
	for i := 0; err == nil && i < len(left); i++ {
		tests[i], err = bind(left[i], right[i])
	}
	return tests, err
}

func (b *binder) compareFields(symbol string, left, right []*plan.Expr) ([]*plan.Expr, error) {
	if len(left)+len(right) == 0 {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot compare rows of zero length")
	}
	return pairwise(left, right, func(x, y *plan.Expr) (*plan.Expr, error) { return b.comparison("a row comparison", symbol, x, y) })
}

func (b *binder) compareRows(symbol string, left, right []*plan.Expr) (*plan.Expr, error) {
	tests, err := b.compareFields(symbol, left, right)
	if err != nil {
		return nil, err
	}
	switch tests[0].Comparison {
	case functions.Equal:
		return connect(plan.And, tests), nil
	case functions.NotEqual:
		return connect(plan.Or, tests), nil
	}
	ordering, err := b.firstUnequal(tests)
	if err != nil || len(tests) == 1 || plan.UsageOf(tests[0]).Volatile() {
		return ordering, err
	}
	bound := *tests[0] // which is implied, and which an index can serve
	bound.Comparison = functions.LessOrEqual
	if tests[0].Comparison.Holds(+1) {
		bound.Comparison = functions.GreaterOrEqual
	}
	return plan.NewExpr(plan.And, types.Bool, &bound, ordering), nil
}

// firstUnequal returns the first test whose operands are not equal, or the last.
func (b *binder) firstUnequal(tests []*plan.Expr) (*plan.Expr, error) {
	if len(tests) == 1 {
		return tests[0], nil
	}
	return b.sharing(tests[0].Args[0], func(x *plan.Expr) (*plan.Expr, error) {
		return b.sharing(tests[0].Args[1], func(y *plan.Expr) (*plan.Expr, error) {
			equal, test := plan.NewExpr(plan.Compare, types.Bool, x, y), plan.NewExpr(plan.Compare, types.Bool, x, y)
			equal.Comparison, test.Comparison = functions.Equal, tests[0].Comparison
			rest, err := b.firstUnequal(tests[1:])
			return plan.NewExpr(plan.Case, types.Bool, equal, rest, test), err
		})
	})
}

func (b *binder) rowNullTest(s *scope, node *pg.NullTest) (*plan.Expr, error) {
	fields, err := b.fields(s, node.Arg)
	if err != nil {
		return nil, err
	}
	tests, err := each(fields, func(field *plan.Expr) (*plan.Expr, error) {
		field, err := b.typed(field)
		return notIf(node.Nulltesttype == pg.NullTestType_IS_NOT_NULL, plan.NewExpr(plan.IsNull, types.Bool, field)), err
	})
	return plan.NewExpr(plan.And, types.Bool, tests...), err
}

// rowAgainstSubquery compares a row with the only row of a subquery.
func (b *binder) rowAgainstSubquery(s *scope, row *pg.Node, symbol string, link *pg.SubLink) (*plan.Expr, error) {
	inner, err := b.innerSelect(s, link)
	if err != nil {
		return nil, err
	}
	left, err := b.fields(s, row)
	if err == nil {
		err = checkWidth(inner, len(left))
	}
	if err != nil {
		return nil, err
	}
	test, err := b.compareRows(symbol, left, exprsOf(inner.outputs))
	if err != nil {
		return nil, err
	}
	e := plan.NewExpr(plan.Subquery, types.Bool)
	b.attach(e, inner.node, test)
	return e, nil
}

// quantifiedRow binds ANY for a row, or with all its negation for the opposite comparison.
func (b *binder) quantifiedRow(symbol string, all bool, left []*plan.Expr, inner selection) (*plan.Expr, error) {
	if symbol != "=" && symbol != "<>" || all != (symbol == "<>") {
		test, err := b.compareRows(symbol, left, exprsOf(inner.outputs))
		if err != nil {
			return nil, err
		}
		e := plan.NewExpr(plan.Any, types.Bool, plan.NewConst(types.Bool, types.NewBool(!all)))
		e.Comparison = functions.Equal
		b.attach(e, inner.node, test)
		return notIf(all, e), nil
	}
	tests, err := b.compareFields("=", left, exprsOf(inner.outputs))
	if err != nil {
		return nil, err
	}
	e, p := plan.NewExpr(plan.InRows, types.Bool), b.projection(inner.node)
	for _, test := range tests {
		e.Args, e.Columns = append(e.Args, test.Args[0]), append(e.Columns, p.column(test.Args[1]).Column)
	}
	e.Query = b.optimizer.Subquery(p.finish())
	return notIf(all, e), nil
}
