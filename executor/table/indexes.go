package table

import (
	"bytes"
	"context"
	"slices"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// indexValues returns a row's value for each column of an index, or nil if a partial index leaves the row out.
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

func openIndexes(table *schema.Table) []indexing.Index {
	indexes := make([]indexing.Index, len(table.Indexes))
	for i := range indexes {
		indexes[i] = indexing.Open(table, &table.Indexes[i])
	}
	return indexes
}

// methodKeys appends the keys that an index's method gives for the values of its columns.
func (w *Writer) methodKeys(keys [][]byte, position int, values []types.Value) ([][]byte, error) {
	index := w.indexes[position]
	return indexing.MethodOf(index.Index).AppendKeys(keys, index, values)
}

// entryValue returns the value of all of a row's entries: its primary key, without the prefix.
func entryValue(row Row) []byte { return row.Key[storage.PrefixLength:] }

// entryKeys returns the keys of a row's entries in a secondary index, sorted and distinct, in buffer if they fit.
// The zero Row has none.
func (w *Writer) entryKeys(buffer [][]byte, position int, row Row) ([][]byte, error) {
	if row.Key == nil {
		return nil, nil
	}
	values, err := w.indexValues(position, row.Values)
	if values == nil {
		return nil, err
	}
	keys, err := w.methodKeys(buffer[:0], position, values)
	if err != nil {
		return nil, err
	}
	index := &w.table.Indexes[position]
	if index.Unique && mustBeUnique(index, values) {
		return keys, nil
	}
	for i := range keys {
		keys[i] = append(keys[i], entryValue(row)...)
	}
	slices.SortFunc(keys, bytes.Compare)
	return slices.CompactFunc(keys, bytes.Equal), nil
}

// updateIndex changes a secondary index for a change of a row. Either row may be the zero Row.
// Entries that both have are not written, so that they wake no live query.
func (w *Writer) updateIndex(ctx context.Context, position int, old, row Row) error {
	if w.table.Indexes[position].DeclaredUnique() {
		return w.updateUniqueIndex(ctx, position, old, row)
	}
	oldKeys, err := w.entryKeys(w.oldKeys[:], position, old)
	if err != nil {
		return err
	}
	newKeys, err := w.entryKeys(w.newKeys[:], position, row)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(oldKeys, newKeys, bytes.Equal) {
		removed, err := w.removeIfMisplaced(ctx, position, old, oldKeys...)
		if err != nil {
			return err
		}
		if removed {
			oldKeys = nil
		}
	}
	for _, key := range oldKeys {
		if hasKey(newKeys, key) {
			continue
		}
		if err := w.removeEntry(position, key, entryValue(old)); err != nil {
			return err
		}
	}
	packs := w.packs(position, row)
	for _, key := range newKeys {
		switch value := entryValue(row); {
		case hasKey(oldKeys, key):
		case !w.indexes[position].Packs(key):
			err = w.tx.Write(storage.Write{Key: key, Value: value})
		case packs:
			err = w.packing.Add(key[:len(key)-len(value)], value)
		default:
			err = w.tx.Add(key, value)
		}
		if err != nil {
			return err
		}
	}
	if row.Key != nil && w.table.Indexes[position].Excludes() {
		return w.checkExclusion(ctx, position, old, row)
	}
	return nil
}

func hasKey(sorted [][]byte, key []byte) bool {
	_, found := slices.BinarySearchFunc(sorted, key, bytes.Compare)
	return found
}
