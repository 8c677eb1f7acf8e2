package table

import (
	"context"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// Upsert inserts a row and returns its Key, unless one of the arbiters, which are positions
// of unique indexes, has its key. It then returns the Key and the Stored form of the row
// that has, locked if it is to be updated.
func (w *Writer) Upsert(ctx context.Context, values []types.Value, arbiters []int, toUpdate bool) (row Row, inserted bool, err error) {
	if err := w.complete(values); err != nil {
		return Row{}, false, err
	}
	for {
		mark := w.tx.LockMark()
		row.Key, err = w.conflict(ctx, values, arbiters)
		if err != nil {
			return Row{}, false, err
		}
		if row.Key == nil {
			row.Key, err = w.write(ctx, Row{}, values)
			return row, true, err
		}
		if !toUpdate {
			w.tx.UnlockTo(mark)
			break
		}
		if w.alone || w.tx.TryLockRow(row.Key, lock.ForNoKeyUpdate) {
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

// conflict locks a row's entry in each arbiter, until it finds one that another row has.
func (w *Writer) conflict(ctx context.Context, values []types.Value, arbiters []int) (holder []byte, err error) {
	for i := 0; holder == nil && err == nil && i < len(arbiters); i++ {
		var e entry
		e, err = w.indexKey(arbiters[i], values)
		if !e.unique && e.guarded == nil {
			continue
		}
		if err = w.lock(ctx, e.key, lock.ForNoKeyUpdate); err == nil {
			holder, err = rowKeyAt(w.tx, w.table, &w.table.Indexes[arbiters[i]], e.key)
		}
	}
	return holder, err
}
