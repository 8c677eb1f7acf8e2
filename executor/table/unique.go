package table

import (
	"bytes"
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// entry is a row's entry in a unique index, whose method gives a row one key. The key is nil if the row is not in the index.
type entry struct {
	key, value []byte
	// unique is set if the key is the index's columns alone. Otherwise other rows may have
	// the same columns, at least for a while, and the row's primary key follows them.
	unique bool
	// guarded is the index's columns if a deferrable or Violated constraint allows them only once, or else nil.
	guarded []byte
}

// mustBeUnique reports whether an index forbids a second row with these values in its columns.
func mustBeUnique(index *schema.Index, values []types.Value) bool {
	return index.DeclaredUnique() && (index.NullsNotDistinct || !slices.ContainsFunc(values, types.Value.IsNull))
}

// uniqueKey returns a row's entry in the primary index or a unique one, without a value and with only the columns in its key.
func (w *Writer) uniqueKey(position int, row []types.Value) (entry, error) {
	values, err := w.indexValues(position, row)
	if values == nil {
		return entry{}, err
	}
	keys, err := w.methodKeys(w.newKeys[:0], position, values)
	if err != nil {
		return entry{}, err
	}
	index := &w.table.Indexes[position]
	switch {
	case !mustBeUnique(index, values):
		return entry{key: keys[0]}, nil
	case index.Unique:
		return entry{key: keys[0], unique: true}, nil
	}
	return entry{key: keys[0], guarded: keys[0]}, nil
}

// uniqueEntry returns a row's entry in a secondary unique index. The zero Row has the zero entry.
func (w *Writer) uniqueEntry(position int, row Row) (entry, error) {
	if row.Key == nil {
		return entry{}, nil
	}
	e, err := w.uniqueKey(position, row.Values)
	if e.key == nil {
		return e, err
	}
	e.value = entryValue(row)
	if !e.unique {
		e.key = append(e.key, e.value...)
	}
	return e, nil
}

// updateUniqueIndex is updateIndex with the locks and checks of a unique index.
func (w *Writer) updateUniqueIndex(ctx context.Context, position int, old, row Row) error {
	from, err := w.uniqueEntry(position, old)
	if err != nil {
		return err
	}
	to, err := w.uniqueEntry(position, row)
	if err != nil {
		return err
	}
	if bytes.Equal(from.key, to.key) && bytes.Equal(from.value, to.value) {
		return nil
	}
	index := &w.table.Indexes[position]
	if from.key != nil {
		removed, err := w.removeIfMisplaced(ctx, position, old, from.key)
		if err == nil && !removed {
			err = w.removeUniqueEntry(ctx, index, old, from)
		}
		if err != nil {
			return err
		}
	}
	if to.key == nil {
		return nil
	}
	if to.unique {
		if err := w.claim(ctx, position, to.key, row.Values); err != nil {
			return err
		}
	}
	if err := w.tx.Write(storage.Write{Key: to.key, Value: to.value}); err != nil {
		return err
	}
	oldDuplicate := index.Violated && (w.keepsDuplicates || bytes.Equal(from.guarded, to.guarded))
	if to.guarded == nil || oldDuplicate {
		return nil
	}
	return w.checkDuplicate(ctx, position, to.guarded, row.Values)
}

// removeUniqueEntry deletes a row's entry, once it holds the locks that make others wait to see whether the key is really given up.
func (w *Writer) removeUniqueEntry(ctx context.Context, index *schema.Index, row Row, e entry) error {
	if isKey(index) {
		if err := w.lock(ctx, row.Key, lock.ForUpdate); err != nil {
			return err
		}
	}
	if e.unique {
		if err := w.lock(ctx, e.key, lock.ForNoKeyUpdate); err != nil {
			return err
		}
	}
	if e.guarded != nil && index.Violated { // a foreign key may refer to it
		if err := w.lock(ctx, row.Key, lock.Exclusive); err != nil {
			return err
		}
	}
	if e.guarded != nil {
		if err := w.lock(ctx, e.guarded, lock.ForNoKeyUpdate); err != nil {
			return err
		}
	}
	return w.tx.Write(storage.Write{Key: e.key, Old: e.value})
}

// isKey reports whether ForKeyShare keeps an index's columns from changing.
func isKey(index *schema.Index) bool { return (index.Unique || index.Deferrable) && !index.Computed() }

// claim locks a unique key, and fails if another row has it.
func (w *Writer) claim(ctx context.Context, position int, key []byte, row []types.Value) error {
	if err := w.lock(ctx, key, lock.ForNoKeyUpdate); err != nil {
		return err
	}
	free, err := w.tx.IsFree(key)
	if err == nil && !free {
		return w.duplicateError(position, row)
	}
	return err
}
