package executor

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// accumulatorSize estimates one aggregate's state in one group.
const accumulatorSize = 64

// aggregateCall is a compiled AggregateCall.
type aggregateCall struct {
	*plan.AggregateCall
	filter    evaluators
	arguments func(*frame) ([]types.Value, error)
	// order is ORDER BY and then, as in PostgreSQL, the arguments of DISTINCT. If
	// there is any, a group's rows are held and added once they are sorted.
	order  []plan.SortKey
	keys   evaluators
	direct evaluators
	growth growth
}

type group struct {
	key    []types.Value
	states []aggregateState
}

type aggregateState struct {
	accumulator functions.Accumulator
	held        []sortedRow
	seen        map[string]struct{}
}

func (c *compiler) aggregate(n *plan.Aggregate) operator {
	input, calls := c.operator(n.Input, reads(n.Parts().Exprs...).With(n.GroupBy...)), c.aggregateCalls(n.Calls)
	return func(f *frame, emit func() error) error {
		memory := account{frame: f}
		defer memory.release()
		g, err := newGrouper(n.GroupBy, calls, &memory)
		if err != nil {
			return err
		}
		if err := input(f, func() error { return g.add(f) }); err != nil {
			return err
		}
		return g.yield(f, emit)
	}
}

func (c *compiler) aggregateCalls(calls []plan.AggregateCall) []aggregateCall {
	compiled := make([]aggregateCall, len(calls))
	for i := range calls {
		compiled[i] = c.aggregateCall(&calls[i])
	}
	return compiled
}

func (c *compiler) aggregateCall(call *plan.AggregateCall) aggregateCall {
	compiled := aggregateCall{
		AggregateCall: call,
		filter:        c.exprs(call.Filter.Conjuncts()),
		arguments:     c.arguments(call.Function, c.exprs(call.Args)),
		order:         slices.Clip(call.OrderBy),
		keys:          c.exprs(plan.SortExprs(call.OrderBy)),
		direct:        c.exprs(call.Direct),
		growth:        growthOf(call.Function),
	}
	if call.Distinct { // a held row has the arguments right after the keys
		compiled.order = append(compiled.order, make([]plan.SortKey, len(call.Args))...)
	}
	return compiled
}

// input returns the current row's arguments, or nil if the call skips the row.
func (call *aggregateCall) input(f *frame) ([]types.Value, error) {
	if ok, err := call.filter.hold(f); !ok {
		return nil, err
	}
	return call.arguments(f)
}

// grouper is one run of an Aggregate. Groups are kept in order of first appearance.
type grouper struct {
	by     layout
	calls  []aggregateCall
	memory *account
	byKey  map[string]*group
	groups []*group
	key    []byte
}

func newGrouper(by layout, calls []aggregateCall, memory *account) (g *grouper, err error) {
	g = &grouper{by: by, calls: calls, memory: memory, byKey: map[string]*group{}}
	if len(by) == 0 { // one group, even without rows
		_, err = g.current(memory.frame)
	}
	return g, err
}

func (g *grouper) current(f *frame) (*group, error) {
	if len(g.by) == 0 && len(g.groups) > 0 {
		return g.groups[0], nil
	}
	g.key = g.by.key(f, g.key[:0])
	if found := g.byKey[string(g.key)]; found != nil {
		return found, nil
	}
	added := &group{key: g.by.save(f, nil), states: make([]aggregateState, len(g.calls))}
	for i, call := range g.calls {
		if call.Function.Aggregate != nil {
			added.states[i].accumulator = call.Function.Aggregate()
		}
	}
	g.byKey[string(g.key)], g.groups = added, append(g.groups, added)
	if err := g.memory.grow(len(g.key) + entryOverhead + accumulatorSize*len(g.calls)); err != nil {
		return nil, err
	}
	return added, g.memory.hold(added.key)
}

func (g *grouper) add(f *frame) error {
	group, err := g.current(f)
	for i := 0; err == nil && i < len(g.calls); i++ {
		var args []types.Value
		args, err = g.calls[i].input(f)
		if args != nil {
			err = g.feed(f, &g.calls[i], &group.states[i], args)
		}
	}
	return err
}

func (g *grouper) feed(f *frame, call *aggregateCall, state *aggregateState, args []types.Value) error {
	if len(call.order) == 0 {
		if call.growth.possible(args) {
			return g.memory.accumulate(state.accumulator, args)
		}
		return state.accumulator.Add(f.Context, args)
	}
	if call.Distinct {
		g.key = g.key[:0]
		for _, v := range args {
			g.key = types.AppendKey(g.key, v)
		}
		if _, repeated := state.seen[string(g.key)]; repeated {
			return nil
		}
		if state.seen == nil {
			state.seen = map[string]struct{}{}
		}
		state.seen[string(g.key)] = struct{}{}
	}
	row := append(make([]types.Value, len(call.keys), len(call.keys)+len(args)), args...)
	if err := call.keys.into(f, row); err != nil {
		return err
	}
	state.held = append(state.held, sortedRow{row, len(state.held)})
	return g.memory.hold(row)
}

// yield emits each group's key and results.
func (g *grouper) yield(f *frame, emit func() error) (err error) {
	for _, group := range g.groups {
		g.by.restore(f, group.key)
		for i := range g.calls {
			f.slots[g.calls[i].Column], err = g.calls[i].result(f, &group.states[i])
			if err != nil {
				return err
			}
		}
		if err := f.step(); err != nil {
			return err
		}
		if err := emit(); err != nil {
			return err
		}
	}
	return nil
}

func (call *aggregateCall) result(f *frame, state *aggregateState) (types.Value, error) {
	if err := sortRows(f, call.order, state.held); err != nil {
		return types.Null, err
	}
	if call.Function.OrderedSet != nil {
		return call.orderedSetResult(f, state.held)
	}
	for _, row := range state.held {
		if err := state.accumulator.Add(f.Context, row.values[len(call.keys):]); err != nil {
			return types.Null, err
		}
	}
	return state.accumulator.Result(f.Context)
}

func (call *aggregateCall) orderedSetResult(f *frame, rows []sortedRow) (types.Value, error) {
	direct := make([]types.Value, len(call.direct))
	if err := call.direct.into(f, direct); err != nil {
		return types.Null, err
	}
	group := functions.SortedGroup{Compare: func(a, b []types.Value) int { return compareKeys(call.order, a, b) }}
	for _, row := range rows {
		if call.Function.CalledOnNull || !row.values[0].IsNull() {
			group.Rows = append(group.Rows, row.values)
		}
	}
	return call.Function.OrderedSet.Result(direct, group)
}
