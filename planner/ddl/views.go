package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/query"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// viewDefiner plans the statements about views.
type viewDefiner struct{ *definer }

var checkOptions = map[pg.ViewCheckOption]schema.CheckOption{
	pg.ViewCheckOption_LOCAL_CHECK_OPTION: schema.LocalCheck, pg.ViewCheckOption_CASCADED_CHECK_OPTION: schema.CascadedCheck,
}

func (d *viewDefiner) createView(stmt *pg.ViewStmt) error {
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
		d.Notice(sqlerr.SuccessfulCompletion, "view \"%s\" will be a temporary view", stmt.View.Relname)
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

func setViewOptions(view *schema.View, options []*pg.Node, reset bool) error {
	if syntax.HasOption(options, "check_option") {
		return sqlerr.Unsupported("the parameter check_option").WithHint("Use WITH CHECK OPTION.")
	}
	if err := reloptions.Check(reloptions.View, options); err != nil {
		return err
	}
	for _, node := range options {
		on, _ := types.Bool.Parse(nil, syntax.OptionValue(node.GetDefElem())) // it has been checked
		switch node.GetDefElem().Defname {
		case "security_barrier":
			view.Barrier = on.Bool() && !reset
		case "security_invoker":
			view.Invoker = on.Bool() && !reset
		}
	}
	return nil
}

// bindQuery returns the statement's query in the form in which it is kept, and its columns.
func (d *viewDefiner) bindQuery(body *pg.SelectStmt) (schema.BoundText, []scope.Output, error) {
	if syntax.IntoClause(body) != nil {
		return schema.BoundText{}, nil, sqlerr.New(sqlerr.FeatureNotSupported, "views must not contain SELECT INTO")
	}
	d.Env.ClockRead = false
	d.Transitions = nil // which the view would outlive
	selected, err := d.Queries.TypedSelect(nil, body)
	if err != nil {
		return schema.BoundText{}, nil, err
	}
	text, err := d.Capture()
	return text, selected.Outputs, err
}

// bindView returns a view without its name.
func (d *viewDefiner) bindView(stmt *pg.ViewStmt) (*schema.View, error) {
	body := stmt.Query.GetSelectStmt()
	text, outputs, err := d.bindQuery(body)
	if err != nil {
		return nil, err
	}
	view := &schema.View{BoundText: text, Check: checkOptions[stmt.WithCheckOption]}
	if view.Check != schema.NoCheck && (query.UpdateObstacle(body) != "" || !d.Queries.IsPerRow(body)) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views")
	}
	if len(stmt.Aliases) > len(outputs) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	view.Columns, err = d.ResultColumns(outputs, syntax.Words(stmt.Aliases))
	return view, err
}

// replaceView lets a view gain columns, but not change those that others may read.
func (d *viewDefiner) replaceView(holder schema.Object, view *schema.View) error {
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
		case now.Type != was.Type && !standsForRowType(was, now) || now.Modifier != was.Modifier:
			const message = "cannot change data type of view column \"%s\" from %s to %s"
			return sqlerr.New(sqlerr.InvalidTableDefinition, message, was.Name, columnTypeName(was), columnTypeName(now))
		case now.Collation != was.Collation:
			nameOf := func(c schema.Column) string {
				return d.Catalog.NameOfCollation(cmp.Or(c.Collation, c.Type.Collation())).Name
			}
			return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot change collation of view column \"%s\" from \"%s\" to \"%s\"",
				was.Name, nameOf(was), nameOf(now))
		}
		view.Columns[i].Description = was.Description
		view.Columns[i].Default = was.Default
		view.Columns[i].DefaultUses = was.DefaultUses
	}
	view.ID = old.ID
	view.Description = old.Description
	view.Access = old.Access
	view.Triggers = old.Triggers
	d.replaceObject(old, view)
	return nil
}

// standsForRowType recognises a whole row in a view of format 1, which stored it as an anonymous record.
func standsForRowType(was, now schema.Column) bool {
	return was.Type.Innermost().IsAnonymous() && now.Type.IsComposite() && was.Type.IsRecord() == now.Type.IsRecord()
}

func columnTypeName(column schema.Column) string {
	if column.Modifier == types.NoModifier || column.Type.Modifiers == nil {
		return column.Type.SQLName
	}
	return column.Type.Modifiers.Format(column.Modifier)
}

// editView returns a copy of a view, which takes its place.
func (d *viewDefiner) editView(old *schema.View) *schema.View {
	view := schema.Copy(d.latest(old).(*schema.View))
	view.Columns = slices.Clone(view.Columns)
	view.Triggers = slices.Clone(view.Triggers)
	d.replaceObject(old, view)
	return view
}

// renamesView reports whether a statement is for renameView. ALTER TABLE also takes a view.
func (d *viewDefiner) renamesView(stmt *pg.RenameStmt) bool {
	kind := stmt.RenameType
	if kind == pg.ObjectType_OBJECT_COLUMN {
		kind = stmt.RelationType
	}
	if kind != pg.ObjectType_OBJECT_TABLE {
		return kind == pg.ObjectType_OBJECT_VIEW
	}
	return d.Names.NamesView(stmt.Relation)
}

func (d *viewDefiner) alterView(stmt *pg.AlterTableStmt) error {
	d.Plan.Tag = "ALTER " + syntax.FeatureName(stmt.Objtype.String())
	view, err := d.alteredRelation(stmt.Relation, pg.ObjectType_OBJECT_VIEW, stmt.MissingOk)
	for i := 0; view != nil && err == nil && i < len(stmt.Cmds); i++ {
		switch command := stmt.Cmds[i].GetAlterTableCmd(); command.Subtype {
		case pg.AlterTableType_AT_ChangeOwner:
			err = d.owners.changeOwner(view, command.Newowner)
		case pg.AlterTableType_AT_ColumnDefault:
			err = d.setViewDefault(view.(*schema.View), command)
		case pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions:
			reset := command.Subtype == pg.AlterTableType_AT_ResetRelOptions
			err = setViewOptions(d.editView(view.(*schema.View)), command.Def.GetList().Items, reset)
		default:
			err = errAlterAction(command, view)
		}
	}
	return err
}

func errAlterAction(command *pg.AlterTableCmd, view schema.Object) error {
	action := syntax.FeatureName(command.Subtype.String())
	return sqlerr.New(sqlerr.WrongObjectType, "ALTER action %s cannot be performed on relation \"%s\"", action, view.Head().Name.Name).
		WithDetail("This operation is not supported for %ss.", schema.KindOf(view))
}

func (d *viewDefiner) setViewDefault(old *schema.View, command *pg.AlterTableCmd) error {
	view := d.editView(old)
	columns := schema.Table{Header: view.Header, Columns: view.Columns}
	ordinal := columns.OrdinalOf(command.Name)
	if ordinal < 0 {
		return scope.NoSuchColumn(&columns, command.Name)
	}
	return syntax.Unplaced(d.setDefault(&view.Columns[ordinal], command.Def))
}

func (d *viewDefiner) renameView(stmt *pg.RenameStmt) error {
	if stmt.RenameType == pg.ObjectType_OBJECT_VIEW || stmt.RelationType == pg.ObjectType_OBJECT_VIEW {
		d.Plan.Tag = "ALTER VIEW"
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
		return scope.UndefinedColumn(stmt.Subname)
	}
	if columns.OrdinalOf(stmt.Newname) >= 0 {
		return columnExists(&columns, stmt.Newname)
	}
	view.Columns[ordinal].Name = stmt.Newname
	return d.checkFieldRename(object, view.Columns[ordinal].ID)
}
