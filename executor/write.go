package executor

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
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
func (c *compiler) change(rows *plan.Lock, set []*plan.Expr, r plan.Returning) body {
	target := rows.Target
	needed := reads(r.Output...).With(target.Columns...)
	assignments := make(evaluators, len(set))
	for i, e := range set {
		if e != nil {
			assignments[i], needed = c.expr(e), needed.Union(reads(e))
		}
	}
	source, joined := c.lock(rows, needed), rows.Input != plan.Node(target)
	return c.returning(r, func(f *frame, wrote func([]types.Value) error) error {
		writer := table.NewWriter(f.tx, target.Table, &f.Context.Env)
		return source(f, func() error {
			old := rowOf(f, target)
			var row []types.Value
			if set != nil {
				var err error
				if row, err = assignments.over(f, old.Values); err != nil {
					return err
				}
			}
			key, err := writer.Update(f.Context.Cancel, old, row)
			if err != nil {
				return err
			}
			if joined {
				f.noteWritten(old.Key)
			}
			if set == nil {
				return wrote(old.Values)
			} else if !bytes.Equal(key, old.Key) {
				f.noteWritten(key)
			}
			return wrote(row)
		})
	})
}

// rowOf returns the row that a scan has put in the frame.
func rowOf(f *frame, scan *plan.Scan) table.Row {
	return table.Row{
		Key: []byte(f.slots[scan.Key].Str()), Stored: []byte(f.slots[scan.Stored].Str()),
		Values: layout(scan.Columns).save(f, make([]types.Value, 0, len(scan.Columns))),
	}
}

// over returns a copy of row with the columns that have an evaluator replaced.
func (list evaluators) over(f *frame, row []types.Value) (_ []types.Value, err error) {
	row = slices.Clone(row)
	for i, evaluate := range list {
		if evaluate != nil {
			if row[i], err = evaluate(f); err != nil {
				return nil, err
			}
		}
	}
	return row, nil
}

func (f *frame) noteWritten(key []byte) {
	if f.written == nil {
		f.written = map[string]bool{}
	}
	f.written[string(key)] = true
}
