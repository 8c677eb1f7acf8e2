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
	slot           int
	input          operator
	body           executor.Operator
	columns        executor.Layout
	keys, position executor.Evaluators
	// These are as in dataflow.Head. last is empty if every row matters.
	last, peers executor.Evaluators
	dense       bool

	keyOrders, peerOrders types.Orders
}

type partitions = btree.Map[string, *sortedSet]

// partitionRows is a partition, of which only the first head rows are read.
type partitionRows struct {
	rows *sortedSet
	head int
}

func (c *compiler) regroup(n *dataflow.Regroup, needed plan.Columns) operator {
	g := &regroup{slot: c.newSlot(), body: c.kit.Operator(n.Body, needed), keys: c.kit.Exprs(n.Keys...), position: c.kit.Exprs(n.Position)}
	g.keyOrders = plan.HashOrders(n.Keys...)
	g.columns = c.partitioned
	if n.Head.Last != nil {
		g.last = c.kit.Exprs(n.Head.Last)
		g.peers = c.kit.Exprs(n.Head.Peers...)
		g.peerOrders = plan.HashOrders(n.Head.Peers...)
		g.dense = n.Head.Dense
	}
	g.input = c.operator(n.Input, reads(n.Keys...).Union(reads(n.Position)).With(g.columns...))
	return g
}

func (c *compiler) partition(n *dataflow.Partition, needed plan.Columns) executor.Operator {
	columns := executor.LayoutOf(n, needed.Without(plan.Columns{}.With(n.PositionColumn)))
	c.partitioned = columns
	return func(f *executor.Frame, emit func() error) error {
		r := f.Host.(*run)
		left := r.partition.head
		for entry := range r.partition.rows.Scan {
			left--
			if left < 0 {
				break
			}
			position, row := splitEntry(entry)
			r.slots[n.PositionColumn] = types.NewString(position)
			r.decode(columns, row)
			if err := r.Step(); err != nil {
				return err
			}
			if err := emit(); err != nil {
				return err
			}
		}
		return nil
	}
}

// current returns the current row's partition and its entry there.
func (g *regroup) current(r *run) (key, entry string, err error) {
	key, err = r.groupKey(g.keys, g.keyOrders)
	if err != nil {
		return "", "", err
	}
	position, err := r.value(g.position)
	if err != nil {
		return "", "", err
	}
	return key, r.entry(position.Str(), g.columns), nil
}

// groupKey is equal for values that are not distinct.
func (r *run) groupKey(keys executor.Evaluators, orders types.Orders) (string, error) {
	r.key = r.key[:0]
	for i, evaluate := range keys {
		v, err := evaluate(r.Frame)
		if err != nil {
			return "", err
		}
		r.key = orders[i].AppendKey(r.key, v)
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
	if len(g.keys) == 0 { // an aggregate without GROUP BY has a row even if its input has none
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
	for _, rows := range slotOf[partitions](r, g.slot).Scan {
		if err := g.run(r, rows, 1, emit); err != nil {
			return err
		}
	}
	return nil
}

// headOf returns how many of a partition's first rows can matter.
func (g *regroup) headOf(r *run, rows *sortedSet) (head int, err error) {
	if len(g.last) == 0 {
		return math.MaxInt, nil
	}
	last, err := r.value(g.last)
	if err != nil || len(g.peers) == 0 {
		return int(max(0, last.Int())), err
	}
	var rank int64
	var tied string
	for entry := range rows.Scan {
		_, row := splitEntry(entry)
		r.decode(g.columns, row)
		peers, err := r.groupKey(g.peers, g.peerOrders)
		if peers != tied && g.dense {
			rank++
		} else if peers != tied {
			rank = int64(head + 1)
		}
		if err != nil || rank > last.Int() {
			return head, err
		}
		head++
		tied = peers
	}
	return head, nil
}

func (g *regroup) run(r *run, rows *sortedSet, weight int, emit emitter) error {
	head, err := g.headOf(r, rows)
	if err != nil {
		return err
	}
	r.partition = partitionRows{rows, head}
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
		r.transient += changes.add(entry, weight)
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
	first, _, changed := changes.Min()
	if !changed {
		return nil
	}
	rows := g.rowsOf(r, key)
	head, err := g.headOf(r, rows)
	if err != nil {
		return err
	}
	beyond, full := rows.GetAt(head)
	shows := !full || first <= beyond
	if shows {
		if err := g.run(r, rows, -1, emit); err != nil {
			return err
		}
	}
	for entry, weight := range changes.all() {
		r.grow(weight * (len(entry) + RowOverhead))
		if weight > 0 {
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
	return g.run(r, rows, +1, emit)
}
