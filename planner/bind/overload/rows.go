package overload

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Connect joins tests with AND or OR.
func Connect(op plan.Op, tests []*plan.Expr) *plan.Expr {
	if len(tests) == 1 {
		return tests[0]
	}
	return plan.NewExpr(op, types.Bool, tests...)
}

// Pairwise binds a test of each field of one row against that of another.
func Pairwise(left, right []*plan.Expr, bind func(a, b *plan.Expr) (*plan.Expr, error)) (tests []*plan.Expr, err error) {
	if len(left) != len(right) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "unequal number of entries in row expressions")
	}
	tests = make([]*plan.Expr, len(left))
	for i := 0; err == nil && i < len(left); i++ {
		tests[i], err = bind(left[i], right[i])
	}
	return tests, err
}

// CompareFields compares each field of one row with that of another.
func (r *Resolver) CompareFields(symbol string, left, right []*plan.Expr) ([]*plan.Expr, error) {
	if len(left)+len(right) == 0 {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "cannot compare rows of zero length")
	}
	return Pairwise(left, right, func(x, y *plan.Expr) (*plan.Expr, error) { return r.Comparison("a row comparison", symbol, x, y) })
}

// CompareRows compares two rows as SQL does: for an order, by their first unequal fields.
func (r *Resolver) CompareRows(symbol string, left, right []*plan.Expr) (*plan.Expr, error) {
	tests, err := r.CompareFields(symbol, left, right)
	if err != nil {
		return nil, err
	}
	switch tests[0].Comparison {
	case functions.Equal:
		return Connect(plan.And, tests), nil
	case functions.NotEqual:
		return Connect(plan.Or, tests), nil
	}
	ordering, err := r.firstUnequal(tests)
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
func (r *Resolver) firstUnequal(tests []*plan.Expr) (*plan.Expr, error) {
	if len(tests) == 1 {
		return tests[0], nil
	}
	return r.EvaluateOnce(tests[0].Args[0], func(x *plan.Expr) (*plan.Expr, error) {
		return r.EvaluateOnce(tests[0].Args[1], func(y *plan.Expr) (*plan.Expr, error) {
			equal, test := plan.NewExpr(plan.Compare, types.Bool, x, y), plan.NewExpr(plan.Compare, types.Bool, x, y)
			equal.Comparison, test.Comparison = functions.Equal, tests[0].Comparison
			rest, err := r.firstUnequal(tests[1:])
			return plan.NewExpr(plan.Case, types.Bool, equal, rest, test), err
		})
	})
}
