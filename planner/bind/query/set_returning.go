package query

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
)

// expandSets runs the set-returning calls that are left once rows are grouped.
func (q *selectClauses) expandSets() error {
	q.runSets(plan.Columns{}.With(q.block.Sets.Columns...))
	return nil
}

// expandSetsIn runs the set-returning calls that exprs depend on, ahead of the others.
func (q *selectClauses) expandSetsIn(exprs []*plan.Expr) {
	wanted := plan.UsageOf(exprs...).Free()
	for i, call := range slices.Backward(q.block.Sets.Calls) { // a call is listed after those in its arguments
		if wanted.Has(q.block.Sets.Columns[i]) {
			wanted = wanted.Union(plan.UsageOf(call).Free())
		}
	}
	q.runSets(wanted)
}

// runSets takes calls out of the block, a level of nesting at a time. Those of one level run side by side.
func (q *selectClauses) runSets(wanted plan.Columns) {
	for {
		pending := q.block.Sets
		ready := &plan.Generate{}
		waiting := plan.Generate{}
		for i, call := range pending.Calls {
			level := &waiting
			if wanted.Has(pending.Columns[i]) && build.ReferenceTo(pending.Columns, call) == nil {
				level = ready
			}
			level.Calls = append(level.Calls, call)
			level.Columns = append(level.Columns, pending.Columns[i])
		}
		if ready.Calls == nil {
			return
		}
		q.Node = &plan.Join{Left: q.Node, Right: ready, Loop: true}
		q.block.Sets = waiting
		q.ranSets = true
	}
}
