package schema

import "github.com/eddydb/eddy/sql/types"

// ValueType is all that a declaration says of the values of a variable. Its fields are as in a Column.
type ValueType struct {
	Type      *types.Type
	Modifier  types.Modifier
	Domain    ID
	Collation types.Collation
}

// PlainType returns a type without a modifier, a domain or a collation of its own.
func PlainType(t *types.Type) ValueType { return ValueType{Type: t, Modifier: types.NoModifier} }

// ValueType returns the type of the column's values.
func (c *Column) ValueType() ValueType {
	return ValueType{Type: c.Type.Type, Modifier: c.Modifier, Domain: c.Domain, Collation: c.Collation}
}

// FieldTypes returns the type of each field of a record type. Only the fields of a named one can have domains.
func (c *Catalog) FieldTypes(record *types.Type) []ValueType {
	columns := FieldsOf(c.Object(ID(record.OID)))
	fields := make([]ValueType, len(record.Fields))
	for i, field := range record.Fields {
		fields[i] = ValueType{Type: field.Type.Type, Modifier: field.Modifier, Collation: field.Collation}
		if i < len(columns) && columns[i].Name == field.Name {
			fields[i].Domain = columns[i].Domain
		}
	}
	return fields
}
