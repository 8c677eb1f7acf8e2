package table

import (
	"bytes"
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// A row's entries are found by computing their keys again. A stored function may by then give other keys: it depends on
// a setting, or its text calls a function that has been replaced. Deleting those would leave the row's entries
// behind, and could take another row's out of a unique index.

// removeIfMisplaced reports whether a row's entries are not at the keys that it now gives.
// If so, it has searched the whole index for them and deleted them.
func (w *Writer) removeIfMisplaced(ctx context.Context, position int, row Row, keys ...[]byte) (bool, error) {
	index := &w.table.Indexes[position]
	if !w.mayMisplace(position) {
		return false, nil
	}
	for _, key := range keys {
		value, err := w.tx.Current(key)
		if err != nil {
			return false, err
		}
		if !bytes.Equal(value, entryValue(row)) {
			return true, w.removeEntriesOf(ctx, index, row)
		}
	}
	return false, nil
}

func (w *Writer) removeEntriesOf(ctx context.Context, index *schema.Index, row Row) error {
	keys, err := w.searchEntries(ctx, index, row)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if index.Unique {
			if err := w.lock(ctx, key, lock.ForNoKeyUpdate); err != nil {
				return err
			}
		}
		if err := w.tx.Write(storage.Write{Key: key, Old: entryValue(row)}); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) searchEntries(ctx context.Context, index *schema.Index, row Row) (keys [][]byte, err error) {
	view := w.tx.LatestView()
	defer view.Close()
	err = view.Scan(storage.IDSpan(w.table.Database, index.ID), false, func(key, value []byte) error {
		if bytes.Equal(value, entryValue(row)) {
			keys = append(keys, slices.Clone(key))
		}
		return context.Cause(ctx)
	})
	return keys, err
}

// mayMisplace reports whether an index could come to give a row other keys.
func (w *Writer) mayMisplace(position int) bool {
	index := &w.table.Indexes[position]
	return index.Computed() && slices.ContainsFunc(index.Uses(), w.mayChange)
}

// mayChange reports whether something that an index uses could come to mean something else. An extension cannot.
func (w *Writer) mayChange(id schema.ID) bool {
	_, isExtension := w.tx.Catalog().Object(id).(*schema.Extension)
	return id != 0 && !isExtension
}
