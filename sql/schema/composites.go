package schema

import "github.com/eddydb/eddy/sql/types"

// Composite is a record type made by CREATE TYPE. Its columns never change.
type Composite struct {
	Header
	Remark
	Array   ID       `json:"array"`
	Columns []Column `json:"columns"`
}

// IDs implements Object.
func (c *Composite) IDs() []*ID { return []*ID{&c.ID, &c.Array} }

// Storage implements Object.
func (*Composite) Storage() []ID { return nil }

// rowArrayBit turns a relation's ID into the OID of an array of its rows.
const rowArrayBit ID = 1 << 31

// RowType returns the type of a Composite or of a table's or view's rows, and nil for anything else.
func (c *Catalog) RowType(object Object) *types.Type {
	var array ID
	columns := ColumnsOf(object)
	switch object := object.(type) {
	case *Composite:
		array, columns = object.Array, object.Columns
	case *Table, *View:
		array = object.Head().ID | rowArrayBit
	default:
		return nil
	}
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		fields[i] = types.Field{Name: column.Name, Type: types.Ref{Type: c.Current(column.Type.Type)}, Modifier: column.Modifier}
	}
	head := object.Head()
	return types.NamedRecord(uint32(head.ID), uint32(array), head.Name.Name, TypeName(head.Name), fields)
}
