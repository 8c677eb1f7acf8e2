package schema

import "github.com/eddydb/eddy/sql/types"

// NewColumn returns a nullable column without a modifier.
func NewColumn(name string, t *types.Type) Column {
	return Column{Name: name, Type: types.Ref{Type: t}, Modifier: types.NoModifier}
}

// InternalTable defines a table in which the server keeps its own records,
// keyed by its first keyColumns columns. It takes the IDs id and id+1. Columns
// are identified by position, so a later release may only append to them.
func InternalTable(id ID, name string, keyColumns int, columns ...Column) *Table {
	t := &Table{Header: Header{ID: id, Name: Name{Database: Shared, Schema: Internal, Name: name}}}
	primary := Index{ID: id + 1, Name: name + "_pkey", Unique: true, Constraint: true}
	for i, column := range columns {
		t.AddColumn(column)
		if i < keyColumns {
			primary.Columns = append(primary.Columns, IndexColumn{ID: t.LastColumn})
		}
	}
	t.Indexes = []Index{primary}
	return t
}

// EddyName returns the header of a view in the schema eddy.
func EddyName(id ID, name string) Header {
	return Header{ID: id, Name: Name{Database: Shared, Schema: Eddy, Name: name}}
}
