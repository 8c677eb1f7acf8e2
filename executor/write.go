package executor

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// write runs a statement that calls wrote with each row it writes or deletes.
type write func(f *frame, wrote func(row []types.Value) error) error

// returning counts a write's rows and sends its RETURNING list. That waits until
// all are written, so a client that stops reading cannot leave it half done.
func (c *compiler) returning(r plan.Returning, run write) body {
	output := c.exprs(r.Output)
	return func(f *frame, emit func([]types.Value) error) (count int64, err error) {
		memory := account{frame: f}
		var results [][]types.Value
		err = run(f, func(row []types.Value) error {
			if count++; r.Output == nil {
				return nil
			}
			layout(r.Columns).restore(f, row)
			result := make([]types.Value, len(output))
			if err := output.into(f, result); err != nil {
				return err
			}
			results = append(results, result)
			return memory.hold(result)
		})
		for i := 0; err == nil && i < len(results); i++ {
			err = emit(results[i])
		}
		return count, err
	}
}

func (c *compiler) insert(s *plan.Insert) body {
	source, values := c.operator(s.Source, reads(s.Row...)), c.exprs(s.Row)
	return c.returning(s.Returning, func(f *frame, wrote func([]types.Value) error) error {
		writer := table.NewWriter(f.tx, s.Table, &f.Context.Env)
		row := make([]types.Value, len(values))
		return source(f, func() error {
			if err := values.into(f, row); err != nil {
				return err
			}
			if err := writer.Insert(f.Context.Cancel, row); err != nil {
				return err
			}
			return wrote(row)
		})
	})
}

// change compiles an UPDATE or, if set is nil, a DELETE.
func (c *compiler) change(target *plan.Scan, set []*plan.Expr, r plan.Returning) body {
	rows := c.scanner(target, plan.Columns{}.With(target.Columns...))
	assignments := make(evaluators, len(set))
	for i, e := range set {
		if e != nil {
			assignments[i] = c.expr(e)
		}
	}
	return c.returning(r, func(f *frame, wrote func([]types.Value) error) error {
		ch := &changer{scanner: rows, writer: table.NewWriter(f.tx, target.Table, &f.Context.Env)}
		return rows.run(f, func() error {
			old, err := ch.lock(f)
			if old.Key == nil {
				return err
			}
			row := old.Values
			if set == nil {
				err = ch.writer.Delete(f.Context.Cancel, old)
			} else {
				row, err = ch.update(f, old, assignments)
			}
			if err != nil {
				return err
			}
			return wrote(row)
		})
	})
}

// changer is one run of an UPDATE or DELETE.
type changer struct {
	*scanner
	writer *table.Writer
	// moved holds the keys to which this run has moved rows.
	moved map[string]bool
}

// lock locks the row in the frame and returns its latest version, or the zero Row
// if it should no longer be changed. As in PostgreSQL, READ COMMITTED tests a
// newer version against the WHERE clause again, and higher levels fail.
func (ch *changer) lock(f *frame) (table.Row, error) {
	key, seen := []byte(f.slots[ch.Key].Str()), []byte(f.slots[ch.Stored].Str())
	if err := ch.writer.Lock(f.Context.Cancel, key); err != nil || ch.moved[string(key)] {
		return table.Row{}, err
	}
	current := seen
	activity := f.tx.Store().Activity(ch.Table.ID)
	if activity.Changed > f.view.Seq() {
		var err error
		if current, err = f.tx.Current(key); err != nil {
			return table.Row{}, err
		}
	}
	switch {
	case bytes.Equal(current, seen):
	case f.tx.Isolation != storage.ReadCommitted:
		return table.Row{}, storage.ErrConcurrentUpdate
	case activity.Rekeyed > f.view.Seq(): // the row may live on under another key
		return table.Row{}, errStaleView
	case current == nil:
		return table.Row{}, nil
	default:
		if ok, err := ch.load(f, key, current); !ok {
			return table.Row{}, err
		}
	}
	values := layout(ch.Columns).save(f, make([]types.Value, 0, len(ch.Columns)))
	return table.Row{Key: key, Stored: current, Values: values}, nil
}

func (ch *changer) update(f *frame, old table.Row, assignments evaluators) (row []types.Value, err error) {
	row = slices.Clone(old.Values)
	for i, evaluate := range assignments {
		if evaluate != nil {
			if row[i], err = evaluate(f); err != nil {
				return nil, err
			}
		}
	}
	key, err := ch.writer.Update(f.Context.Cancel, old, row)
	if err == nil && !bytes.Equal(key, old.Key) {
		if ch.moved == nil {
			ch.moved = map[string]bool{}
		}
		ch.moved[string(key)] = true
	}
	return row, err
}
