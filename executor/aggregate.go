package executor

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

func (c *compiler) aggregate(n *plan.Aggregate) operator {
	input := c.operator(n.Input, reads(n.Parts().Exprs...).With(n.GroupBy...))
	calls := c.aggregateCalls(n.Calls)
	orders := c.ColumnOrders(n.GroupBy)
	return func(f *frame, emit func() error) error {
		g := newGrouper(f, calls)
		defer g.close()
		if err := g.addSet(f, n.GroupBy, orders); err != nil {
			return err
		}
		if err := input(f, func() error { return g.add(f) }); err != nil {
			return err
		}
		return g.yield(f, 0, emit)
	}
}

// grouper is one run of a hash aggregation, over one or more grouping sets. It yields each set's groups in order of first appearance.
type grouper struct {
	calls  []aggregateCall
	tables []groupTable
	key    []byte
	// memory is for the tables, and finishing for the one group whose results are being computed.
	memory, finishing memory.Account
	// full is set once memory has been refused. The rows after that go by overflow.
	full     bool
	overflow *groupOverflow
}

// groupTable holds the groups of one grouping set.
type groupTable struct {
	by     layout
	orders types.Orders
	byKey  map[string]*group
	groups []*group
}

type group struct {
	// number is the group's place in its table.
	number int
	key    []types.Value
	states []aggregateState
}

// aggregateState is the state of one call in one group. A call that sorts has no accumulator until the end.
type aggregateState struct {
	accumulator functions.Accumulator
	held        []sortedRow
	seen        map[string]struct{}
}

func newGrouper(f *frame, calls []aggregateCall) *grouper {
	return &grouper{calls: calls, memory: f.Memory.Account(), finishing: f.Memory.Account()}
}

func (g *grouper) addSet(f *frame, by layout, orders types.Orders) error {
	g.tables = append(g.tables, groupTable{by: by, orders: orders})
	table := &g.tables[len(g.tables)-1]
	if len(by) > 0 {
		table.byKey = map[string]*group{}
		return nil
	}
	_, err := g.insert(f, table) // there is one group, even without rows
	return err
}

func (g *grouper) close() {
	g.memory.Release()
	g.finishing.Release()
	if g.overflow != nil {
		g.overflow.rows.Close()
	}
}

// hold accounts for memory that has been taken.
func (g *grouper) hold(bytes int) error {
	if g.memory.TryGrow(bytes) {
		return nil
	}
	g.full = true
	if g.overflow == nil && bytes <= g.memory.Pool().WorkingSet() { // the growth ends with this row
		g.memory.Record(bytes)
		return nil
	}
	return g.memory.Grow(bytes)
}

// find returns the current row's group, or nil. In that case the row's key is in g.key.
func (g *grouper) find(f *frame, table *groupTable) *group {
	if len(table.by) == 0 {
		return table.groups[0]
	}
	g.key = table.by.key(f, table.orders, g.key[:0])
	return table.byKey[string(g.key)]
}

// insert adds the group that find has not found.
func (g *grouper) insert(f *frame, table *groupTable) (*group, error) {
	added := g.newGroup(table.by.save(f, make([]types.Value, 0, len(table.by))))
	added.number = len(table.groups)
	table.groups = append(table.groups, added)
	if table.byKey != nil {
		table.byKey[string(g.key)] = added
	}
	return added, g.hold(keySize(g.key) + rowSize(added.key) + accumulatorSize*len(g.calls))
}

func (g *grouper) newGroup(key []types.Value) *group {
	added := &group{key: key, states: make([]aggregateState, len(g.calls))}
	for i := range g.calls {
		if !g.calls[i].sorts() {
			added.states[i].accumulator = g.calls[i].Function.Aggregate()
		}
	}
	return added
}

// add takes the current row, where there is one grouping set.
func (g *grouper) add(f *frame) (err error) {
	if g.full {
		return g.addWhenFull(f)
	}
	group := g.find(f, &g.tables[0])
	if group == nil {
		group, err = g.insert(f, &g.tables[0])
	}
	for i := 0; err == nil && i < len(g.calls); i++ {
		var args []types.Value
		args, err = g.calls[i].input(f)
		if args != nil {
			err = g.feed(f, &g.calls[i], &group.states[i], args)
		}
	}
	return err
}

// feed gives one call's arguments to one group.
func (g *grouper) feed(f *frame, call *aggregateCall, state *aggregateState, args []types.Value) error {
	if call.sorts() {
		return g.holdRow(f, call, state, args)
	}
	if !call.growth.possible(args) {
		return state.accumulator.Add(f.Context, args)
	}
	grown, err := call.accumulate(f, state.accumulator, args)
	if err != nil {
		return err
	}
	return g.hold(grown)
}

func (g *grouper) holdRow(f *frame, call *aggregateCall, state *aggregateState, args []types.Value) error {
	size := 0
	if call.Distinct {
		g.key = call.argumentOrders.AppendKey(g.key[:0], args)
		if _, repeated := state.seen[string(g.key)]; repeated {
			return nil
		}
		if state.seen == nil {
			state.seen = map[string]struct{}{}
			size += emptyMapSize
		}
		state.seen[string(g.key)] = struct{}{}
		size += keySize(g.key)
	}
	row := make([]types.Value, len(call.keys), len(call.keys)+len(args))
	if err := call.keys.into(f, row); err != nil {
		return err
	}
	row = append(row, args...)
	state.held = append(state.held, sortedRow{row, len(state.held)})
	return g.hold(size + rowSize(row))
}

// yield emits the key and the results of each group of a set. It is called for each set in turn.
func (g *grouper) yield(f *frame, set int, emit func() error) error {
	if g.overflow != nil {
		return g.overflow.yield(f, set, emit)
	}
	return g.tables[set].drain(func(next *group) error {
		if err := g.finish(f, set, next); err != nil {
			return err
		}
		return emit()
	})
}

// drain visits each group and lets go of it.
func (t *groupTable) drain(visit func(*group) error) error {
	t.byKey = nil
	for i, next := range t.groups {
		t.groups[i] = nil
		if err := visit(next); err != nil {
			return err
		}
	}
	t.groups = nil
	return nil
}

// finish puts in the frame the key and the results of a group whose rows are all in its states.
func (g *grouper) finish(f *frame, set int, done *group) (err error) {
	g.startFinishing(f, set, done)
	for i := range g.calls {
		call := &g.calls[i]
		f.slots[call.Column], err = g.result(f, call, &done.states[i])
		if err != nil {
			return err
		}
	}
	return f.step()
}

func (g *grouper) startFinishing(f *frame, set int, next *group) {
	g.finishing.Shrink(g.finishing.Used())
	g.tables[set].by.restore(f, next.key)
}

func (g *grouper) result(f *frame, call *aggregateCall, state *aggregateState) (types.Value, error) {
	if !call.sorts() {
		return state.accumulator.Result(f.Context)
	}
	if err := sortRows(f, call.order, state.held); err != nil {
		return types.Null, err
	}
	return call.sortedResult(&g.finishing, f, state.eachHeld)
}

func (s *aggregateState) eachHeld(emit func([]types.Value) error) error {
	for _, row := range s.held {
		if err := emit(row.values); err != nil {
			return err
		}
	}
	return nil
}
