// Package table is the one path by which rows are written. It keeps a table's
// indexes and constraints, takes the locks that make them hold under concurrency,
// and records each change for the log.
package table

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Row is a row that is in a table.
type Row struct {
	Key, Stored []byte
	Values      []types.Value
}

// Writer changes one table in one transaction, which holds a lock on the table.
// It keeps none of the slices of values that it is given.
type Writer struct {
	tx    *storage.Tx
	table *schema.Table
	env   *types.Env
	// alone is set if no other transaction can write, so keys need no locks.
	alone bool
	// building is set if the rows were in the table before its definition was.
	building bool
}

// NewWriter returns a Writer that prints values in errors with env.
func NewWriter(tx *storage.Tx, table *schema.Table, env *types.Env) *Writer {
	return &Writer{tx: tx, table: table, env: env, alone: tx.OwnsTable(table.ID)}
}

// NewBuilder returns a Writer for fitting existing rows to a new definition.
func NewBuilder(tx *storage.Tx, table *schema.Table, env *types.Env) *Writer {
	return &Writer{tx: tx, table: table, env: env, alone: true, building: true}
}

func (w *Writer) lock(ctx context.Context, key []byte) error {
	if w.alone {
		return nil
	}
	return w.tx.Lock(ctx, key)
}

// Insert adds a row.
func (w *Writer) Insert(ctx context.Context, values []types.Value) error {
	_, err := w.Update(ctx, Row{}, values)
	return err
}

// Update replaces a row whose key is locked, and returns the key that it now has.
// Nil values delete it.
func (w *Writer) Update(ctx context.Context, old Row, values []types.Value) ([]byte, error) {
	row := Row{Values: values}
	if values != nil {
		if err := w.CheckNotNull(values); err != nil {
			return nil, err
		}
		var err error
		if row.Key, err = w.keyOf(old, values); err != nil {
			return nil, err
		}
		row.Stored = storage.EncodeRow(w.table, w.tx.Store().Seq(), values)
	}
	if err := w.writeRow(ctx, old, row); err != nil {
		return nil, err
	}
	for i := 1; i < len(w.table.Indexes); i++ {
		if err := w.moveEntry(ctx, &w.table.Indexes[i], old, row); err != nil {
			return nil, err
		}
	}
	return row.Key, w.record(old, row)
}

// record offers a change to the log, unless it is the work of DDL or of the server.
func (w *Writer) record(old, row Row) error {
	op := storage.Update
	switch {
	case w.building || w.table.Database == schema.Shared:
		return nil
	case old.Key == nil:
		op = storage.Insert
	case row.Key == nil:
		op = storage.Delete
	}
	return w.tx.Record(w.table, op, old.Stored, row.Stored)
}

// AddEntry enters an existing row in a new index.
func (w *Writer) AddEntry(ctx context.Context, index *schema.Index, row Row) error {
	return w.moveEntry(ctx, index, Row{}, row)
}

// CheckNotNull enforces the table's NOT NULL constraints.
func (w *Writer) CheckNotNull(values []types.Value) error {
	for i := range values {
		if values[i].IsNull() && w.table.Columns[i].NotNull {
			return w.nullError(i, values)
		}
	}
	return nil
}

func (w *Writer) keyOf(old Row, values []types.Value) ([]byte, error) {
	primary := w.table.Primary()
	if len(primary.Columns) == 0 && old.Key != nil {
		return old.Key, nil
	}
	key, _ := storage.IndexKey(w.table, primary, values)
	if len(primary.Columns) > 0 {
		return key, nil
	}
	number, ok, err := w.tx.Store().Counter(w.table.Database, w.table.ID).Next(math.MaxInt64)
	if err == nil && !ok {
		err = fmt.Errorf("row numbers of table %s are used up", w.table.Name.Name)
	}
	return types.AppendKey(key, types.NewInt(number)), err
}

func (w *Writer) writeRow(ctx context.Context, old, row Row) error {
	if !bytes.Equal(old.Key, row.Key) {
		if old.Key != nil {
			if err := w.tx.Write(storage.Write{Table: w.table.ID, Key: old.Key, Old: old.Stored}); err != nil || row.Key == nil {
				return err
			}
			w.tx.NoteRekeyed(w.table.ID)
		}
		if primary := w.table.Primary(); primary.Unique {
			if err := w.claim(ctx, primary, row.Key, row.Values); err != nil {
				return err
			}
		}
		old = Row{}
	}
	return w.tx.Write(storage.Write{Table: w.table.ID, Key: row.Key, Old: old.Stored, Value: row.Stored})
}

// entry is a row's key and value in a secondary index.
type entry struct {
	key, value []byte
	unique     bool
}

func (w *Writer) entryOf(index *schema.Index, row Row) (e entry) {
	if row.Key == nil {
		return e
	}
	e.value = row.Key[storage.PrefixLength:]
	if e.key, e.unique = storage.IndexKey(w.table, index, row.Values); !e.unique {
		e.key = append(e.key, e.value...)
	}
	return e
}

// moveEntry changes an index for a change of row; either row may be absent.
func (w *Writer) moveEntry(ctx context.Context, index *schema.Index, old, row Row) error {
	from, to := w.entryOf(index, old), w.entryOf(index, row)
	if bytes.Equal(from.key, to.key) && bytes.Equal(from.value, to.value) {
		return nil
	}
	if from.unique { // whoever wants the key must wait to see if it is really given up
		if err := w.lock(ctx, from.key); err != nil {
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
	return w.tx.Write(storage.Write{Key: to.key, Value: to.value})
}

func (w *Writer) claim(ctx context.Context, index *schema.Index, key []byte, values []types.Value) error {
	if err := w.lock(ctx, key); err != nil {
		return err
	}
	free, err := w.tx.IsFree(key)
	if err == nil && !free {
		return w.duplicateError(index, values)
	}
	return err
}
