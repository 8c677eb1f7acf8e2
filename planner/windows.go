package planner

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// windowCall binds a call with OVER, of which e is the function and its arguments.
func (b *binder) windowCall(s *scope, node *pg.FuncCall, e *plan.Expr) (*plan.Expr, error) {
	call := plan.AggregateCall{Function: e.Function, Args: e.Args}
	var err error
	call.Filter, err = b.condition(s.in("FILTER"), node.AggFilter, "FILTER")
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
	return b.callColumn(&window.Calls, call, e.Type), nil
}

func checkWindowCall(s *scope, node *pg.FuncCall, e *plan.Expr) error {
	switch {
	case node.AggDistinct:
		return sqlerr.New(sqlerr.FeatureNotSupported, "DISTINCT is not implemented for window functions")
	case node.AggOrder != nil:
		return sqlerr.New(sqlerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions")
	case node.AggFilter != nil && e.Function.Aggregate == nil:
		return sqlerr.New(sqlerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions")
	case s.block == nil:
		return misplacedWindow(s.clause)
	}
	if set := s.block.setIn(e.Args...); set != nil {
		return sqlerr.New(sqlerr.FeatureNotSupported, "window function calls cannot contain set-returning function calls").
			WithHint("You might be able to move the set-returning function into a LATERAL FROM item.").At(set.Offset)
	}
	if nested := s.block.windowIn(e.Args...); nested != nil {
		return sqlerr.New(sqlerr.WindowingError, "window function calls cannot be nested").At(nested.Offset)
	}
	return nil
}

func misplacedWindow(clause string) *sqlerr.Error {
	return sqlerr.New(sqlerr.WindowingError, "window functions are not allowed in %s", clause)
}

// windowIn returns the first call of a window function in exprs, or nil.
func (k *block) windowIn(exprs ...*plan.Expr) *plan.Expr {
	return referenceTo(k.windowColumns(), exprs...)
}

func (k *block) windowColumns() (columns []plan.Column) {
	for _, window := range k.windows {
		for _, call := range window.Calls {
			columns = append(columns, call.Column)
		}
	}
	return columns
}

// refuseWindows fails if exprs, of a clause that may hold aggregates, call a window function.
func (k *block) refuseWindows(clause string, exprs ...*plan.Expr) error {
	if call := k.windowIn(exprs...); call != nil {
		return misplacedWindow(clause).At(call.Offset)
	}
	return nil
}

// windowInputs returns the expressions that the windows evaluate for each row.
func (k *block) windowInputs() (exprs []**plan.Expr) {
	for _, window := range k.windows {
		exprs = append(exprs, keysOf(window)...)
		for i := range window.Calls {
			call := &window.Calls[i]
			exprs = append(exprs, pointersTo(call.Args)...)
			if call.Filter != nil {
				exprs = append(exprs, &call.Filter)
			}
		}
	}
	return exprs
}

func keysOf(window *plan.Window) []**plan.Expr {
	keys := pointersTo(window.Partition)
	for i := range window.Order {
		keys = append(keys, &window.Order[i].Expr)
	}
	return keys
}

func pointersTo(exprs []*plan.Expr) []**plan.Expr {
	pointers := make([]**plan.Expr, len(exprs))
	for i := range exprs {
		pointers[i] = &exprs[i]
	}
	return pointers
}

// applyWindows stacks the windows that are used, each over a sort unless the one
// below has left the rows in its order.
func (q *selectClauses) applyWindows() error {
	windows := slices.DeleteFunc(slices.Clone(q.block.windows), func(w *plan.Window) bool { return len(w.Calls) == 0 })
	if len(windows) == 0 {
		return nil
	}
	q.orderWindows(windows)
	p := q.projection(q.node)
	for _, window := range windows {
		for _, key := range keysOf(window) {
			*key = p.shared(*key)
		}
	}
	for _, e := range q.afterWindows() {
		*e = cmp.Or(p.find(*e), *e) // so that a volatile key is shown as it was sorted
	}
	q.node = p.finish()
	var sorted []plan.SortKey
	for _, window := range windows {
		if keys := q.windowOrder(window); len(keys) > len(sorted) || !slices.EqualFunc(keys, sorted[:len(keys)], q.sameKey) {
			q.node = &plan.Sort{Input: q.node, Keys: keys}
			sorted = keys
		}
		window.Input, q.node = q.node, window
	}
	return nil
}

func (b *binder) sameKey(x, y plan.SortKey) bool {
	return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && b.same(x.Expr, y.Expr)
}

// windowOrder returns the order in which a window needs its input.
func (b *binder) windowOrder(window *plan.Window) (keys []plan.SortKey) {
	for _, e := range window.Partition {
		key := plan.SortKey{Expr: e}
		if i := slices.IndexFunc(window.Order, func(other plan.SortKey) bool { return b.same(other.Expr, e) }); i >= 0 {
			key = window.Order[i]
		}
		keys = append(keys, key)
	}
	return append(keys, window.Order...)
}

// orderWindows puts a window right after those whose order serves it. Otherwise
// the later a key was first mentioned the earlier its window runs, as in
// PostgreSQL. That shows in the order of ties, and of a result without ORDER BY.
func (q *selectClauses) orderWindows(windows []*plan.Window) {
	mentioned := slices.Concat(plan.SortExprs(q.order), q.identity, q.distinctOn)
	ranks := map[*plan.Window][]int{}
	for _, window := range q.block.windows {
		mentioned = slices.Concat(mentioned, plan.SortExprs(window.Order), window.Partition)
		for _, key := range q.windowOrder(window) {
			rank := 4 * slices.IndexFunc(mentioned, func(e *plan.Expr) bool { return q.same(e, key.Expr) })
			if key.Descending {
				rank += 2
			}
			if key.NullsFirst {
				rank++
			}
			ranks[window] = append(ranks[window], rank)
		}
	}
	slices.SortStableFunc(windows, func(a, b *plan.Window) int { return slices.Compare(ranks[b], ranks[a]) })
}
