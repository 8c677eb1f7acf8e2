package expr

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (b *CallBinder) aggregate(s *scope.Scope, node *pg.FuncCall, e *plan.Expr) (*plan.Expr, error) {
	call := plan.AggregateCall{Function: e.Function, Args: e.Args, Distinct: node.AggDistinct}
	var err error
	call.Filter, err = b.Condition(s.In("FILTER"), node.AggFilter, "FILTER")
	if err != nil {
		return nil, err
	}
	if err := b.aggregateOrder(s, node, &call); err != nil {
		return nil, err
	}
	s = s.LevelOf(plan.UsageOf(call.Exprs()...).Free())
	if err := b.checkAggregate(s, &call); err != nil {
		return nil, err
	}
	return b.callColumn(&s.Block.Aggregates, call, e.Type), nil
}

// callColumn adds call to calls unless its like is there, and refers to its result.
func (b *CallBinder) callColumn(calls *[]plan.AggregateCall, call plan.AggregateCall, t *types.Type) *plan.Expr {
	for _, earlier := range *calls {
		if b.sameAggregate(&earlier, &call) {
			ref := plan.NewExpr(plan.ColumnRef, t)
			ref.Column = earlier.Column
			return ref
		}
	}
	ref := b.NewColumn(t, types.NoModifier)
	call.Column = ref.Column
	*calls = append(*calls, call)
	return ref
}

func (b *CallBinder) checkAggregate(s *scope.Scope, call *plan.AggregateCall) error {
	exprs := call.Exprs()
	if s.Block != nil {
		if nested := cmp.Or(s.Block.AggregateIn(exprs...), s.Block.GroupingIn(exprs...)); nested != nil {
			return sqlerr.New(sqlerr.GroupingError, "aggregate function calls cannot be nested").At(nested.Offset)
		}
		if window := s.Block.WindowIn(exprs...); window != nil {
			return sqlerr.New(sqlerr.GroupingError, "aggregate function calls cannot contain window function calls").At(window.Offset)
		}
		if set := s.Block.SetIn(exprs...); set != nil {
			return sqlerr.New(sqlerr.FeatureNotSupported, "aggregate function calls cannot contain set-returning function calls").
				At(set.Offset)
		}
	}
	if s.Block == nil {
		return sqlerr.New(sqlerr.GroupingError, "aggregate functions are not allowed in %s", s.Clause)
	}
	if !call.Distinct {
		return nil
	}
	for _, key := range call.OrderBy {
		if !slices.ContainsFunc(call.Args, func(arg *plan.Expr) bool { return b.SameExpr(arg.Unlabelled(), key.Expr.Unlabelled()) }) {
			return sqlerr.New(sqlerr.InvalidColumnReference,
				"in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list").At(build.StartOf(key.Expr))
		}
	}
	for i, arg := range call.Args {
		if err := RequireOrdered(arg, EqualityOperator); err != nil {
			return err
		}
		if err := b.CollateKeys(call.Args[i : i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (b *CallBinder) sameAggregate(x, y *plan.AggregateCall) bool {
	sameDirection := func(p, q plan.SortKey) bool { return p.Descending == q.Descending && p.NullsFirst == q.NullsFirst }
	return x.Function.Name == y.Function.Name && x.Distinct == y.Distinct && len(x.Args) == len(y.Args) &&
		slices.EqualFunc(x.OrderBy, y.OrderBy, sameDirection) && slices.EqualFunc(x.Exprs(), y.Exprs(), b.SameExpr)
}

func (b *CallBinder) groupingCall(s *scope.Scope, node *pg.GroupingFunc) (*plan.Expr, error) {
	if len(node.Args) > scope.MaxGroupingArguments {
		return nil, sqlerr.New(sqlerr.TooManyArguments, "GROUPING must have fewer than %d arguments", scope.MaxGroupingArguments+1)
	}
	args, err := b.BindAll(s, node.Args)
	if err != nil {
		return nil, err
	}
	if s = s.LevelOf(plan.UsageOf(args...).Free()); s.Block == nil {
		return nil, sqlerr.New(sqlerr.GroupingError, "grouping operations are not allowed in %s", s.Clause)
	}
	for _, earlier := range s.Block.Groupings {
		if slices.EqualFunc(earlier.Args, args, b.SameExpr) {
			ref := plan.NewExpr(plan.ColumnRef, types.Int4)
			ref.Column = earlier.Column
			return ref, nil
		}
	}
	ref := b.NewColumn(types.Int4, types.NoModifier)
	s.Block.Groupings = append(s.Block.Groupings, scope.GroupingCall{Column: ref.Column, Args: args})
	return ref, nil
}
