package executor

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// write runs a statement that calls wrote with each row it writes or deletes.
type write func(f *frame, wrote func(row []types.Value) error) error

// buffered holds back a statement's result until it has done all its writing and
// locking. So it can start again, and a client that stops reading cannot leave it half done.
func buffered(run body) body {
	return func(f *frame, emit func([]types.Value) error) (int64, error) {
		if f.Suspendable && f.onlyLocks() {
			return lockingLazily(run, f, emit)
		}
		results := spill.NewRows(f.space())
		defer results.Close()
		count, err := run(f, results.Append)
		if err == nil {
			err = f.finishWrites()
		}
		for i := 0; err == nil && i < results.Len(); i++ {
			err = emit(results.At(i))
		}
		return count, err
	}
}

// onlyLocks reports whether a statement that locks rows writes none.
func (f *frame) onlyLocks() bool { return len(f.rules)+len(f.triggers) == 0 }

// returning counts a write's rows and yields its RETURNING list.
func (c *compiler) returning(r plan.Returning, run write) body {
	output := c.exprs(r.Output)
	checks := c.viewChecks(r.Checks)
	return func(f *frame, emit func([]types.Value) error) (count int64, err error) {
		result := make([]types.Value, len(output))
		err = run(f, func(row []types.Value) error {
			count++
			if r.Output == nil && r.Checks == nil {
				return nil
			}
			layout(r.Columns).restore(f, row)
			if r.TableOID != 0 {
				f.slots[r.TableOID] = types.NewInt(int64(f.writes.LastWritten.ID))
			}
			if err := checks(f, row); err != nil || r.Output == nil {
				return err
			}
			if err := output.into(f, result); err != nil {
				return err
			}
			return emit(result)
		})
		return count, err
	}
}

// viewChecks tests the row in the frame against the views that it was written through.
func (c *compiler) viewChecks(checks []plan.ViewCheck) func(*frame, []types.Value) error {
	conditions := make([]evaluators, len(checks))
	for i, check := range checks {
		conditions[i] = c.exprs(check.Conditions)
	}
	return func(f *frame, row []types.Value) error {
		for i, check := range checks {
			ok, err := conditions[i].hold(f)
			if err != nil {
				return err
			}
			if !ok {
				return f.statement().Writer(check.Table).ViewError(check.View, row)
			}
		}
		return nil
	}
}

func (c *compiler) insert(s *plan.Insert) body {
	source := c.operator(s.Source, reads(s.Row...))
	values := c.exprs(s.Row)
	each := func(f *frame, insert inserter, wrote func([]types.Value) error) error {
		row := make([]types.Value, len(values))
		return source(f, func() error {
			if err := values.into(f, row); err != nil {
				return err
			}
			written, err := insert(row)
			if written == nil || err != nil {
				return err
			}
			return wrote(written)
		})
	}
	newRow := c.policyChecks(s.NewRow)
	var upsert *upserter
	if s.OnConflict != nil {
		upsert = c.upserter(s.Table, s.OnConflict)
	}
	return c.returning(s.Returning, func(f *frame, wrote func([]types.Value) error) error {
		return f.operate(newRow.over(f, table.Write{Relation: s.Table, Event: schema.OnInsert}), func(op table.Operation) error {
			if upsert != nil {
				return upsert.run(f, op, func(insert inserter) error { return each(f, insert, wrote) })
			}
			return each(f, func(row []types.Value) ([]types.Value, error) { return f.insert(op, row) }, wrote)
		})
	})
}

// inserter adds a row, and returns it as it was written, or nil if it was not.
type inserter func(row []types.Value) ([]types.Value, error)

func (f *frame) insert(op table.Operation, row []types.Value) ([]types.Value, error) {
	key, err := op.Insert(row)
	if key == nil || err != nil {
		return nil, err
	}
	if f.severalWrites {
		err = f.noteWritten(key)
	}
	return row, err
}

func sparseReads(exprs []*plan.Expr) plan.Columns {
	return reads(slices.DeleteFunc(slices.Clone(exprs), func(e *plan.Expr) bool { return e == nil })...)
}

// changeOf describes an update by a SET list or, if that is nil, a deletion.
func changeOf(t *schema.Table, set []*plan.Expr) table.Write {
	if set == nil {
		return table.Write{Relation: t, Event: schema.OnDelete}
	}
	return table.Write{Relation: t, Event: schema.OnUpdate, Columns: assignedColumns(t.Columns, set)}
}

// change compiles an UPDATE or, if set is nil, a DELETE.
func (c *compiler) change(rows *plan.Lock, set []*plan.Expr, checks *plan.PolicyChecks, r plan.Returning) body {
	newRow := c.policyChecks(checks)
	target := rows.Target
	assignments := c.sparse(set)
	needed := reads(r.Output...).Union(sparseReads(set)).With(rowSlots(target)...)
	source := c.lock(rows, needed)
	columns := layoutOf(rows, needed)
	write := changeOf(target.Table, set)
	write.ReachesChildren = target.Expands()
	isJoin := rows.Input != plan.Node(target)
	isOneRow := !isJoin && target.Access.Point() && !slices.ContainsFunc(target.Access.Fixed, plan.KeyValues.Several)
	return c.returning(r, func(f *frame, wrote func([]types.Value) error) error {
		return f.operate(newRow.over(f, write), func(op table.Operation) error {
			changeRow := func() error {
				row, err := f.update(op, rowOf(f, target), assignments, isJoin)
				if row == nil || err != nil {
					return err
				}
				return wrote(row)
			}
			if !op.HasBeforeRow() || isOneRow {
				return source(f, changeRow)
			}
			return lockingFirst(f, source, columns, func() error {
				if fresh, err := f.isUntouched([]byte(f.slots[target.Key].Str()), set == nil); !fresh {
					return err
				}
				return changeRow()
			})
		})
	})
}

// isUntouched reports whether the statement has yet to write a row. It fails if a routine has done so since the statement began.
func (f *frame) isUntouched(key []byte, toDelete bool) (bool, error) {
	if written, err := f.wasWritten(key); written || err != nil {
		return false, err
	}
	if modified, err := f.tx.WroteSince(f.view, key); modified || err != nil {
		return false, cmp.Or(err, table.ErrModified(toDelete))
	}
	return true, nil
}

// update applies set to a locked row and returns the result or, if set is nil, deletes and returns it. It returns nil if a
// trigger skips the row. The statement may come across a row again if it has moved, or by mayRecur.
func (f *frame) update(op table.Operation, old table.Row, set evaluators, mayRecur bool) (row []types.Value, err error) {
	writes := f.tx.WriteCount()
	if set != nil {
		row, err = set.over(f, old.Values)
	}
	if err == nil && f.tx.WriteCount() != writes {
		err = table.CheckUnmodified(f.tx, old, false)
	}
	if err != nil {
		return nil, err
	}
	key, written, err := op.Update(old, row)
	if !written || err != nil {
		return nil, err
	}
	if mayRecur || f.severalWrites {
		err = f.noteWritten(old.Key)
	}
	if set == nil {
		return old.Values, err
	}
	if err == nil && !bytes.Equal(key, old.Key) {
		err = f.noteWritten(key)
	}
	return row, err
}

// rowSlots returns all that a scan sets of a row that is to be locked or changed.
func rowSlots(scan *plan.Scan) layout {
	slots := append(slices.Clip(scan.Columns), scan.Key, scan.Stored)
	if scan.TableOID != 0 {
		slots = append(slots, scan.TableOID)
	}
	return slots
}

// tableOf returns the table that holds the row which a scan has put in the frame.
func tableOf(f *frame, scan *plan.Scan) *schema.Table {
	if scan.TableOID == 0 {
		return scan.Table
	}
	return f.view.Catalog.Object(schema.ID(f.slots[scan.TableOID].Int())).(*schema.Table)
}

// rowOf returns the row that a scan has put in the frame.
func rowOf(f *frame, scan *plan.Scan) table.Row {
	return table.Row{
		Table: tableOf(f, scan), Key: []byte(f.slots[scan.Key].Str()), Stored: []byte(f.slots[scan.Stored].Str()),
		Values: layout(scan.Columns).save(f, make([]types.Value, 0, len(scan.Columns))),
	}
}

// over returns a copy of row with the columns that have an evaluator replaced.
func (list evaluators) over(f *frame, row []types.Value) (_ []types.Value, err error) {
	row = slices.Clone(row)
	for i, evaluate := range list {
		if evaluate != nil {
			row[i], err = evaluate(f)
			if err != nil {
				return nil, err
			}
		}
	}
	return row, nil
}

func (f *frame) noteWritten(key []byte) error {
	if f.written == nil {
		f.written = new(spill.NewMap(f.space()))
	}
	_, err := f.written.Insert(key)
	return err
}

// wasWritten reports whether noteWritten has had a key.
func (f *frame) wasWritten(key []byte) (bool, error) {
	if f.written == nil {
		return false, nil
	}
	return f.written.Has(key)
}

// refuseRewrite fails with twice if the statement has already written a row.
func (f *frame) refuseRewrite(key []byte, twice func() error) error {
	written, err := f.wasWritten(key)
	if written {
		return twice()
	}
	return err
}
