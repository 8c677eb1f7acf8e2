package schema

import (
	"slices"

	"github.com/eddydb/eddy/sql/types"
)

// Composite is a record type made by CREATE TYPE.
type Composite struct {
	Header
	Description
	Access
	Array   ID       `json:"array"`
	Columns []Column `json:"columns"`
}

// IDs implements Object.
func (c *Composite) IDs() []*ID { return []*ID{&c.ID, &c.Array} }

// Storage implements Object.
func (*Composite) Storage() []ID { return nil }

// OrdinalOf returns the position of the column with a name, or -1.
func (c *Composite) OrdinalOf(name string) int {
	return slices.IndexFunc(c.Columns, func(column Column) bool { return column.Name == name })
}

// FieldsOf returns the columns of a Composite, a table or a view, and nil for anything else.
func FieldsOf(object Object) []Column {
	if composite, ok := object.(*Composite); ok {
		return composite.Columns
	}
	return ColumnsOf(object)
}

// RowType returns the type of a Composite or of a table's or view's rows, and nil for anything else.
func (c *Catalog) RowType(object Object) *types.Type {
	switch object.(type) {
	case *Composite, *Table, *View:
	default:
		return nil
	}
	columns := FieldsOf(object)
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		current := types.Ref{Type: c.Current(column.Type.Type)}
		fields[i] = types.Field{Name: column.Name, Type: current, Modifier: column.Modifier, Collation: column.Collation}
	}
	return RowTypeWith(object, fields)
}

// RowTypeWith returns the version of an object's RowType that has these fields.
func RowTypeWith(object Object, fields []types.Field) *types.Type {
	head := object.Head()
	array := ArrayOf(head.ID)
	if composite, ok := object.(*Composite); ok {
		array = composite.Array
	}
	return types.NamedRecord(uint32(head.ID), uint32(array), head.Name.Name, TypeName(head.Name), fields)
}
