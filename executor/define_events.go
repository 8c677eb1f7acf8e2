package executor

import (
	"bytes"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// conversion is what a redefinition does to a table's rows, as a reader of the change log knows them:
// by the table's name and its key, and as JSON objects in which a missing member is null.
type conversion uint8

const (
	keepsRows conversion = iota
	// changesValues gives some columns other values, in some rows.
	changesValues
	// changesColumns adds, drops or renames a member of every row.
	changesColumns
	// replacesRows changes what identifies the rows. Updates could not say so: where each key
	// moves up by one, a reader would overwrite the next row before its turn came.
	replacesRows
	dropsRows
)

// conversionOf must be called before the new definition takes effect.
func (r *redefinition) conversionOf(f *frame) (conversion, error) {
	if r.Old == nil || r.Old.Temporary() || r.inPartitionTree() {
		return keepsRows, nil
	}
	c := r.classify()
	if c == keepsRows {
		return c, nil
	}
	hasRows, err := f.tx.HasRows(r.Old)
	if !hasRows {
		return keepsRows, err
	}
	f.tx.NoteConverted(r.Old.ID)
	if c >= replacesRows {
		if err := f.tx.Record(r.Old, storage.Truncate, nil, nil); err != nil {
			return keepsRows, err
		}
	}
	if c != dropsRows && !f.tx.Captures(r.New) {
		f.tx.SkipRecording(r.Old.ID)
		return keepsRows, nil
	}
	return c, nil
}

func (r *redefinition) classify() conversion {
	switch {
	case r.New == nil:
		return dropsRows
	case r.Rows == nil: // TRUNCATE, which is an event itself
		return keepsRows
	case r.New.Name != r.Old.Name || !slices.EqualFunc(r.Old.Primary().Columns, r.New.Primary().Columns, r.sameKeyColumn):
		return replacesRows
	case slices.ContainsFunc(r.Old.Columns, func(old schema.Column) bool { return r.New.Ordinal(old.ID) < 0 }):
		return changesColumns
	}
	c := keepsRows
	for _, column := range r.New.Columns {
		c = max(c, r.classifyColumn(column))
	}
	return c
}

func (r *redefinition) sameKeyColumn(old, column schema.IndexColumn) bool {
	return old.ID == column.ID && r.classifyColumn(r.New.Columns[r.New.Ordinal(column.ID)]) == keepsRows
}

func (r *redefinition) classifyColumn(column schema.Column) conversion {
	filled := r.Fill[column.ID] != nil
	ordinal := r.Old.Ordinal(column.ID)
	if ordinal < 0 {
		if filled || column.Generated != nil {
			return changesColumns
		}
		return keepsRows
	}
	switch old := r.Old.Columns[ordinal]; {
	case old.Name != column.Name:
		return changesColumns
	case filled || !readAlike(old.Type.Type, column.Type.Type):
		return changesValues
	}
	return keepsRows
}

// readAlike reports whether a stored value is the same to every reader in two types. An integer
// is not a bigint, which some readers are sent as a string.
func readAlike(a, b *types.Type) bool {
	isText := func(t *types.Type) bool { return t == types.Text || t == types.Varchar }
	isSmall := func(t *types.Type) bool { return t == types.Int2 || t == types.Int4 }
	if a.Element != nil && b.Element != nil {
		return readAlike(a.Element, b.Element)
	}
	return a == b || isText(a) && isText(b) || isSmall(a) && isSmall(b)
}

// updates reports whether the conversion is logged row by row, with recordUpdate.
func (c conversion) updates() bool { return c == changesValues || c == changesColumns }

// recordUpdate logs the conversion of the row that r.rows has just read, unless it is as it was.
func (r *redefinition) recordUpdate(f *frame, c conversion, t *schema.Table, row []types.Value) error {
	old := make([]types.Value, len(r.Old.Columns))
	for i, slot := range r.Rows.Columns {
		old[i] = f.slots[slot]
	}
	if c == changesValues && r.sameValues(t, old, row) {
		return nil
	}
	return f.tx.RecordConversion(r.Old, t, storage.EncodeRow(r.Old, 0, old), storage.EncodeRow(t, 0, row))
}

// sameValues compares the columns that a row had, with which the new ones begin.
func (r *redefinition) sameValues(t *schema.Table, old, row []types.Value) bool {
	var before, after [64]byte
	for i, column := range r.Old.Columns {
		if !old[i].IsNull() && !readAlike(column.Type.Type, t.Columns[i].Type.Type) {
			return false
		}
		if !bytes.Equal(types.AppendStored(before[:0], old[i]), types.AppendStored(after[:0], row[i])) {
			return false
		}
	}
	return true
}
