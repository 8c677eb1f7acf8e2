package table

import (
	"context"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// upsert inserts a row and returns it, unless it conflicts with a row in one of the arbiters, which are positions
// of unique indexes or exclusion constraints. It then returns the Key and the Stored form of that other row, locked if toUpdate is set.
func (w *Writer) upsert(ctx context.Context, values []types.Value, arbiters []int, toUpdate bool) (row Row, inserted bool, err error) {
	for {
		mark := w.tx.LockMark()
		row.Key, err = w.conflict(ctx, values, arbiters)
		if err != nil {
			return Row{}, false, err
		}
		if row.Key == nil {
			row, err = w.write(ctx, Row{}, values)
			return row, true, err
		}
		if !toUpdate {
			w.tx.UnlockTo(mark)
			break
		}
		if w.exclusive || w.tx.TryLockRow(row.Key, lock.ForNoKeyUpdate) {
			break
		}
		w.tx.UnlockTo(mark) // the row's writer may want its entry
		if err := w.tx.LockRow(ctx, row.Key, lock.ForNoKeyUpdate); err != nil {
			return Row{}, false, err
		}
	}
	row.Stored, err = w.tx.Current(row.Key)
	if err == nil {
		err = w.tx.CheckUnchanged(row.Key, row.Stored)
	}
	return row, false, err
}

// conflict locks a row's entry in each arbiter, and returns the key of the first other row that has one of them, or nil.
func (w *Writer) conflict(ctx context.Context, values []types.Value, arbiters []int) ([]byte, error) {
	for _, position := range arbiters {
		if w.table.Indexes[position].Excludes() {
			if holder, err := w.excluder(ctx, position, values); holder != nil || err != nil {
				return holder, err
			}
			continue
		}
		e, err := w.uniqueKey(position, values)
		if err != nil {
			return nil, err
		}
		if !e.unique && e.guarded == nil {
			continue
		}
		if err := w.lock(ctx, e.key, lock.ForNoKeyUpdate); err != nil {
			return nil, err
		}
		holder, err := rowKeyAt(w.tx, w.table, &w.table.Indexes[position], e.key)
		if holder != nil || err != nil {
			return holder, err
		}
	}
	return nil, nil
}
