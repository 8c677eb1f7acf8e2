package incremental

import (
	"slices"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
)

// searched is a side whose rows an ordinary plan finds in their tables.
type searched struct{ rows executor.Operator }

func (s searched) find(r *run, emit emitter) error {
	return s.rows(r.Frame, func() error { return emit(1) })
}

func (searched) update(*run, int) error { return nil }

// probedRight is a side whose stateless input is run for each left row.
type probedRight struct {
	input   operator
	columns executor.Layout
}

func (p *probedRight) find(r *run, emit emitter) error { return p.input.load(r, emit) }
func (*probedRight) update(*run, int) error            { return nil }
func (*probedRight) prepare(*run) error                { return nil }

func (p *probedRight) changes(r *run) (*bag, executor.Layout, error) {
	rows, err := r.gatherRows(p.input.step, p.columns)
	return rows, p.columns, err
}

// keyer returns the current row's key, and whether that can equal another.
type keyer func(r *run) (string, bool, error)

func hashKey(keys *executor.HashKeys) keyer {
	return func(r *run) (string, bool, error) {
		keyed, err := keys.Key(r.Frame, &r.key)
		return string(r.key), keyed, err
	}
}

// exactKey tells 1.0 from 1.00, and takes NULL for a value.
func exactKey(columns executor.Layout) keyer {
	return func(r *run) (string, bool, error) { return r.encode(columns), true, nil }
}

// held is a side whose rows are in memory, each after its key.
type held struct {
	slot       int
	columns    executor.Layout
	own, other keyer
}

func (h *held) find(r *run, emit emitter) error {
	key, keyed, err := h.other(r)
	if !keyed {
		return err
	}
	for item, copies := range slotOf[bag](r, h.slot).under(key) {
		r.decode(h.columns, item[len(key):])
		if err := r.Step(); err != nil {
			return err
		}
		if err := emit(copies); err != nil {
			return err
		}
	}
	return nil
}

func (h *held) update(r *run, weight int) error {
	key, keyed, err := h.own(r)
	if !keyed {
		return err
	}
	r.buffer = r.appendRow(append(r.buffer[:0], key...), h.columns)
	r.grow(slotOf[bag](r, h.slot).add(string(r.buffer), weight))
	return r.check()
}

type heldRight struct {
	held
	input operator
}

func (h *heldRight) prepare(r *run) error {
	return h.input.load(r, func(weight int) error { return h.update(r, weight) })
}

func (h *heldRight) changes(r *run) (*bag, executor.Layout, error) {
	rows, err := r.gatherRows(h.input.step, h.columns)
	return rows, h.columns, err
}

// correlatedRight is a right side whose input reads left columns. It has a branch, an instance of the input's
// state, for each value of those columns, as a Program has a State for each set of constants.
type correlatedRight struct {
	slot, slots int
	input       operator
	// A change has both the binding and the columns.
	binding, columns, both executor.Layout
}

// branches is the state of a correlatedRight.
type branches struct {
	parent    *instance
	byBinding btree.Map[string, *instance]
	// dirty holds those that have changes in the current step.
	dirty []*instance
}

func (in *instance) markDirty() {
	for ; in.siblings != nil && !in.dirty; in = in.siblings.parent {
		in.dirty = true
		in.siblings.dirty = append(in.siblings.dirty, in)
	}
}

func (c *compiler) correlatedRight(n *dataflow.Join, needed plan.Columns) *correlatedRight {
	b := &correlatedRight{slot: c.newSlot(), binding: n.Binding, columns: executor.LayoutOf(n.Right, needed)}
	outer := c.slots
	c.slots = 0
	b.input = c.operator(n.Right, needed)
	b.both = slices.Concat(b.binding, b.columns)
	b.slots = c.slots
	c.slots = outer
	return b
}

func (*correlatedRight) prepare(*run) error { return nil }

// current returns the branch of the current binding, and loads it if it is new.
func (b *correlatedRight) current(r *run) (*instance, error) {
	all := slotOf[branches](r, b.slot)
	binding := r.encode(b.binding)
	if branch, found := all.byBinding.Get(binding); found {
		return branch, nil
	}
	branch := &instance{siblings: all, binding: binding}
	all.parent = r.instance
	all.byBinding.Set(binding, branch)
	defer func() { r.instance = all.parent }()
	r.start(branch, b.slots)
	r.grow(len(binding) + RowOverhead)
	return branch, b.input.load(r, func(weight int) error {
		r.grow(branch.rows.add(r.encode(b.columns), weight))
		return r.check()
	})
}

func (b *correlatedRight) find(r *run, emit emitter) error {
	branch, err := b.current(r)
	if err != nil {
		return err
	}
	return r.replay(&branch.rows, b.columns, emit)
}

func (b *correlatedRight) update(r *run, weight int) error {
	branch, err := b.current(r)
	if err == nil {
		branch.grow(branch.rows.add(r.encode(b.columns), weight))
	}
	return err
}

func (b *correlatedRight) changes(r *run) (*bag, executor.Layout, error) {
	all := slotOf[branches](r, b.slot)
	outer := r.instance
	defer func() {
		r.instance = outer
		all.dirty = nil
	}()
	rows, err := r.gatherRows(func(r *run, emit emitter) (err error) {
		for i := 0; err == nil && i < len(all.dirty); i++ {
			r.instance = all.dirty[i]
			all.dirty[i].dirty = false
			r.decode(b.binding, r.instance.binding)
			err = b.input.step(r, emit)
		}
		return err
	}, b.both)
	return rows, b.both, err
}

// prune ends the branch of a removed left row, unless another has its binding.
func (b *correlatedRight) prune(r *run, weight int, lefts side) error {
	if weight > 0 {
		return nil
	}
	binding := r.encode(b.binding)
	if _, used := slotOf[bag](r, lefts.(*held).slot).first(binding); used {
		return nil
	}
	if branch, found := slotOf[branches](r, b.slot).byBinding.Delete(binding); found {
		branch.each(func(in *instance) {
			r.ended = in.appendWatches(r.ended)
			in.grow(-in.bytes)
		})
	}
	return nil
}
