package executor

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// refill gives a materialized view, whose indexes are new and empty, the rows of its query.
func (r *redefinition) refill(f *frame, view *schema.Table) (int64, error) {
	builder := table.NewBuilder(f.tx, view, &f.Context.Env, r.rules.in(f))
	count, err := r.source(f, func(row []types.Value) error {
		_, err := builder.Insert(f.Context.Cancel, row)
		return err
	})
	if err != nil {
		return 0, err
	}
	if !f.tx.Captures(view) {
		f.tx.SkipRecording(view.ID)
		return count, nil
	}
	return count, f.tx.RecordRows(view)
}

// difference is a compiled REFRESH CONCURRENTLY. It sorts the old rows and the new by their contents, and merges the two.
// Rows that have not changed are not written, so they cost subscriptions and the change log nothing.
type difference struct{ redefinition }

func (d *difference) run(f *frame, _ func([]types.Value) error) (int64, error) {
	view := d.Old
	if f.tx.Store().Activity(view.ID).Changed > f.view.Seq() { // only if the snapshot is older than the lock
		return 0, storage.ErrConcurrentUpdate
	}
	stale, fresh := spill.NewSorter(f.space()), spill.NewSorter(f.space())
	defer stale.Close()
	defer fresh.Close()
	if err := d.sortFresh(f, fresh); err != nil {
		return 0, err
	}
	if err := d.sortStale(f, stale); err != nil {
		return 0, err
	}
	// The inserts wait for the deletes, which may free their keys.
	added := spill.NewSorter(f.space())
	defer added.Close()
	w := table.NewWriter(f.tx, view, &f.Context.Env, d.rules.in(f))
	remove := func(row []types.Value) error {
		old := table.Row{Key: []byte(row[0].Str()), Stored: []byte(row[1].Str()), Values: row[2:]}
		_, err := w.Update(f.Context.Cancel, old, nil)
		return err
	}
	add := func(row []types.Value) error { return added.Add(nil, row) }
	if err := d.merge(f, stale, fresh, remove, add); err != nil {
		return 0, err
	}
	return 0, added.Each(func(row []types.Value) error {
		_, err := w.Insert(f.Context.Cancel, row)
		return err
	})
}

// appendContents appends a key that is the same only for identical rows. To it, 1.0 is not 1.00.
func appendContents(key []byte, row []types.Value) []byte {
	for _, v := range row {
		key = types.AppendStored(key, v)
	}
	return key
}

func (d *difference) sortFresh(f *frame, sorter *spill.Sorter) error {
	var key []byte
	_, err := d.source(f, func(row []types.Value) error {
		key = appendContents(key[:0], row)
		return sorter.Add(key, row)
	})
	if err != nil {
		return err
	}
	return sorter.Sort()
}

// sortStale sorts the view's present rows, each after its key and its stored form.
func (d *difference) sortStale(f *frame, sorter *spill.Sorter) error {
	var key []byte
	row := make([]types.Value, 2+len(d.values))
	err := d.rows(f, func() error {
		row[0] = f.slots[d.Rows.Key]
		row[1] = f.slots[d.Rows.Stored]
		if err := d.values.into(f, row[2:]); err != nil {
			return err
		}
		key = appendContents(key[:0], row[2:])
		return sorter.Add(key, row)
	})
	if err != nil {
		return err
	}
	return sorter.Sort()
}

// merge calls remove for each row that only stale has, and add for each that only fresh has.
func (d *difference) merge(f *frame, stale, fresh *spill.Sorter, remove, add func([]types.Value) error) error {
	var previous []byte
	for stale.Valid() || fresh.Valid() {
		if err := f.step(); err != nil {
			return err
		}
		if !fresh.Valid() || stale.Valid() && bytes.Compare(stale.Key(), fresh.Key()) < 0 {
			if err := cmp.Or(remove(stale.Row()), stale.Next()); err != nil {
				return err
			}
			continue
		}
		if fresh.HasKey(previous) && !slices.ContainsFunc(fresh.Row(), types.Value.IsNull) {
			const message = "new data for materialized view \"%s\" contains duplicate rows without any null columns"
			return sqlerr.New(sqlerr.CardinalityViolation, message, d.Old.Name.Name)
		}
		previous = append(previous[:0], fresh.Key()...)
		var err error
		if stale.HasKey(fresh.Key()) {
			err = stale.Next()
		} else {
			err = add(fresh.Row())
		}
		if err := cmp.Or(err, fresh.Next()); err != nil {
			return err
		}
	}
	return nil
}
