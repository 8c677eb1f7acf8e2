package executor

import (
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

// aggregateCall is a compiled AggregateCall.
type aggregateCall struct {
	*plan.AggregateCall
	filter    evaluators
	arguments func(*frame) ([]types.Value, error)
	// order is ORDER BY and then, as in PostgreSQL, the arguments of DISTINCT. If there is any, a group's rows
	// are held and added once they are sorted. Such a row is the keys of ORDER BY and then the arguments.
	order  []sortKey
	keys   evaluators
	direct evaluators
	growth growth
	// argumentOrders is set for DISTINCT.
	argumentOrders types.Orders
}

// growth says which rows can make an aggregate's state larger.
type growth uint8

const (
	growsNever growth = iota
	growsWithWideNumbers
	growsAlways
)

func growthOf(aggregate *functions.Function) growth {
	switch {
	case aggregate.Stored != nil: // whose result says nothing of its state
		return growsAlways
	case aggregate.Result == types.Numeric:
		return growsWithWideNumbers
	case variesInSize(aggregate.Result):
		return growsAlways
	}
	return growsNever
}

func (g growth) possible(args []types.Value) bool {
	return g == growsAlways || g == growsWithWideNumbers && !args[0].Inline()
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
		order:         sortKeys(call.OrderBy),
		keys:          c.exprs(plan.SortExprs(call.OrderBy)),
		direct:        c.exprs(call.Direct),
		growth:        growthOf(call.Function),
	}
	if call.Distinct {
		compiled.argumentOrders = plan.HashOrders(call.Args...)
		for _, arg := range call.Args {
			compiled.order = append(compiled.order, sortKey{order: arg.Order()})
		}
	}
	return compiled
}

// sorts reports whether the call needs a group's rows in order.
func (call *aggregateCall) sorts() bool { return len(call.order) > 0 }

// input returns the current row's arguments, or nil if the call skips the row.
func (call *aggregateCall) input(f *frame) ([]types.Value, error) {
	if ok, err := call.filter.hold(f); !ok {
		return nil, err
	}
	return call.arguments(f)
}

// stateSize returns the part of a state's memory that depends on its rows.
func stateSize(state functions.Accumulator) int {
	if growing, ok := state.(functions.Growing); ok {
		return growing.Size()
	}
	return 0
}

// accumulate adds a row to a state, and returns the bytes by which that has grown.
func (call *aggregateCall) accumulate(f *frame, state functions.Accumulator, args []types.Value) (int, error) {
	if !call.growth.possible(args) {
		return 0, state.Add(f.Context, args)
	}
	before := stateSize(state)
	err := state.Add(f.Context, args)
	return stateSize(state) - before, err
}

// accumulateIn is accumulate for a state that cannot spill.
func (call *aggregateCall) accumulateIn(account *memory.Account, f *frame, state functions.Accumulator, args []types.Value) error {
	grown, err := call.accumulate(f, state, args)
	if err != nil {
		return err
	}
	return account.Grow(grown)
}

// sortedRows yields the rows of one group in a call's order, each for the length of the call.
type sortedRows func(emit func([]types.Value) error) error

// sortedResult computes a call that sorts.
func (call *aggregateCall) sortedResult(account *memory.Account, f *frame, rows sortedRows) (types.Value, error) {
	if call.Function.OrderedSet != nil {
		return call.orderedSetResult(f, rows)
	}
	state := call.Function.Aggregate()
	err := rows(func(row []types.Value) error {
		if err := f.step(); err != nil {
			return err
		}
		return call.accumulateIn(account, f, state, row[len(call.keys):])
	})
	if err != nil {
		return types.Null, err
	}
	return state.Result(f.Context)
}

func (call *aggregateCall) orderedSetResult(f *frame, rows sortedRows) (types.Value, error) {
	direct := make([]types.Value, len(call.direct))
	if err := call.direct.into(f, direct); err != nil {
		return types.Null, err
	}
	list := spill.NewRows(f.space())
	defer list.Close()
	err := rows(func(row []types.Value) error {
		if err := f.step(); err != nil || row[0].IsNull() && !call.Function.CalledOnNull {
			return err
		}
		return list.Append(row)
	})
	if err != nil {
		return types.Null, err
	}
	compare := func(a, b []types.Value) int { return compareKeys(call.order, a, b) }
	return call.Function.OrderedSet.Result(direct, functions.SortedGroup{Rows: &list, Compare: compare})
}
