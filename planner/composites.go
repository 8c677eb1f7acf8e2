package planner

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The bounds of a composite type, whose stored form spells out those inside it.
const (
	maxCompositeDepth  = 8
	maxCompositeFields = 1600
)

func (d *definer) createComposite(stmt *pg.CompositeTypeStmt) error {
	name, err := d.creationName(stmt.Typevar)
	if err != nil {
		return err
	}
	if err := d.claimTypeName(name); err != nil {
		return err
	}
	composite := &schema.Composite{Header: schema.Header{Name: name}}
	for _, node := range stmt.Coldeflist {
		definition := node.GetColumnDef()
		if composite.OrdinalOf(definition.Colname) >= 0 {
			return duplicateColumn(definition.Colname)
		}
		if err := d.addField(composite, definition); err != nil {
			return err
		}
	}
	d.createObject(composite)
	return nil
}

func (d *definer) addField(composite *schema.Composite, definition *pg.ColumnDef) error {
	column := schema.Column{ID: 1, Name: definition.Colname}
	if n := len(composite.Columns); n > 0 {
		column.ID = composite.Columns[n-1].ID + 1
	}
	composite.Columns = append(composite.Columns, column)
	return d.setFieldType(composite, len(composite.Columns)-1, definition)
}

func (d *definer) setFieldType(composite *schema.Composite, ordinal int, definition *pg.ColumnDef) error {
	column, fields := &composite.Columns[ordinal], 0
	if err := d.setType(column, definition.TypeName); err != nil {
		return unplaced(err)
	}
	for _, column := range composite.Columns {
		fields += 1 + countFields(column.Type.Type)
	}
	switch {
	case composite.ID != 0 && contains(column.Type.Type, composite.ID):
		return sqlerr.New(sqlerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", schema.TypeName(composite.Name))
	case fields > maxCompositeFields:
		return sqlerr.New(sqlerr.TooManyColumns, "composite types can have at most %d fields, nested ones included", maxCompositeFields)
	case column.Type.Depth() >= maxCompositeDepth:
		return sqlerr.New(sqlerr.StatementTooComplex, "composite types are nested more than %d levels deep", maxCompositeDepth)
	}
	return setCollation(column, definition.CollClause)
}

// contains reports whether t is a composite type or its array, or has one as a field at any depth.
func contains(t *types.Type, composite schema.ID) bool {
	t = t.Innermost()
	return t.OID == uint32(composite) || slices.ContainsFunc(t.Fields, func(field types.Field) bool { return contains(field.Type.Type, composite) })
}

func countFields(t *types.Type) (count int) {
	for _, field := range t.Innermost().Fields {
		count += 1 + countFields(field.Type.Type)
	}
	return count
}

// findRelationType returns the table or view whose row type a name means, or nil.
func (b *binder) findRelationType(names []*pg.Node) schema.Object {
	if meant := b.meant(strings.Join(words(names), ".")); isRelation(meant) {
		return meant
	}
	ref, err := b.dottedName(words(names))
	if err != nil {
		return nil
	}
	if object, isIndex := b.find(ref); !isIndex && isRelation(object) {
		return object
	}
	return nil
}

func isRelation(object schema.Object) bool {
	switch object.(type) {
	case *schema.Table, *schema.View:
		return true
	}
	return false
}

// refuseStoredRowTypes keeps the row types of relations out of definitions, which would
// not follow a change to the relation's columns.
func (d *definer) refuseStoredRowTypes() error {
	stores := d.storesRowType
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
	return isRelation(d.Catalog.Object(column.UserType()))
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

// composite keeps the types of a composite's fields from being dropped without it.
func (r *release) composite(composite *schema.Composite) {
	for _, column := range composite.Columns {
		part := "column " + column.Name + " of composite " + r.describeObject(composite)
		if !r.dropped[composite] && r.loses([]schema.ID{column.UserType()}, part, nil) && r.cascade {
			r.err = sqlerr.Unsupported("dropping %s", part)
		}
	}
}
