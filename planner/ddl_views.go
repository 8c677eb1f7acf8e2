package planner

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var checkOptions = map[pg.ViewCheckOption]schema.CheckOption{
	pg.ViewCheckOption_LOCAL_CHECK_OPTION: schema.LocalCheck, pg.ViewCheckOption_CASCADED_CHECK_OPTION: schema.CascadedCheck,
}

func (d *definer) createView(stmt *pg.ViewStmt) error {
	view, err := d.bindView(stmt)
	if err == nil {
		err = setViewOptions(view, stmt.Options, false)
	}
	if err != nil {
		return err
	}
	temporary := stmt.View.Relpersistence == "t"
	if !temporary && slices.ContainsFunc(view.Bindings, func(bound schema.Binding) bool { return bound.Table.Temporary() }) {
		temporary = true
		d.notice(sqlerr.SuccessfulCompletion, "view \"%s\" will be a temporary view", stmt.View.Relname)
	}
	view.Name, err = d.placeNew(stmt.View, temporary)
	if err != nil {
		return sqlerr.From(err).Unplaced()
	}
	if old := d.Catalog.Lookup(view.Name); stmt.Replace && old != nil {
		return d.replaceView(old, view)
	}
	if exists, err := d.exists(view.Name, false); exists {
		return err
	}
	d.createObject(view)
	return nil
}

var viewParameters = map[string]parameter{"security_barrier": {}, "security_invoker": {}}

func setViewOptions(view *schema.View, options []*pg.Node, reset bool) error {
	if hasOption(options, "check_option") {
		return sqlerr.Unsupported("the parameter check_option").WithHint("Use WITH CHECK OPTION.")
	}
	if err := checkParameters(viewParameters, options); err != nil {
		return err
	}
	for _, node := range options {
		on, _ := types.Bool.Parse(nil, parameterText(node.GetDefElem())) // it has been checked
		switch node.GetDefElem().Defname {
		case "security_barrier":
			view.Barrier = on.Bool() && !reset
		case "security_invoker":
			view.Invoker = on.Bool() && !reset
		}
	}
	return nil
}

// bindView returns a view without its name.
func (d *definer) bindView(stmt *pg.ViewStmt) (*schema.View, error) {
	query := stmt.Query.GetSelectStmt()
	if intoClause(query) != nil {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "views must not contain SELECT INTO")
	}
	d.Env.ClockRead = false
	selected, err := d.typedSelect(nil, query)
	if err != nil {
		return nil, err
	}
	view := &schema.View{
		Query: d.Statement.Text, Bindings: d.plan.Bindings, Uses: d.viewUses(), Zone: d.Env.Zone.String(), Check: checkOptions[stmt.WithCheckOption],
		SearchPath: slices.DeleteFunc(slices.Clone(d.SearchPath), schema.IsTemporary),
	}
	view.Fields = d.views.fields
	view.Names = d.namesInConstants()
	d.keepNamed(view.Names)
	if d.Env.ClockRead {
		view.Time = d.Env.TransactionTime.UnixMicro()
	}
	if view.Check != schema.NoCheck && (updateObstacle(query) != "" || !d.isPerRow(query)) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views")
	}
	if len(stmt.Aliases) > len(selected.outputs) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	view.Columns, err = d.resultColumns(selected.outputs, words(stmt.Aliases))
	for i, column := range view.Columns {
		view.Columns[i].Type.Type = d.withoutRowType(column)
	}
	return view, err
}

// resultColumns makes a relation's columns of a query's, of which the first take names.
func (b *binder) resultColumns(outputs []output, names []string) ([]schema.Column, error) {
	if len(outputs) > MaxTableColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", MaxTableColumns)
	}
	var table schema.Table
	for i, o := range outputs {
		if i < len(names) {
			o.name = names[i]
		}
		if table.OrdinalOf(o.name) >= 0 {
			return nil, duplicateColumn(o.name)
		}
		if isRowID(o.expr.Type) {
			return nil, types.ErrTIDAsValue
		}
		if o.expr.Type.Category == types.CategoryPseudo || o.expr.Type.Innermost().IsAnonymous() {
			return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "column \"%s\" has pseudo-type %s", o.name, o.expr.Type)
		}
		table.AddColumn(schema.Column{
			Name:      o.name,
			Type:      types.Ref{Type: o.expr.Type},
			Modifier:  o.expr.Modifier,
			Collation: unlessOwn(collationOf(o.expr).Name, o.expr.Type),
			Domain:    o.expr.Domain,
		})
	}
	return table.Columns, nil
}

// replaceView lets a view gain columns, but not change those that others may read.
func (d *definer) replaceView(holder schema.Object, view *schema.View) error {
	old, isView := holder.(*schema.View)
	if !isView {
		return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a view", view.Name.Name)
	}
	if err := d.mustOwn(old); err != nil {
		return err
	}
	if len(view.Columns) < len(old.Columns) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old.Columns {
		switch now := view.Columns[i]; {
		case now.Name != was.Name:
			return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot change name of view column \"%s\" to \"%s\"", was.Name, now.Name).
				WithHint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.")
		case now.Type != was.Type || now.Modifier != was.Modifier:
			return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot change data type of view column \"%s\" from %s to %s", was.Name, columnTypeName(was), columnTypeName(now))
		case now.Collation != was.Collation:
			return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot change collation of view column \"%s\" from \"%s\" to \"%s\"",
				was.Name, cmp.Or(was.Collation, was.Type.Collation()), cmp.Or(now.Collation, now.Type.Collation()))
		}
		view.Columns[i].Remark = was.Remark
		view.Columns[i].Default = was.Default
		view.Columns[i].DefaultUses = was.DefaultUses
	}
	view.ID = old.ID
	view.Remark = old.Remark
	view.Access = old.Access
	d.replaceObject(old, view)
	return nil
}

func columnTypeName(column schema.Column) string {
	if column.Modifier == types.NoModifier || column.Type.Modifiers == nil {
		return column.Type.SQLName
	}
	return column.Type.Modifiers.Format(column.Modifier)
}

// editView returns a copy of a view, which takes its place.
func (d *definer) editView(old *schema.View) *schema.View {
	view := schema.Copy(d.latest(old).(*schema.View))
	view.Columns = slices.Clone(view.Columns)
	d.replaceObject(old, view)
	return view
}

// renamesView reports whether a statement is for renameView. ALTER TABLE also takes a view.
func (d *definer) renamesView(stmt *pg.RenameStmt) bool {
	kind := stmt.RenameType
	if kind == pg.ObjectType_OBJECT_COLUMN {
		kind = stmt.RelationType
	}
	if kind != pg.ObjectType_OBJECT_TABLE {
		return kind == pg.ObjectType_OBJECT_VIEW
	}
	return d.namesView(stmt.Relation)
}

func (b *binder) namesView(node *pg.RangeVar) bool {
	ref, _ := b.reference(node) // whose error comes again
	object, _ := b.find(ref)
	_, isView := object.(*schema.View)
	return isView
}

func (d *definer) alterView(stmt *pg.AlterTableStmt) error {
	d.plan.Tag = "ALTER " + featureName(stmt.Objtype.String())
	view, err := d.alteredRelation(stmt.Relation, pg.ObjectType_OBJECT_VIEW, stmt.MissingOk)
	for i := 0; view != nil && err == nil && i < len(stmt.Cmds); i++ {
		switch command := stmt.Cmds[i].GetAlterTableCmd(); command.Subtype {
		case pg.AlterTableType_AT_ChangeOwner:
			err = d.changeOwner(view, command.Newowner)
		case pg.AlterTableType_AT_ColumnDefault:
			err = d.setViewDefault(view.(*schema.View), command)
		case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions:
			err = setViewOptions(d.editView(view.(*schema.View)), command.Def.GetList().Items, command.Subtype == pg.AlterTableType_AT_ResetRelOptions)
		default:
			err = sqlerr.New(sqlerr.WrongObjectType, "ALTER action %s cannot be performed on relation \"%s\"", featureName(command.Subtype.String()), stmt.Relation.Relname).
				WithDetail("This operation is not supported for views.")
		}
	}
	return err
}

func (d *definer) setViewDefault(old *schema.View, command *pg.AlterTableCmd) error {
	view := d.editView(old)
	columns := schema.Table{Header: view.Header, Columns: view.Columns}
	ordinal := columns.OrdinalOf(command.Name)
	if ordinal < 0 {
		return noSuchColumn(&columns, command.Name)
	}
	return unplaced(d.setDefault(&view.Columns[ordinal], command.Def))
}

func (d *definer) renameView(stmt *pg.RenameStmt) error {
	if stmt.RenameType == pg.ObjectType_OBJECT_VIEW || stmt.RelationType == pg.ObjectType_OBJECT_VIEW {
		d.plan.Tag = "ALTER VIEW"
	}
	object, err := d.alteredRelation(stmt.Relation, pg.ObjectType_OBJECT_VIEW, stmt.MissingOk)
	if object == nil {
		return err
	}
	view := d.editView(object.(*schema.View))
	if stmt.RenameType != pg.ObjectType_OBJECT_COLUMN {
		view.Name.Name = stmt.Newname
		_, err = d.exists(view.Name, false)
		return err
	}
	columns := schema.Table{Header: view.Header, Columns: view.Columns}
	ordinal := columns.OrdinalOf(stmt.Subname)
	if ordinal < 0 {
		return undefinedColumn(stmt.Subname)
	}
	if columns.OrdinalOf(stmt.Newname) >= 0 {
		return columnExists(&columns, stmt.Newname)
	}
	view.Columns[ordinal].Name = stmt.Newname
	return d.checkFieldRename(object, view.Columns[ordinal].ID)
}
