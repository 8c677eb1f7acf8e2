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
	order []plan.SortKey
	keys  evaluators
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
	input := c.operator(n.Input, reads(n.Parts().Exprs...).With(n.GroupBy...))
	calls := make([]aggregateCall, len(n.Calls))
	for i := range calls {
		calls[i] = c.aggregateCall(&n.Calls[i])
	}
	return func(f *frame, emit func() error) error {
		g := &grouper{by: n.GroupBy, calls: calls, memory: account{frame: f}, byKey: map[string]*group{}}
		defer g.memory.release()
		if len(n.GroupBy) == 0 { // one group, even without rows
			if _, err := g.current(f); err != nil {
				return err
			}
		}
		if err := input(f, func() error { return g.add(f) }); err != nil {
			return err
		}
		for _, group := range g.groups {
			if err := g.finish(f, group); err != nil {
				return err
			}
			if err := emit(); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *compiler) aggregateCall(call *plan.AggregateCall) aggregateCall {
	compiled := aggregateCall{
		AggregateCall: call,
		filter:        c.exprs(call.Filter.Conjuncts()),
		arguments:     c.arguments(call.Function, c.exprs(call.Args)),
		order:         slices.Clip(call.OrderBy),
		keys:          c.exprs(plan.SortExprs(call.OrderBy)),
	}
	if call.Distinct { // a held row has the arguments right after the keys
		compiled.order = append(compiled.order, make([]plan.SortKey, len(call.Args))...)
	}
	return compiled
}

// grouper is one run of an Aggregate. Groups are kept in order of first appearance.
type grouper struct {
	by     layout
	calls  []aggregateCall
	memory account
	byKey  map[string]*group
	groups []*group
	key    []byte
}

func (g *grouper) current(f *frame) (*group, error) {
	g.key = g.by.key(f, g.key[:0])
	if found := g.byKey[string(g.key)]; found != nil {
		return found, nil
	}
	added := &group{key: g.by.save(f, nil), states: make([]aggregateState, len(g.calls))}
	for i, call := range g.calls {
		added.states[i].accumulator = call.Function.Aggregate()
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
		err = g.feed(f, &g.calls[i], &group.states[i])
	}
	return err
}

func (g *grouper) feed(f *frame, call *aggregateCall, state *aggregateState) error {
	if ok, err := call.filter.hold(f); !ok {
		return err
	}
	args, err := call.arguments(f)
	if args == nil {
		return err
	}
	if len(call.order) == 0 {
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

// finish puts a group's key and results in the frame.
func (g *grouper) finish(f *frame, group *group) error {
	g.by.restore(f, group.key)
	for i, call := range g.calls {
		state := &group.states[i]
		err := sortRows(f, call.order, state.held)
		for r := 0; err == nil && r < len(state.held); r++ {
			err = state.accumulator.Add(f.Context, state.held[r].values[len(call.keys):])
		}
		if err == nil {
			f.slots[call.Column], err = state.accumulator.Result(f.Context)
		}
		if err != nil {
			return err
		}
	}
	return f.step()
}
