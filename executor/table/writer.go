package table

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// Row is a row that is in a table.
type Row struct {
	// Table, if set, is the one that holds the row. Values may have the columns of a table above it.
	Table       *schema.Table
	Key, Stored []byte
	Values      []types.Value
}

// Rules evaluates the expressions in a table's definition.
type Rules interface {
	// Generate computes a row's generated columns, in place.
	Generate(row []types.Value) error
	// Broken returns the name of a CHECK constraint that a row violates, or "".
	Broken(row []types.Value) (string, error)
	// IndexValues returns a row's key in an index that has expressions or a condition,
	// or nil if the row is not in it.
	IndexValues(index int, row []types.Value) ([]types.Value, error)
	// Route returns the partition of a partitioned table to which a row belongs, or nil, and the row's partition key.
	Route(row []types.Value) (*schema.Table, []types.Value, error)
	// FitsPartition reports whether a row is within the table's bound, and those of the tables above it.
	FitsPartition(row []types.Value) (bool, error)
	// Default evaluates a column's default.
	Default(column int) (types.Value, error)
	// Fit returns a value as it would be assigned to a column.
	Fit(column int, v types.Value) (types.Value, error)
	// Keep returns a way to get rules whose IndexValues work after the statement has ended.
	Keep() func(context.Context) Rules
}

// Writer changes one table in one transaction, which holds a lock on the table.
// It keeps none of the slices of values that it is given, but fills in their
// generated columns.
type Writer struct {
	tx    *storage.Tx
	table *schema.Table
	// indexes has each of the table's, opened.
	indexes  []indexing.Index
	env      *types.Env
	rules    Rules // nil for a table without expressions
	recorder storage.Recorder
	// exclusive is set if no other transaction can write, so keys need no locks.
	exclusive bool
	// building is set if DDL is rewriting or checking rows that already exist.
	building bool
	// packing is nil outside Pack.
	packing *packing
	// keepsDuplicates is set if such rows may repeat a key of a Violated index.
	keepsDuplicates bool

	outgoing []outgoing
	incoming []incoming
	// reserved is the memory that the transaction counts for the keys in outgoing and incoming, and for uniqueRechecks.
	reserved int
	// uniqueRechecks holds the keys that had a duplicate or a conflict when they were written, and must be checked again.
	uniqueRechecks []storage.DeferredCheck
	// decoder is made when a trigger or an exclusion constraint first needs a row.
	decoder *storage.RowDecoder
	// exclusions, by the positions of their indexes, and later, which is the result of keep, are made when first needed too.
	exclusions []*indexing.Exclusion
	later      func(context.Context) *Writer

	// These save an allocation for each row and index.
	scratch          [4]types.Value
	oldKeys, newKeys [1][]byte
}

// NewWriter returns a Writer that prints values in errors with env. It ignores
// foreign keys and triggers; for those, begin an Operation of a Statement.
func NewWriter(tx *storage.Tx, table *schema.Table, env *types.Env, rules Rules) *Writer {
	return &Writer{
		tx: tx, table: table, indexes: openIndexes(table), env: env, rules: rules, exclusive: tx.OwnsTable(table.ID),
		recorder: tx.Recorder(tx.Catalog(), table),
	}
}

// NewBuilder returns a Writer for fitting existing rows to a new definition.
func NewBuilder(tx *storage.Tx, table *schema.Table, env *types.Env, rules Rules) *Writer {
	return &Writer{tx: tx, table: table, indexes: openIndexes(table), env: env, rules: rules, exclusive: true, building: true}
}

func (w *Writer) lock(ctx context.Context, key []byte, mode lock.Mode) error {
	if w.exclusive {
		return nil
	}
	return w.tx.LockRow(ctx, key, mode)
}

// Insert adds a row, and returns its key.
func (w *Writer) Insert(ctx context.Context, values []types.Value) ([]byte, error) {
	return w.Update(ctx, Row{}, values)
}

// Update replaces a row that is locked at least ForNoKeyUpdate, and returns the key
// that it now has. Nil values delete it.
func (w *Writer) Update(ctx context.Context, old Row, values []types.Value) ([]byte, error) {
	if values != nil {
		if err := w.generate(values); err != nil {
			return nil, err
		}
		if err := w.validate(values); err != nil {
			return nil, err
		}
	}
	row, err := w.write(ctx, old, values)
	return row.Key, err
}

// generate computes a row's generated columns.
func (w *Writer) generate(values []types.Value) error {
	if w.rules == nil {
		return nil
	}
	return w.rules.Generate(values)
}

// validate tests the constraints that need no other row.
func (w *Writer) validate(values []types.Value) error {
	if err := w.Check(values); err != nil {
		return err
	}
	return w.checkPartition(values)
}

// checkPartition refuses a row that does not belong in a partition.
func (w *Writer) checkPartition(values []types.Value) error {
	if !w.table.IsPartition() || w.building {
		return nil
	}
	if fits, err := w.rules.FitsPartition(values); fits || err != nil {
		return err
	}
	return w.partitionError(values)
}

func (w *Writer) write(ctx context.Context, old Row, values []types.Value) (row Row, err error) {
	row.Values = values
	if values != nil {
		row.Key, err = w.keyOf(old, values)
		if err != nil {
			return row, err
		}
		row.Stored = storage.EncodeRow(w.table, w.tx.Store().Seq(), values)
	}
	if err := w.writeRow(ctx, old, row); err != nil {
		return row, err
	}
	for i := 1; i < len(w.table.Indexes); i++ {
		if err := w.updateIndex(ctx, i, old, row); err != nil {
			return row, err
		}
	}
	return row, w.record(old, row)
}

// record passes a change to the change log, unless DDL or the server itself made it.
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
	return w.recorder.Record(op, old.Stored, row.Stored)
}

// AddEntry enters an existing row in the index at a position.
func (w *Writer) AddEntry(ctx context.Context, position int, row Row) error {
	return w.updateIndex(ctx, position, Row{}, row)
}

// Check enforces the table's NOT NULL and CHECK constraints.
func (w *Writer) Check(values []types.Value) error {
	for i := range values {
		if values[i].IsNull() && w.table.Columns[i].NotNull {
			return w.nullError(i, values)
		}
	}
	if w.rules == nil {
		return nil
	}
	broken, err := w.rules.Broken(values)
	if broken != "" {
		return w.checkError(broken, values)
	}
	return err
}

// keyOf returns a row's primary key. In a table without one, a row keeps its hidden number and a new row takes the next.
func (w *Writer) keyOf(old Row, values []types.Value) ([]byte, error) {
	primary := w.table.Primary()
	if len(primary.Columns) == 0 && old.Key != nil {
		return old.Key, nil
	}
	e, err := w.uniqueKey(0, values)
	if len(primary.Columns) > 0 {
		return e.key, err
	}
	number, ok, err := w.tx.Store().CounterOf(w.table.Header, w.table.ID).Next(math.MaxInt64)
	if err == nil && !ok {
		err = fmt.Errorf("row numbers of table %s are used up", w.table.Name.Name)
	}
	return types.Int8.Order.AppendKey(e.key, types.NewInt(number)), err
}

func (w *Writer) writeRow(ctx context.Context, old, row Row) error {
	if !bytes.Equal(old.Key, row.Key) {
		if old.Key != nil {
			if err := w.lock(ctx, old.Key, lock.ForUpdate); err != nil {
				return err
			}
			if err := w.tx.NoteMove(old.Key, row.Key); err != nil {
				return err
			}
			if err := w.tx.Write(storage.Write{Table: w.table.ID, Key: old.Key, Old: old.Stored}); err != nil || row.Key == nil {
				return err
			}
			w.tx.NoteRekeyed(w.table.ID)
		}
		if w.table.Primary().Unique {
			if err := w.claim(ctx, 0, row.Key, row.Values); err != nil {
				return err
			}
		}
		old = Row{}
	}
	return w.tx.Write(storage.Write{Table: w.table.ID, Key: row.Key, Old: old.Stored, Value: row.Stored})
}
