package query

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
)

// applyWindows stacks the windows that are used, each over a sort unless the one
// below has left the rows in its order.
func (q *selectClauses) applyWindows() error {
	windows := slices.DeleteFunc(slices.Clone(q.block.Windows), func(w *plan.Window) bool { return len(w.Calls) == 0 })
	if len(windows) == 0 {
		return nil
	}
	q.orderWindows(windows)
	p := q.NewProjection(q.Node)
	for _, window := range windows {
		for _, key := range scope.WindowKeys(window) {
			*key = p.Shared(*key)
		}
	}
	for _, e := range q.afterWindows() {
		*e = cmp.Or(p.Find(*e), *e) // so that a volatile key is shown as it was sorted
	}
	q.Node = p.Finish()
	var sorted []plan.SortKey
	for _, window := range windows {
		if keys := q.windowOrder(window); len(keys) > len(sorted) || !slices.EqualFunc(keys, sorted[:len(keys)], q.SameSortKey) {
			q.Node = &plan.Sort{Input: q.Node, Keys: keys}
			sorted = keys
		}
		window.Input, q.Node = q.Node, window
	}
	return nil
}

// windowOrder returns the order in which a window needs its input.
func (b *Binder) windowOrder(window *plan.Window) (keys []plan.SortKey) {
	for _, e := range window.Partition {
		key := plan.SortKey{Expr: e}
		if i := slices.IndexFunc(window.Order, func(other plan.SortKey) bool { return b.SameExpr(other.Expr, e) }); i >= 0 {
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
	for _, window := range q.block.Windows {
		mentioned = slices.Concat(mentioned, plan.SortExprs(window.Order), window.Partition)
		for _, key := range q.windowOrder(window) {
			rank := 4 * slices.IndexFunc(mentioned, func(e *plan.Expr) bool { return q.SameExpr(e, key.Expr) })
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
