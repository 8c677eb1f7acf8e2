package ddl

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// refuseStoredRowTypes keeps the row types of relations out of definitions, which would
// not follow a change to the relation's columns.
func (d *definer) refuseStoredRowTypes() error {
	stores := d.Names.Mentions.StoresRowType
	for _, change := range d.objects {
		stores = stores || slices.ContainsFunc(schema.ColumnsOf(change.New), d.hasRowType)
	}
	for _, edit := range d.edits {
		stores = stores || edit.New != nil && slices.ContainsFunc(edit.New.Columns, d.hasRowType)
	}
	if stores {
		return errStoredRowType()
	}
	return nil
}

func (d *definer) hasRowType(column schema.Column) bool {
	return lookup.IsRelation(d.Catalog.Object(column.UserType()))
}

// withoutRowType returns a column's type, with a record in place of a relation's row type.
// That is enough for a view, whose values get their types from its query.
func (d *definer) withoutRowType(column schema.Column) *types.Type {
	if !d.hasRowType(column) {
		return column.Type.Type
	}
	record := types.RecordOf(column.Type.Innermost().Fields)
	if column.Type.Element != nil {
		return record.Array
	}
	return record
}

func errStoredRowType() error {
	return sqlerr.Unsupported("the row type of a table or view in a definition").WithHint("Use a type made by CREATE TYPE ... AS.")
}
