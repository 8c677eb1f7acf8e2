package executor

import (
	"iter"
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// commonTable is a compiled CommonTable.
type commonTable struct {
	*plan.CommonTable
	body body
	memo int
}

// spool holds the rows that a common table has yielded so far. Its query runs as a
// coroutine, a row at a time, and has slots of its own that no reader disturbs.
type spool struct {
	run  int64
	rows spill.Rows
	next func() (struct{}, bool)
	stop func()
	err  error
}

func (c *compiler) commonTable(t *plan.CommonTable) *commonTable {
	if c.common[t] == nil {
		if c.common == nil {
			c.common = map[*plan.CommonTable]*commonTable{}
		}
		compiled := &commonTable{CommonTable: t, body: c.statement(t.Statement), memo: c.newMemo()}
		c.common[t] = compiled
	}
	return c.common[t]
}

func (t *commonTable) open(f *frame) *spool {
	var run int64
	if t.Run != 0 {
		run = f.slots[t.Run].Int()
	}
	m := &f.memos[t.memo]
	if last, ok := m.state.(*spool); ok {
		if last.run == run {
			return last
		}
		last.close()
	}
	s := &spool{run: run, rows: spill.NewRows(f.space())}
	s.next, s.stop = iter.Pull(func(yield func(struct{}) bool) {
		_, s.err = t.body(f, func(row []types.Value) error {
			if err := s.rows.Append(row); err != nil || yield(struct{}{}) {
				return err
			}
			return errAbandoned
		})
	})
	m.state = s
	return s
}

// has reports whether there is a row at a position, which is at most one past those held.
func (s *spool) has(position int) bool {
	if position < s.rows.Len() {
		return true
	}
	_, more := s.next()
	return more
}

func (s *spool) close() {
	s.stop()
	s.rows.Close()
}

func (c *compiler) commonScan(n *plan.CommonScan) operator {
	table := c.commonTable(n.Table)
	return func(f *frame, emit func() error) error {
		s := table.open(f)
		for i := 0; s.has(i); i++ {
			if err := f.yield(n.Columns, s.rows.At(i), emit); err != nil {
				return err
			}
		}
		return s.err
	}
}

func (c *compiler) with(n *plan.With, needed plan.Columns) operator {
	input := c.operator(n.Input, needed)
	return func(f *frame, emit func() error) error {
		f.renew(n.Run)
		return input(f, emit)
	}
}

// renew gives a column a value that it has not had before.
func (f *frame) renew(column plan.Column) {
	f.runs++
	f.slots[column] = types.NewInt(f.runs)
}

// withSideEffects runs the writes in WITH, each to its end. As in PostgreSQL, one
// advances as main reads it, and what is then left of them runs in reverse order.
func (c *compiler) withSideEffects(main body, sideEffects []*plan.CommonTable) body {
	if len(sideEffects) == 0 {
		return main
	}
	var writes []*commonTable
	for _, t := range sideEffects {
		writes = append(writes, c.commonTable(t))
	}
	return func(f *frame, emit func([]types.Value) error) (int64, error) {
		f.severalWrites = true
		count, err := main(f, emit)
		if err != nil {
			return 0, err
		}
		for _, t := range slices.Backward(writes) {
			if err := t.finish(f); err != nil {
				return 0, err
			}
		}
		return count, nil
	}
}

// finish runs what is left of a write.
func (t *commonTable) finish(f *frame) error {
	if !t.Read {
		_, err := t.body(f, func([]types.Value) error { return nil })
		return err
	}
	s := t.open(f)
	for s.has(s.rows.Len()) {
		continue
	}
	return s.err
}
