package table

import (
	"bytes"
	"context"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// entry is a row's key and value in an index. The key is nil if it is not in it.
type entry struct {
	key, value []byte
	// unique is false if other rows may have the same columns, so that its own key must follow.
	unique bool
	// guarded is the start of key that a deferrable or Violated constraint allows only once, or nil.
	guarded []byte
}

// indexValues returns a row's value for each column of an index, or nil if it is not in it.
func (w *Writer) indexValues(position int, row []types.Value) ([]types.Value, error) {
	index := &w.table.Indexes[position]
	if index.Computed() {
		return w.rules.IndexValues(position, row)
	}
	values := w.scratch[:0]
	for _, column := range index.Columns {
		values = append(values, row[w.table.Ordinal(column.ID)])
	}
	return values, nil
}

// indexKey returns the prefix and columns of a row's key in an index.
func (w *Writer) indexKey(position int, row []types.Value) (entry, error) {
	values, err := w.indexValues(position, row)
	if values == nil {
		return entry{}, err
	}
	index := &w.table.Indexes[position]
	e := entry{key: storage.AppendPrefix(make([]byte, 0, 32), w.table.Database, index.ID), unique: index.DeclaredUnique()}
	for i, v := range values {
		e.key, e.unique = storage.AppendKeyColumn(e.key, index.Columns[i], v), e.unique && (!v.IsNull() || index.NullsNotDistinct)
	}
	if e.unique && !index.Unique {
		e.unique = false
		e.guarded = e.key
	}
	return e, nil
}

func (w *Writer) entryOf(index int, row Row) (entry, error) {
	if row.Key == nil {
		return entry{}, nil
	}
	e, err := w.indexKey(index, row.Values)
	if e.key == nil {
		return e, err
	}
	e.value = row.Key[storage.PrefixLength:]
	if !e.unique {
		e.key = append(e.key, e.value...)
	}
	return e, nil
}

// moveEntry changes a secondary index for a change of row; either row may be absent.
func (w *Writer) moveEntry(ctx context.Context, index int, old, row Row) error {
	from, err := w.entryOf(index, old)
	if err != nil {
		return err
	}
	to, err := w.entryOf(index, row)
	if err != nil || bytes.Equal(from.key, to.key) && bytes.Equal(from.value, to.value) {
		return err
	}
	if from.key != nil && isKey(&w.table.Indexes[index]) {
		if err := w.lock(ctx, old.Key, lock.ForUpdate); err != nil {
			return err
		}
	}
	if from.unique { // whoever wants the key must wait to see if it is really given up
		if err := w.lock(ctx, from.key, lock.ForNoKeyUpdate); err != nil {
			return err
		}
	}
	if from.guarded != nil && w.table.Indexes[index].Violated { // which a foreign key may refer to
		if err := w.lock(ctx, old.Key, lock.Exclusive); err != nil {
			return err
		}
	}
	if from.guarded != nil {
		if err := w.lock(ctx, from.guarded, lock.ForNoKeyUpdate); err != nil {
			return err
		}
	}
	if from.key != nil {
		if err := w.tx.Write(storage.Write{Key: from.key, Old: from.value}); err != nil || to.key == nil {
			return err
		}
	}
	if to.unique {
		if err := w.claim(ctx, index, to.key, row.Values); err != nil {
			return err
		}
	}
	if err := w.tx.Write(storage.Write{Key: to.key, Value: to.value}); err != nil || to.guarded == nil {
		return err
	}
	if w.table.Indexes[index].Violated && (w.keepsDuplicates || bytes.Equal(from.guarded, to.guarded)) { // no new duplicate
		return nil
	}
	return w.checkDuplicate(ctx, index, to.guarded, row.Values)
}

// isKey reports whether ForKeyShare keeps an index's columns from changing.
func isKey(index *schema.Index) bool { return (index.Unique || index.Deferrable) && !index.Computed() }

func (w *Writer) claim(ctx context.Context, index int, key []byte, row []types.Value) error {
	if err := w.lock(ctx, key, lock.ForNoKeyUpdate); err != nil {
		return err
	}
	free, err := w.tx.IsFree(key)
	if err == nil && !free {
		return w.duplicateError(index, row)
	}
	return err
}
