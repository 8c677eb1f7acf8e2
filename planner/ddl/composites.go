package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The bounds of a composite type, whose stored form spells out those inside it.
const (
	maxCompositeDepth  = 8
	maxCompositeFields = 1600
)

var (
	errTooManyFields = sqlerr.New(sqlerr.TooManyColumns,
		"composite types can have at most %d fields, nested ones included", maxCompositeFields)
	errNestedTooDeeply = sqlerr.New(sqlerr.StatementTooComplex, "composite types are nested more than %d levels deep", maxCompositeDepth)
)

func errMemberOfItself(name schema.Name) error {
	return sqlerr.New(sqlerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", schema.TypeName(name))
}

func (d *typeDefiner) createComposite(stmt *pg.CompositeTypeStmt) error {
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
			return scope.DuplicateColumn(definition.Colname)
		}
		if err := d.addField(composite, definition); err != nil {
			return err
		}
	}
	d.createObject(composite)
	return nil
}

func (d *typeDefiner) addField(composite *schema.Composite, definition *pg.ColumnDef) error {
	column := schema.Column{ID: 1, Name: definition.Colname}
	if n := len(composite.Columns); n > 0 {
		column.ID = composite.Columns[n-1].ID + 1
	}
	composite.Columns = append(composite.Columns, column)
	return d.setFieldType(composite, len(composite.Columns)-1, definition)
}

func (d *typeDefiner) setFieldType(composite *schema.Composite, ordinal int, definition *pg.ColumnDef) error {
	column, fields := &composite.Columns[ordinal], 0
	if err := d.setType(column, definition.TypeName); err != nil {
		return syntax.Unplaced(err)
	}
	for _, column := range composite.Columns {
		fields += 1 + countFields(column.Type.Type)
	}
	switch {
	case composite.ID != 0 && contains(column.Type.Type, composite.ID):
		return errMemberOfItself(composite.Name)
	case fields > maxCompositeFields:
		return errTooManyFields
	case column.Type.Depth() >= maxCompositeDepth:
		return errNestedTooDeeply
	}
	return d.setCollation(column, definition.CollClause)
}

// contains reports whether t is a composite type or its array, or has one as a field at any depth.
func contains(t *types.Type, composite schema.ID) bool {
	t = t.Innermost()
	holdsIt := func(field types.Field) bool { return contains(field.Type.Type, composite) }
	return t.OID == uint32(composite) || slices.ContainsFunc(t.Fields, holdsIt)
}

func countFields(t *types.Type) (count int) {
	for _, field := range t.Innermost().Fields {
		count += 1 + countFields(field.Type.Type)
	}
	return count
}
