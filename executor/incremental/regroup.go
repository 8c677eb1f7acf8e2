package incremental

import (
	"math"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// partitionSize estimates the memory of a partition without rows.
const partitionSize = 160

// regroup runs its body on a partition before a change and after it. What is the same in both cancels out.
type regroup struct {
	slot                 int
	input                operator
	body                 executor.Operator
	columns              executor.Layout
	keys, position, head executor.Evaluators // head may be empty
}

type partitions = btree.Map[string, *sortedSet]

// partitionRows is the first head of some rows.
type partitionRows struct {
	rows *sortedSet
	head int
}

func (c *compiler) regroup(n *dataflow.Regroup, needed plan.Columns) operator {
	g := &regroup{slot: c.newSlot(), body: c.kit.Operator(n.Body, needed), keys: c.kit.Exprs(n.Keys...), position: c.kit.Exprs(n.Position)}
	if g.columns = c.partitioned; n.Head != nil {
		g.head = c.kit.Exprs(n.Head)
	}
	g.input = c.operator(n.Input, reads(n.Keys...).Union(reads(n.Position)).With(g.columns...))
	return g
}

func (c *compiler) partition(n *dataflow.Partition, needed plan.Columns) executor.Operator {
	columns := executor.LayoutOf(n, needed.Without(plan.Columns{}.With(n.Place)))
	c.partitioned = columns
	return func(f *executor.Frame, emit func() error) error {
		r := f.Host.(*run)
		left := r.partition.head
		for entry := range r.partition.rows.Scan {
			if left--; left < 0 {
				break
			}
			position, row := splitEntry(entry)
			r.slots[n.Place] = types.NewString(position)
			r.decode(columns, row)
			if err := r.Step(); err != nil {
				return err
			} else if err := emit(); err != nil {
				return err
			}
		}
		return nil
	}
}

// current returns the current row's partition and its entry there.
func (g *regroup) current(r *run) (key, entry string, err error) {
	if key, err = r.groupKey(g.keys); err != nil {
		return "", "", err
	}
	position, err := r.value(g.position)
	if err != nil {
		return "", "", err
	}
	return key, r.entry(position.Str(), g.columns), nil
}

// groupKey is equal for values that are not distinct.
func (r *run) groupKey(keys executor.Evaluators) (string, error) {
	r.key = r.key[:0]
	for _, evaluate := range keys {
		v, err := evaluate(r.Frame)
		if err != nil {
			return "", err
		}
		r.key = types.AppendKey(r.key, v)
	}
	return string(r.key), nil
}

func (g *regroup) rowsOf(r *run, key string) *sortedSet {
	all := slotOf[partitions](r, g.slot)
	rows, found := all.Get(key)
	if !found {
		rows = &sortedSet{}
		all.Set(key, rows)
		r.grow(len(key) + partitionSize)
	}
	return rows
}

func (g *regroup) load(r *run, emit emitter) error {
	if len(g.keys) == 0 { // an aggregate has a row even of none
		g.rowsOf(r, "")
	}
	err := g.input.load(r, func(int) error {
		key, entry, err := g.current(r)
		if err != nil {
			return err
		}
		g.rowsOf(r, key).Insert(entry)
		r.grow(len(entry) + RowOverhead)
		return r.check()
	})
	if err != nil {
		return err
	}
	head, err := g.headOf(r)
	slotOf[partitions](r, g.slot).Scan(func(_ string, rows *sortedSet) bool {
		if err == nil {
			err = g.run(r, partitionRows{rows, head}, 1, emit)
		}
		return err == nil
	})
	return err
}

func (g *regroup) headOf(r *run) (int, error) {
	if len(g.head) == 0 {
		return math.MaxInt, nil
	}
	head, err := r.value(g.head)
	return int(max(0, head.Int())), err
}

func (g *regroup) run(r *run, rows partitionRows, weight int, emit emitter) error {
	r.partition = rows
	return g.body(r.Frame, func() error { return emit(weight) })
}

func (g *regroup) step(r *run, emit emitter) error {
	var changed btree.Map[string, *bag]
	err := g.input.step(r, func(weight int) error {
		key, entry, err := g.current(r)
		if err != nil {
			return err
		}
		changes, found := changed.Get(key)
		if !found {
			changes = &bag{}
			changed.Set(key, changes)
		}
		r.passing += changes.add(entry, weight)
		return r.check()
	})
	if err != nil {
		return err
	}
	for key, changes := range changed.Scan {
		if err := g.change(r, key, changes, emit); err != nil {
			return err
		}
	}
	return nil
}

func (g *regroup) change(r *run, key string, changes *bag, emit emitter) error {
	head, err := g.headOf(r)
	first, _, changed := changes.Min()
	if err != nil || !changed {
		return err
	}
	rows := g.rowsOf(r, key)
	last, full := rows.GetAt(head - 1)
	shows := !full || first <= last
	if shows {
		if err := g.run(r, partitionRows{rows, head}, -1, emit); err != nil {
			return err
		}
	}
	for entry, weight := range changes.all() {
		if r.grow(weight * (len(entry) + RowOverhead)); weight > 0 {
			rows.Insert(entry)
		} else {
			rows.Delete(entry)
		}
	}
	if rows.Len() == 0 && len(g.keys) > 0 {
		slotOf[partitions](r, g.slot).Delete(key)
		r.grow(-len(key) - partitionSize)
	}
	if !shows {
		return nil
	}
	return g.run(r, partitionRows{rows, head}, +1, emit)
}
