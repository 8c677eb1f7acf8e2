package executor

import (
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// workMemo returns the memo that holds the run of a Recursive.
func (c *compiler) workMemo(round plan.Column) int {
	if _, ok := c.workMemos[round]; !ok {
		if c.workMemos == nil {
			c.workMemos = map[plan.Column]int{}
		}
		c.workMemos[round] = c.newMemo()
	}
	return c.workMemos[round]
}

func (c *compiler) workTable(n *plan.WorkTable) operator {
	index := c.workMemo(n.Round)
	return func(f *frame, emit func() error) error {
		work := &f.memos[index].state.(*recursion).work
		for i := range work.Len() {
			if err := f.yield(n.Columns, work.At(i), emit); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *compiler) recursive(n *plan.Recursive) operator {
	seed := c.operator(n.Seed, plan.Columns{}.With(n.SeedColumns...))
	step := c.operator(n.Step, plan.Columns{}.With(n.StepColumns...))
	index := c.workMemo(n.Round)
	orders := c.ColumnOrders(n.Columns)
	return func(f *frame, emit func() error) error {
		space := f.space()
		r := &recursion{Recursive: n, orders: orders, work: spill.NewRows(space), next: spill.NewRows(space), seen: spill.NewMap(space)}
		defer r.close()
		f.memos[index].state = r
		err := seed(f, func() error { return r.add(f, n.SeedColumns, emit) })
		add := func() error { return r.add(f, n.StepColumns, emit) }
		for err == nil && r.next.Len() > 0 {
			r.work, r.next = r.next, r.work
			r.next.Reset()
			f.renew(n.Round)
			err = step(f, add)
		}
		return err
	}
}

// recursion is one run of a Recursive.
type recursion struct {
	*plan.Recursive
	orders types.Orders
	// work has the rows of the last round, and next those of this one.
	work, next spill.Rows
	// seen has the keys of all rounds, for UNION.
	seen spill.Map
	key  []byte
	row  []types.Value
}

func (r *recursion) add(f *frame, columns layout, emit func() error) error {
	if r.Distinct {
		r.key = columns.key(f, r.orders, r.key[:0])
		if isNew, err := r.seen.Insert(r.key); err != nil || !isNew {
			return err
		}
	}
	r.row = columns.save(f, r.row[:0])
	if err := r.next.Append(r.row); err != nil {
		return err
	}
	return f.yield(r.Columns, r.row, emit)
}

func (r *recursion) close() {
	r.work.Close()
	r.next.Close()
	r.seen.Close()
}
