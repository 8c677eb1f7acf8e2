package planner

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// expandSets runs the set-returning calls that are left once rows are grouped.
func (q *selectClauses) expandSets() error {
	q.runSets(plan.Columns{}.With(q.block.sets.Columns...))
	return nil
}

// expandSetsIn runs the set-returning calls that exprs depend on, ahead of the others.
func (q *selectClauses) expandSetsIn(exprs []*plan.Expr) {
	wanted := plan.UsageOf(exprs...).Free()
	for i, call := range slices.Backward(q.block.sets.Calls) { // a call is listed after those in its arguments
		if wanted.Has(q.block.sets.Columns[i]) {
			wanted = wanted.Union(plan.UsageOf(call).Free())
		}
	}
	q.runSets(wanted)
}

// runSets takes calls out of the block, a level of nesting at a time. Those of one level run side by side.
func (q *selectClauses) runSets(wanted plan.Columns) {
	for {
		pending, ready, waiting := q.block.sets, &plan.Generate{}, plan.Generate{}
		for i, call := range pending.Calls {
			level := &waiting
			if wanted.Has(pending.Columns[i]) && referenceTo(pending.Columns, call) == nil {
				level = ready
			}
			level.Calls, level.Columns = append(level.Calls, call), append(level.Columns, pending.Columns[i])
		}
		if ready.Calls == nil {
			return
		}
		q.node = &plan.Join{Left: q.node, Right: ready, Loop: true}
		q.block.sets = waiting
		q.ranSets = true
	}
}
