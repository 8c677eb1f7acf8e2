package executor

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// workMemo returns the memo that holds the work table of a Recursive.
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
		for _, row := range f.memos[index].work {
			if err := f.yield(n.Columns, row, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

// recursive holds the rows of two rounds at a time and, for UNION, the keys of all.
func (c *compiler) recursive(n *plan.Recursive) operator {
	seed, step := c.operator(n.Seed, plan.Columns{}.With(n.SeedColumns...)), c.operator(n.Step, plan.Columns{}.With(n.StepColumns...))
	index := c.workMemo(n.Round)
	return func(f *frame, emit func() error) error {
		r := &rounds{Recursive: n, keys: account{frame: f}, read: account{frame: f}, written: account{frame: f}}
		if n.Distinct {
			r.seen = map[string]struct{}{}
		}
		defer func() {
			f.memos[index].work = nil
			r.keys.release()
			r.read.release()
			r.written.release()
		}()
		err := seed(f, func() error { return r.add(f, n.SeedColumns, emit) })
		add := func() error { return r.add(f, n.StepColumns, emit) }
		for err == nil && len(r.rows) > 0 {
			r.read.release()
			f.memos[index].work, r.rows, r.read, r.written = r.rows, nil, r.written, r.read
			f.renew(n.Round)
			err = step(f, add)
		}
		return err
	}
}

// rounds is one run of a Recursive.
type rounds struct {
	*plan.Recursive
	rows                [][]types.Value // of this round
	seen                map[string]struct{}
	key                 []byte
	keys, read, written account
}

func (r *rounds) add(f *frame, columns layout, emit func() error) error {
	if r.Distinct {
		r.key = columns.key(f, r.key[:0])
		if _, repeated := r.seen[string(r.key)]; repeated {
			return nil
		}
		r.seen[string(r.key)] = struct{}{}
		if err := r.keys.grow(len(r.key) + entryOverhead); err != nil {
			return err
		}
	}
	row := columns.save(f, make([]types.Value, 0, len(columns)))
	r.rows = append(r.rows, row)
	if err := r.written.hold(row); err != nil {
		return err
	}
	return f.yield(r.Columns, row, emit)
}
