package table

import (
	"bytes"
	"fmt"

	"github.com/eddydb/eddy/executor/postings"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Verify checks that a table's rows have their keys and NOT NULL values, and that each index
// has exactly their entries. It calls progress once a row.
func Verify(view *storage.View, table *schema.Table, env *types.Env, rules Rules, progress func()) error {
	w := &Writer{table: table, indexes: openIndexes(table), env: env, rules: rules}
	decoder := storage.NewWholeRowDecoder(table)
	row := Row{Values: make([]types.Value, len(table.Columns))}
	entries := make([]int, len(table.Indexes))
	err := view.Scan(storage.RowSpan(table), false, func(key, stored []byte) error {
		progress()
		row.Key = key
		decoder.Decode(row.Values, stored)
		return w.verify(view, row, entries)
	})
	for i := 1; err == nil && i < len(entries); i++ {
		err = view.Scan(storage.IDSpan(table.Database, table.Indexes[i].ID), false, func(key, value []byte) error {
			if w.indexes[i].HasRuns() {
				entries[i] -= postings.Weight(key, value)
			} else {
				entries[i]--
			}
			return nil
		})
		if err == nil && entries[i] != 0 {
			return fmt.Errorf("index %q has an entry without a row", table.Indexes[i].Name)
		}
	}
	return err
}

// verify checks one row, and adds the number of its entries in each index to entries.
func (w *Writer) verify(view *storage.View, row Row, entries []int) error {
	for i, column := range w.table.Columns {
		if column.NotNull && row.Values[i].IsNull() {
			return fmt.Errorf("a row has no value for column %q", column.Name)
		}
	}
	key, err := w.keyOf(row, row.Values)
	if err != nil {
		return err
	}
	if !bytes.Equal(key, row.Key) {
		return fmt.Errorf("a row is not stored under its key in index %q", w.table.Primary().Name)
	}
	for i := 1; i < len(entries); i++ {
		keys, err := w.entryKeys(w.oldKeys[:], i, row)
		if err != nil {
			return err
		}
		entries[i] += len(keys)
		for _, key := range keys {
			found, err := w.hasEntry(view, i, key, entryValue(row))
			if err != nil {
				return err
			}
			if !found {
				return fmt.Errorf("index %q lacks the entry of a row", w.table.Indexes[i].Name)
			}
		}
	}
	return nil
}
