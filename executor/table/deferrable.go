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

// The index of a deferrable or Violated unique key can hold duplicates. Whoever adds or removes
// an entry locks the key's columns until it ends, so a key that is alone when it is written
// stays so, and only the others are looked at again.

// noteIfRepeated follows the writing of a key. If another row has it too, it fails or leaves a check for Finish.
func (w *Writer) noteIfRepeated(ctx context.Context, position int, key []byte, row []types.Value) error {
	if err := w.lock(ctx, key, lock.ForNoKeyUpdate); err != nil {
		return err
	}
	if repeated, err := isRepeated(w.tx, key); !repeated {
		return err
	}
	if w.building || !w.table.Indexes[position].Deferrable {
		return w.duplicateError(position, row)
	}
	index, row := &w.table.Indexes[position], slices.Clone(row)
	run := func(context.Context) error {
		current, _ := w.tx.Catalog().Object(w.table.ID).(*schema.Table)
		if current == nil || !slices.Contains(current.Storage(), index.ID) { // dropped, or checked as it was rebuilt
			return nil
		}
		if repeated, err := isRepeated(w.tx, key); !repeated {
			return err
		}
		return w.duplicateError(position, row)
	}
	w.repeats = append(w.repeats, storage.DeferredCheck{Constraint: index.Name, Table: w.table.ID, Initially: index.InitiallyDeferred, Run: run})
	return nil
}

func isRepeated(tx *storage.Tx, key []byte) (bool, error) {
	view, entries := tx.LatestView(), 0
	defer view.Close()
	err := view.Scan(storage.PrefixSpan(key), false, func(_, _ []byte) error {
		entries++
		if entries > 1 {
			return errRepeated
		}
		return nil
	})
	if errors.Is(err, errRepeated) {
		return true, nil
	}
	return false, err
}

// errRepeated ends a scan at the second entry.
var errRepeated = errors.New("repeated key")
