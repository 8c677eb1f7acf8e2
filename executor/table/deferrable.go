package table

import (
	"context"
	"errors"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// The index of a deferrable or Violated unique key can hold duplicates. A transaction that adds or removes
// an entry locks the key until it ends. So a key that has no duplicate when it is written cannot gain one
// from another transaction, and only keys that had one need to be checked again.

// checkDuplicate is called after a key is written. If another row has the key too, it fails, or leaves a check for Finish.
func (w *Writer) checkDuplicate(ctx context.Context, position int, key []byte, row []types.Value) error {
	if err := w.lock(ctx, key, lock.ForNoKeyUpdate); err != nil {
		return err
	}
	if repeated, err := hasDuplicate(w.tx, key); !repeated {
		return err
	}
	if w.building || !w.table.Indexes[position].Deferrable {
		return w.duplicateError(position, row)
	}
	row = slices.Clone(row)
	size := recheckOverhead + len(key) + types.NewRecord(row).Footprint()
	return w.queueRecheck(&w.table.Indexes[position], size, func(context.Context) error {
		if repeated, err := hasDuplicate(w.tx, key); !repeated {
			return err
		}
		return w.duplicateError(position, row)
	})
}

// queueRecheck leaves a check of a deferrable index, which keeps size bytes, for Finish.
func (w *Writer) queueRecheck(index *schema.Index, size int, recheck func(context.Context) error) error {
	run := func(ctx context.Context) error {
		current, _ := w.tx.Catalog().Object(w.table.ID).(*schema.Table)
		if current == nil || !slices.Contains(current.Storage(), index.ID) { // dropped, or checked as it was rebuilt
			return nil
		}
		return recheck(ctx)
	}
	check := storage.DeferredCheck{Constraint: index.Name, Table: w.table.ID, Initially: index.InitiallyDeferred, Size: size, Run: run}
	w.uniqueRechecks = append(w.uniqueRechecks, check)
	w.reserved += size
	return w.tx.Reserve(size)
}

// recheckOverhead estimates what a recheck takes beyond its key and its row.
const recheckOverhead = 160

func hasDuplicate(tx *storage.Tx, key []byte) (bool, error) {
	view := tx.LatestView()
	defer view.Close()
	entries := 0
	err := view.Scan(storage.PrefixSpan(key), false, func(_, _ []byte) error {
		entries++
		if entries > 1 {
			return errDuplicate
		}
		return nil
	})
	if errors.Is(err, errDuplicate) {
		return true, nil
	}
	return false, err
}

// errDuplicate ends a scan at the second entry.
var errDuplicate = errors.New("repeated key")
