package table

import (
	"bytes"
	"fmt"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Verify checks that a table's rows have their keys and NOT NULL values, and that each index
// has exactly their entries. It calls progress once a row.
func Verify(view *storage.View, table *schema.Table, env *types.Env, rules Rules, progress func()) error {
	w, decoder := &Writer{table: table, env: env, rules: rules}, storage.NewWholeRowDecoder(table)
	spanOf := func(index schema.Index) storage.Span {
		return storage.IDSpan(table.Database, index.ID)
	}
	row, entries := Row{Values: make([]types.Value, len(table.Columns))}, make([]int, len(table.Indexes))
	err := view.Scan(spanOf(table.Indexes[0]), false, func(key, stored []byte) error {
		progress()
		row.Key = key
		decoder.Decode(row.Values, stored)
		return w.verify(view, row, entries)
	})
	for i := 1; err == nil && i < len(entries); i++ {
		err = view.Scan(spanOf(table.Indexes[i]), false, func(_, _ []byte) error {
			entries[i]--
			if entries[i] < 0 {
				return fmt.Errorf("index %q has an entry without a row", table.Indexes[i].Name)
			}
			return nil
		})
	}
	return err
}

// verify counts the row's entries, by index.
func (w *Writer) verify(view *storage.View, row Row, entries []int) error {
	for i, column := range w.table.Columns {
		if column.NotNull && row.Values[i].IsNull() {
			return fmt.Errorf("a row has no value for column %q", column.Name)
		}
	}
	if key, err := w.keyOf(row, row.Values); err != nil {
		return err
	} else if !bytes.Equal(key, row.Key) {
		return fmt.Errorf("a row is not stored under its key in index %q", w.table.Primary().Name)
	}
	for i := 1; i < len(entries); i++ {
		e, err := w.entryOf(i, row)
		if err != nil {
			return err
		}
		if e.key == nil {
			continue
		}
		entries[i]++
		if value, err := view.Get(e.key); err != nil {
			return err
		} else if !bytes.Equal(value, e.value) {
			return fmt.Errorf("index %q lacks the entry of a row", w.table.Indexes[i].Name)
		}
	}
	return nil
}
