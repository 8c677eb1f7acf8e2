package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// fieldEdit builds a composite type's new definition. A stored record holds its fields by
// position, so the tables that use the type are rewritten.
type fieldEdit struct {
	*definer
	old, composite *schema.Composite
	// sources has, for each field, its old position or -1.
	sources []int
	retyped bool
}

func (d *typeDefiner) editFields(name *pg.RangeVar) (*fieldEdit, error) {
	d.Plan.Tag = "ALTER TYPE"
	ref, err := d.Names.Reference(name)
	if err != nil {
		return nil, err
	}
	d.Names.NeedUsage(ref.Schema)
	object, _ := d.Catalog.Search(ref.Name, d.SearchPath)
	old, isComposite := object.(*schema.Composite)
	if object == nil || schema.IsType(object) && !isComposite {
		return nil, ref.Undefined()
	}
	if !isComposite {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a composite type", name.Relname)
	}
	if !d.Rights.Owns(old) {
		return nil, schema.NotOwner("table", name.Relname) // as PostgreSQL calls it
	}
	e := &fieldEdit{definer: d.definer, old: old, composite: schema.Copy(old)}
	e.composite.Columns = slices.Clone(old.Columns)
	for i := range old.Columns {
		e.sources = append(e.sources, i)
	}
	d.replaceObject(old, e.composite)
	return e, nil
}

func (e *fieldEdit) errField(code sqlerr.Code, name, fault string) error {
	return sqlerr.New(code, "column \"%s\" of relation \"%s\" %s", name, e.old.Name.Name, fault)
}

func (d *typeDefiner) renameField(stmt *pg.RenameStmt) error {
	e, err := d.editFields(stmt.Relation)
	if err != nil {
		return err
	}
	ordinal := e.composite.OrdinalOf(stmt.Subname)
	if ordinal < 0 {
		return scope.UndefinedColumn(stmt.Subname)
	}
	if e.composite.OrdinalOf(stmt.Newname) >= 0 {
		return e.errField(sqlerr.DuplicateColumn, stmt.Newname, "already exists")
	}
	e.composite.Columns[ordinal].Name = stmt.Newname
	return e.updateUsers()
}

func (d *typeDefiner) alterComposite(stmt *pg.AlterTableStmt) error {
	e, err := d.editFields(stmt.Relation)
	if err != nil {
		return err
	}
	for current := dropPass; current <= addColumnPass; current++ {
		for _, node := range stmt.Cmds {
			if command := node.GetAlterTableCmd(); passOf(command) == current {
				if err := e.alter(command); err != nil {
					return err
				}
			}
		}
	}
	return e.updateUsers()
}

func (e *fieldEdit) alter(command *pg.AlterTableCmd) error {
	definition := command.Def.GetColumnDef()
	if command.Subtype == pg.AlterTableType_AT_AddColumn {
		if e.composite.OrdinalOf(definition.Colname) >= 0 {
			return e.errField(sqlerr.DuplicateColumn, definition.Colname, "already exists")
		}
		e.sources = append(e.sources, -1)
		return e.userTypes.addField(e.composite, definition)
	}
	switch i := e.composite.OrdinalOf(command.Name); {
	case i < 0 && command.MissingOk:
		e.Notice(sqlerr.SuccessfulCompletion, "%s, skipping", e.errField(sqlerr.UndefinedColumn, command.Name, "does not exist"))
	case i < 0:
		return e.errField(sqlerr.UndefinedColumn, command.Name, "does not exist")
	case command.Subtype == pg.AlterTableType_AT_DropColumn:
		e.composite.Columns = slices.Delete(e.composite.Columns, i, i+1)
		e.sources = slices.Delete(e.sources, i, i+1)
	default:
		e.retyped = true
		return e.userTypes.setFieldType(e.composite, i, definition)
	}
	return nil
}

func (e *fieldEdit) uses(column schema.Column) bool { return contains(column.Type.Type, e.old.ID) }

// updateUsers rewrites the columns of the type. Stored text would not follow the change, so
// any that can come across one of its values stops the statement.
func (e *fieldEdit) updateUsers() error {
	for _, object := range e.Catalog.TransitiveUsers(e.old.ID) {
		if e.isNamedBy(object) {
			return sqlerr.Unsupported("changing the fields of a type that a definition in %s uses", e.describeObject(object))
		}
		table, isTable := object.(*schema.Table)
		for i := 0; isTable && i < len(table.Columns); i++ {
			column := table.Columns[i]
			if e.uses(column) && column.Type.Innermost().OID != uint32(e.old.ID) {
				return sqlerr.Unsupported("changing the fields of a type that is nested in a column of %s", e.describeObject(table))
			}
			if e.uses(column) && e.retyped {
				return errColumnUsesType(e.old, table, column)
			}
			if e.uses(column) {
				e.rewrite(table, i)
			}
		}
	}
	return nil
}

// isNamedBy reports whether an object has any other use for the type than a plain column.
func (e *fieldEdit) isNamedBy(object schema.Object) bool {
	var expressions []*schema.Expression
	var columns []schema.Column
	switch object := object.(type) {
	case *schema.Composite:
		return object != e.old && slices.ContainsFunc(object.Columns, e.uses)
	case *schema.Routine:
		return slices.ContainsFunc(object.Parameters, func(p schema.Parameter) bool { return e.isAmong(usesOf(p.Default)) })
	case *schema.View:
		if columns = object.Columns; e.isAmong(object.DependsOn()) || slices.ContainsFunc(columns, e.uses) {
			return true
		}
	case *schema.Domain:
		columns, expressions = []schema.Column{object.Value}, expressionsOf(&schema.Table{Checks: object.Checks})
		if e.uses(object.Value) {
			return true
		}
	case *schema.Policy:
		return e.isAmong(object.DependsOn())
	case *schema.Statistics:
		expressions = object.Expressions
	case *schema.Table:
		columns, expressions = object.Columns, expressionsOf(object)
		if object.Materialized != nil && (e.isAmong(object.DependsOn()) || slices.ContainsFunc(columns, e.uses)) {
			return true
		}
	}
	return slices.ContainsFunc(expressions, func(x *schema.Expression) bool { return e.isAmong(usesOf(x)) }) ||
		slices.ContainsFunc(columns, func(column schema.Column) bool {
			isRead := slices.ContainsFunc(expressions, func(x *schema.Expression) bool { return x.Reads(column.ID) })
			isComputed := column.Default != "" || column.Generated != nil
			return e.isAmong(column.DefaultUses) || e.uses(column) && (isRead || isComputed)
		})
}

// isAmong reports whether stored text that uses some objects names the type, or calls a routine that takes or returns it.
func (e *fieldEdit) isAmong(uses []schema.ID) bool {
	holdsIt := func(p schema.Parameter) bool { return contains(p.Type.Type, e.old.ID) }
	return slices.ContainsFunc(uses, func(id schema.ID) bool {
		routine, ok := e.Catalog.Object(id).(*schema.Routine)
		return id == e.old.ID || ok && (contains(routine.Result.Type.Type, e.old.ID) || slices.ContainsFunc(routine.Parameters, holdsIt))
	})
}

// expressionsOf returns all of a table's expressions over its row, with nil for some that it lacks.
func expressionsOf(table *schema.Table) (expressions []*schema.Expression) {
	for _, column := range table.Columns {
		expressions = append(expressions, column.Generated)
	}
	for _, check := range table.Checks {
		expressions = append(expressions, check.Expression)
	}
	for _, index := range table.Indexes {
		expressions = append(expressions, index.Where)
		for _, column := range index.Columns {
			expressions = append(expressions, column.Expression)
		}
	}
	return expressions
}

func (e *fieldEdit) rewrite(table *schema.Table, ordinal int) {
	e.Lock(table, lock.AccessExclusive)
	edit := e.edit(table)
	t := e.Catalog.RowType(e.composite)
	convert := e.rearranged
	column := &edit.New.Columns[ordinal]
	if column.Type.Element != nil {
		t = t.Array
		convert = func(v types.Value) (types.Value, error) { return v.List().Map(e.rearranged) }
	}
	column.Type.Type = t
	rearrange := &functions.Function{Name: "rearrange", Result: t}
	rearrange.Scalar = func(_ *functions.Context, args []types.Value) (types.Value, error) {
		return convert(args[0])
	}
	edit.Fill[column.ID] = build.Call(rearrange, edit.oldColumns.Columns[ordinal].Expr)
	edit.rebuild()
}

func (e *fieldEdit) rearranged(record types.Value) (types.Value, error) {
	return pickFields(record, e.sources), nil
}
