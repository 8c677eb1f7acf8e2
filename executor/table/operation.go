package table

import (
	"bytes"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Write describes one kind of write to one table or view.
type Write struct {
	Relation schema.Object
	Event    schema.Events
	// Columns are those that an update assigns to.
	Columns []schema.ColumnID
	// Role, if not 0, is the one as which BEFORE triggers run. It is set for the action of a foreign key.
	Role schema.ID
	// ReachesChildren is set if the rows may be in tables that inherit from Relation. They are always in its partitions.
	ReachesChildren bool
	// IsUpsert is set for the update of an ON CONFLICT, which cannot move a row to another partition.
	IsUpsert bool
	// Check, if not nil, tests each new row after its triggers and before its constraints.
	Check func(row []types.Value) error
}

// Operation is a Write in progress, with its foreign keys and its triggers. Its methods may change the values that they are given.
type Operation struct {
	statement *Statement
	// writer is nil for a view, and firing if no trigger applies.
	writer *Writer
	firing *firing
	// hierarchy is set if the rows are in other tables.
	hierarchy *hierarchy
	// movesRows is set if its deletions are the first halves of moves, whose foreign keys the hierarchy sees to.
	movesRows bool
	// check is Write.Check, for a row as the writer's table has it.
	check func(row []types.Value) error
}

// Begin starts an operation, and fires its BEFORE STATEMENT triggers. End must follow its last row.
func (s *Statement) Begin(write Write) (Operation, error) {
	op := Operation{statement: s, firing: s.newFiring(write), check: write.Check}
	if table, ok := write.Relation.(*schema.Table); ok {
		op.writer = s.Writer(table)
		if write.ReachesChildren || table.IsPartitioned() {
			op.hierarchy = &hierarchy{statement: s, write: write, root: table, firing: op.firing, members: map[*schema.Table]*member{}}
		}
	}
	if op.firing == nil {
		return op, nil
	}
	op.firing.writer = op.writer
	return op, op.firing.begin()
}

// End queues the AFTER STATEMENT triggers.
func (op Operation) End() error {
	if op.firing == nil {
		return nil
	}
	return op.firing.end()
}

// HasBeforeRow reports whether a trigger may fire before each row is written.
func (op Operation) HasBeforeRow() bool {
	if op.hierarchy != nil {
		return op.statement.Definitions.HasBeforeRow()
	}
	return op.firing != nil && op.firing.beforeRow != nil
}

// Instead fires a view's triggers for a row. It reports false if one has returned NULL. Either row may be nil.
func (op Operation) Instead(old, values []types.Value) (bool, error) {
	if op.firing == nil {
		return true, nil
	}
	return op.firing.fireBefore(old, values)
}

// Insert adds a row and returns its key, or nil if a trigger has skipped it.
func (op Operation) Insert(values []types.Value) ([]byte, error) {
	key, _, err := op.Update(Row{}, values)
	return key, err
}

// Update replaces a row that is locked at least ForNoKeyUpdate, and returns the key that it now has. Nil values delete it.
// It reports false if a trigger has skipped the row.
func (op Operation) Update(old Row, values []types.Value) (key []byte, written bool, err error) {
	if op.hierarchy != nil {
		return op.hierarchy.update(old, values)
	}
	writes := op.writer.tx.WriteCount()
	if proceeds, err := op.prepare(old.Values, values); !proceeds {
		return nil, false, err
	}
	key, err = op.apply(old, values, writes)
	return key, err == nil, err
}

// prepare fires the BEFORE ROW triggers, and reports false if one skips the row.
func (op Operation) prepare(old, values []types.Value) (bool, error) {
	if !op.HasBeforeRow() {
		return true, nil
	}
	return op.firing.fireBefore(old, values)
}

// apply writes a row that has been prepared. writes is the transaction's WriteCount from before that.
func (op Operation) apply(old Row, values []types.Value, writes uint64) ([]byte, error) {
	w := op.writer
	if values != nil {
		if err := op.complete(values); err != nil {
			return nil, err
		}
	}
	if old.Key != nil && w.tx.WriteCount() != writes {
		if err := CheckUnmodified(w.tx, old, values == nil); err != nil {
			return nil, err
		}
	}
	row, err := w.write(op.statement.Context.Cancel, old, values)
	if err != nil {
		return nil, err
	}
	return row.Key, op.noteWritten(old, row)
}

// complete computes a row's generated columns, and tests it.
func (op Operation) complete(values []types.Value) error {
	if err := op.writer.generate(values); err != nil {
		return err
	}
	if op.check != nil {
		if err := op.check(values); err != nil {
			return err
		}
	}
	return op.writer.validate(values)
}

// Upsert is Insert, unless the row conflicts with one in the arbiters, which are positions of unique indexes. It then
// returns that other row: locked and with its Values, if toUpdate is set. It returns the zero Row for a skipped row.
func (op Operation) Upsert(values []types.Value, arbiters []int, toUpdate bool) (row Row, inserted bool, err error) {
	if op.hierarchy != nil {
		return op.hierarchy.upsert(values, arbiters, toUpdate)
	}
	if proceeds, err := op.prepare(nil, values); !proceeds {
		return Row{}, false, err
	}
	return op.applyUpsert(values, arbiters, toUpdate)
}

func (op Operation) applyUpsert(values []types.Value, arbiters []int, toUpdate bool) (row Row, inserted bool, err error) {
	if err := op.complete(values); err != nil {
		return Row{}, false, err
	}
	row, inserted, err = op.writer.upsert(op.statement.Context.Cancel, values, arbiters, toUpdate)
	switch {
	case err != nil:
		return Row{}, false, err
	case inserted:
		return row, true, op.noteWritten(Row{}, row)
	case toUpdate:
		row.Values = op.writer.decode(string(row.Stored))
	}
	return row, false, nil
}

// noteWritten leaves a change for the end of the statement.
func (op Operation) noteWritten(old, row Row) error {
	op.statement.LastWritten = op.writer.table
	if op.firing != nil {
		if queued, err := op.firing.queueRow(old, row); queued || err != nil {
			return err
		}
	}
	if op.movesRows {
		return nil
	}
	return op.writer.noteKeys(old.Values, row.Values)
}

// CheckUnmodified refuses to write a locked row that a trigger or a function has changed since the statement read it.
func CheckUnmodified(tx *storage.Tx, row Row, toDelete bool) error {
	current, err := tx.Current(row.Key)
	if err != nil || bytes.Equal(current, row.Stored) {
		return err
	}
	return ErrModified(toDelete)
}

// ErrModified is the error of CheckUnmodified.
func ErrModified(toDelete bool) error {
	verb := "updated"
	if toDelete {
		verb = "deleted"
	}
	const message = "tuple to be %s was already modified by an operation triggered by the current command"
	return sqlerr.New(sqlerr.TriggeredDataChange, message, verb).
		WithHint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.")
}
