package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

func definedBy(node plan.Node) plan.Columns { return plan.UsageOfNode(node).Defines }

func reads(exprs ...*plan.Expr) plan.Columns { return plan.UsageOf(exprs...).Free() }

// reading returns a test for the expressions that read any of columns.
func reading(columns plan.Columns) func(*plan.Expr) bool {
	return func(e *plan.Expr) bool { return reads(e).Intersects(columns) }
}

func split(exprs []*plan.Expr, test func(*plan.Expr) bool) (passed, failed []*plan.Expr) {
	for _, e := range exprs {
		if test(e) {
			passed = append(passed, e)
		} else {
			failed = append(failed, e)
		}
	}
	return passed, failed
}

func referenceTo(column plan.Column, t *types.Type) *plan.Expr {
	ref := plan.NewExpr(plan.ColumnRef, t)
	ref.Column = column
	return ref
}

func null(t *types.Type) *plan.Expr { return plan.NewConst(t, types.Null) }

func integer(n int64) *plan.Expr { return plan.NewConst(types.Int8, types.NewInt(n)) }

func boolean(b bool) *plan.Expr { return plan.NewConst(types.Bool, types.NewBool(b)) }

func logic(op plan.Op, args ...*plan.Expr) *plan.Expr { return plan.NewExpr(op, types.Bool, args...) }

func compare(a *plan.Expr, comparison functions.Comparison, b *plan.Expr) *plan.Expr {
	e := logic(plan.Compare, a, b)
	e.Comparison = comparison
	return e
}

func call(result *types.Type, scalar functions.Scalar, args ...*plan.Expr) *plan.Expr {
	e := plan.NewExpr(plan.Call, result, args...)
	e.Function = &functions.Function{Result: result, CalledOnNull: true, Scalar: scalar}
	return e
}

func equalities(left, right []*plan.Expr) (conditions []*plan.Expr) {
	for i := range left {
		conditions = append(conditions, compare(left[i], functions.Equal, right[i]))
	}
	return conditions
}

// readsTables reports whether a commit can change node's rows.
func readsTables(node plan.Node) bool {
	return contains(node, func(node plan.Node) bool {
		switch node.(type) {
		case *plan.Scan, *plan.ServerView, *plan.CommonScan:
			return true
		}
		return false
	}, func(*plan.Expr) bool { return false })
}

func queriesTables(e *plan.Expr) bool { return readsTables(&plan.Values{Rows: [][]*plan.Expr{{e}}}) }

func readsClock(e *plan.Expr) bool { return e.Op == plan.Call && e.Function.ReadsClock }

// contains searches a tree, with its subqueries and WITH queries.
func contains(root plan.Node, isNode func(plan.Node) bool, isExpr func(*plan.Expr) bool) bool {
	var inNode func(plan.Node) bool
	var inExpr func(*plan.Expr) bool
	inExpr = func(e *plan.Expr) bool {
		return isExpr(e) || e.Query != nil && inNode(e.Query) || slices.ContainsFunc(e.Args, inExpr)
	}
	seen := map[*plan.CommonTable]bool{}
	inNode = func(node plan.Node) bool {
		if isNode(node) {
			return true
		}
		if scan, ok := node.(*plan.CommonScan); ok && !seen[scan.Table] {
			seen[scan.Table] = true
			query := scan.Table.Statement.(*plan.Query)
			return inNode(&plan.Project{Input: query.Root, Exprs: query.Output})
		}
		parts := node.Parts()
		inInput := func(input *plan.Node) bool { return inNode(*input) }
		return slices.ContainsFunc(parts.Exprs, inExpr) || slices.ContainsFunc(parts.Inputs, inInput)
	}
	return inNode(root)
}
