package incremental

import (
	"slices"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// groupSize and callStateSize estimate the memory of a group without values.
const groupSize, callStateSize = 208, 144

// aggregate adds rows to their groups and takes them out again.
type aggregate struct {
	slot                int
	input               operator
	taken, keys, result executor.Layout
	keyOrders           types.Orders
	calls               []aggregateCall
}

type aggregateCall struct {
	column       plan.Column
	filter, args executor.Evaluators
	distinct     bool
	// order is that of the first argument, if there is one.
	order types.Order
	// One of these is set.
	start   func() functions.Reversible
	extreme functions.Comparison
}

type groups = btree.Map[string, *group]

type group struct {
	// keyVariants counts the rows by their exact keys. Equal keys may print differently, as 1.0 and 1.00 do.
	keyVariants bag
	calls       []callState
}

// callState is the state of one aggregate call in one group.
type callState struct {
	total functions.Reversible
	// values counts each argument value, for min, max and DISTINCT.
	values bag
}

func (c *compiler) aggregate(n *plan.Aggregate) operator {
	needed := reads(n.Parts().Exprs...).With(n.GroupBy...)
	a := &aggregate{slot: c.newSlot(), input: c.operator(n.Input, needed), taken: executor.LayoutOf(n.Input, needed), keys: n.GroupBy}
	a.keyOrders = c.kit.ColumnOrders(n.GroupBy)
	a.result = slices.Concat(a.keys, n.Parts().Defines)
	for _, call := range n.Calls {
		compiled := aggregateCall{
			column: call.Column, filter: c.kit.Exprs(call.Filter.Conjuncts()...), args: c.kit.Exprs(call.Args...),
			distinct: call.Distinct, start: call.Function.Reversible(), extreme: call.Function.Extreme(),
		}
		if len(call.Args) > 0 {
			compiled.order = call.Args[0].Order()
		}
		a.calls = append(a.calls, compiled)
	}
	return a
}

// groupOf returns the current row's group, whose key is left in r.key.
func (a *aggregate) groupOf(r *run) *group {
	r.key = r.key[:0]
	for i, column := range a.keys {
		r.key = a.keyOrders[i].AppendKey(r.key, r.slots[column])
	}
	all := slotOf[groups](r, a.slot)
	g, found := all.Get(stringOf(r.key))
	if !found {
		g = &group{calls: make([]callState, len(a.calls))}
		for i, call := range a.calls {
			if call.start != nil {
				g.calls[i].total = call.start()
			}
		}
		all.Set(string(r.key), g)
		r.grow(a.sizeOfGroup(len(r.key)))
	}
	return g
}

func (a *aggregate) sizeOfGroup(key int) int { return key + groupSize + len(a.calls)*callStateSize }

func (a *aggregate) add(r *run, g *group, weight int) error {
	r.grow(g.keyVariants.add(r.encode(a.keys), weight))
	for i := range a.calls {
		if err := a.calls[i].add(r, &g.calls[i], weight); err != nil {
			return err
		}
	}
	return r.check()
}

func (call *aggregateCall) add(r *run, t *callState, weight int) error {
	if ok, err := call.filter.Hold(r.Frame); !ok {
		return err
	}
	args := r.argument[:len(call.args)]
	if err := call.args.Into(r.Frame, args); err != nil || len(args) > 0 && args[0].IsNull() {
		return err
	}
	if call.extreme == 0 && !call.distinct {
		return t.count(r, args, weight)
	}
	key := call.order.AppendKey(nil, args[0])
	before, had := t.values.first(stringOf(key))
	r.grow(t.values.add(string(sealEntry(types.AppendStored(slices.Clip(key), args[0]), len(key))), weight))
	after, has := t.values.first(stringOf(key))
	if call.extreme != 0 || before == after {
		return nil
	}
	if had {
		if err := t.count(r, []types.Value{valueOf(before)}, -1); err != nil {
			return err
		}
	}
	if !has {
		return nil
	}
	return t.count(r, []types.Value{valueOf(after)}, +1)
}

func valueOf(entry string) types.Value {
	_, row := splitEntry(entry)
	v, _ := types.DecodeShared(row)
	return v
}

func (t *callState) count(r *run, args []types.Value, weight int) (err error) {
	for ; err == nil && weight > 0; weight-- {
		err = t.total.Add(r.Context, args)
	}
	for ; err == nil && weight < 0; weight++ {
		err = t.total.Remove(args)
	}
	return err
}

// yield emits a group's row, if it has one.
func (a *aggregate) yield(r *run, g *group, weight int, emit emitter) (err error) {
	variant, _, found := g.keyVariants.Min()
	if !found && len(a.keys) > 0 {
		return nil
	}
	r.decode(a.keys, variant)
	for i := 0; err == nil && i < len(a.calls); i++ {
		r.slots[a.calls[i].column], err = a.calls[i].result(r, &g.calls[i])
	}
	if err != nil {
		return err
	}
	return emit(weight)
}

func (call *aggregateCall) result(r *run, t *callState) (types.Value, error) {
	if call.extreme == 0 {
		return t.total.Result(r.Context)
	}
	end := t.values.Min
	if call.extreme == functions.Greater {
		end = t.values.Max
	}
	if entry, _, found := end(); found {
		return valueOf(entry), nil
	}
	return types.Null, nil
}

func (a *aggregate) load(r *run, emit emitter) error {
	if len(a.keys) == 0 { // one group, even without rows
		a.groupOf(r)
	}
	if err := a.input.load(r, func(weight int) error { return a.add(r, a.groupOf(r), weight) }); err != nil {
		return err
	}
	for _, g := range slotOf[groups](r, a.slot).Scan {
		if err := a.yield(r, g, 1, emit); err != nil {
			return err
		}
	}
	return nil
}

func (a *aggregate) step(r *run, emit emitter) error {
	rows, err := r.gatherRows(a.input.step, a.taken)
	if err != nil || rows.Len() == 0 {
		return err
	}
	var changed groups
	var results bag
	note := func(weight int) error {
		r.transient += results.add(r.encode(a.result), weight)
		return nil
	}
	for row, weight := range rows.all() {
		r.decode(a.taken, row)
		g := a.groupOf(r)
		if _, known := changed.Set(string(r.key), g); !known {
			if err := a.yield(r, g, -1, note); err != nil {
				return err
			}
			r.decode(a.taken, row) // yield has overwritten the keys
		}
		if err := a.add(r, g, weight); err != nil {
			return err
		}
	}
	for key, g := range changed.Scan {
		if err := a.yield(r, g, +1, note); err != nil {
			return err
		}
		if g.keyVariants.Len() == 0 && len(a.keys) > 0 {
			slotOf[groups](r, a.slot).Delete(key)
			r.grow(-a.sizeOfGroup(len(key)))
		}
	}
	return r.replay(&results, a.result, emit)
}
