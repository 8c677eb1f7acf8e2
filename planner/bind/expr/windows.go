package expr

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// WindowBinder binds calls with OVER, and the definitions of their windows.
type WindowBinder struct{ *Binder }

// windowCall binds a call with OVER, of which e is the function and its arguments.
func (b *WindowBinder) windowCall(s *scope.Scope, node *pg.FuncCall, e *plan.Expr) (*plan.Expr, error) {
	call := plan.AggregateCall{Function: e.Function, Args: e.Args}
	var err error
	call.Filter, err = b.Condition(s.In("FILTER"), node.AggFilter, "FILTER")
	if err != nil {
		return nil, err
	}
	if err := checkWindowCall(s, node, e); err != nil {
		return nil, err
	}
	window, err := b.windowOf(s, node.Over)
	if err != nil {
		return nil, err
	}
	var serves bool
	call.Function, serves = e.Function.InWindow(!window.Frame.Start.Unbounded)
	if !serves {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "aggregate function %s does not support use as a window function",
			e.Function.Label())
	}
	return b.Calls.callColumn(&window.Calls, call, e.Type), nil
}

func checkWindowCall(s *scope.Scope, node *pg.FuncCall, e *plan.Expr) error {
	switch {
	case node.AggDistinct:
		return sqlerr.New(sqlerr.FeatureNotSupported, "DISTINCT is not implemented for window functions")
	case node.AggOrder != nil:
		return sqlerr.New(sqlerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	case node.AggFilter != nil && e.Function.Aggregate == nil:
		return sqlerr.New(sqlerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	case s.Block == nil:
		return scope.MisplacedWindow(s.Clause)
	}
	if set := s.Block.SetIn(e.Args...); set != nil {
		return sqlerr.New(sqlerr.FeatureNotSupported, "window function calls cannot contain set-returning function calls").
			WithHint("You might be able to move the set-returning function into a LATERAL FROM item.").At(set.Offset)
	}
	if nested := s.Block.WindowIn(e.Args...); nested != nil {
		return sqlerr.New(sqlerr.WindowingError, "window function calls cannot be nested").At(nested.Offset)
	}
	return nil
}
