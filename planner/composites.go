package planner

import (
	"slices"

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
	} else if err := d.claimTypeName(name); err != nil {
		return err
	}
	composite, fields := &schema.Composite{Header: schema.Header{Name: name}}, 0
	for i, node := range stmt.Coldeflist {
		definition := node.GetColumnDef()
		column := schema.Column{ID: schema.ColumnID(i + 1), Name: definition.Colname}
		if err := d.setType(&column, definition.TypeName); err != nil {
			return unplaced(err)
		} else if err := checkColumnCollation(definition.CollClause, column.Type.Type); err != nil {
			return err
		}
		switch fields += 1 + countFields(column.Type.Type); {
		case slices.ContainsFunc(composite.Columns, func(c schema.Column) bool { return c.Name == column.Name }):
			return duplicateColumn(column.Name)
		case column.Domain != 0:
			return sqlerr.Unsupported("a domain in a composite type")
		case fields > maxCompositeFields:
			return sqlerr.New(sqlerr.TooManyColumns, "composite types can have at most %d fields, nested ones included", maxCompositeFields)
		case column.Type.Depth() >= maxCompositeDepth:
			return sqlerr.New(sqlerr.StatementTooComplex, "composite types are nested more than %d levels deep", maxCompositeDepth)
		}
		composite.Columns = append(composite.Columns, column)
	}
	d.createObject(composite)
	return nil
}

func countFields(t *types.Type) (count int) {
	for _, field := range t.Innermost().Fields {
		count += 1 + countFields(field.Type.Type)
	}
	return count
}

// findRelationType returns the table or view whose row type a name means, or nil.
func (b *binder) findRelationType(names []*pg.Node) schema.Object {
	ref, err := b.dottedName(words(names))
	if err != nil {
		return nil
	} else if object, isIndex := b.find(ref); !isIndex && isRelation(object) {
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
