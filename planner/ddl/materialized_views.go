package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// materializedDefiner plans the statements about materialized views. Each is a table that keeps its query.
type materializedDefiner struct{ *definer }

func (d *materializedDefiner) create(stmt *pg.CreateTableAsStmt) (plan.Statement, error) {
	d.Plan.Tag = "CREATE MATERIALIZED VIEW"
	into := stmt.Into
	if into.Rel.Relpersistence == "u" {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "materialized views cannot be unlogged")
	}
	if err := checkStorageClauses(into); err != nil {
		return nil, err
	}
	text, outputs, err := d.bindQuery(stmt.Query.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	edit, err := d.tables.newTable(into.Rel, into.OnCommit, stmt.IfNotExists)
	if err != nil {
		return nil, err
	}
	if edit == nil { // it exists
		return d.finishDefinition()
	}
	if err := edit.setResultColumns(outputs, syntax.Words(into.ColNames)); err != nil {
		return nil, err
	}
	edit.New.Materialized = &schema.Materialized{BoundText: text, Populated: !into.SkipData}
	if !into.SkipData {
		d.Plan.Tag = "SELECT"
		edit.Source, err = d.ViewQuery(schema.ViewOf(edit.New), d.Rights.ID)
		if err != nil {
			return nil, err
		}
	}
	define, err := d.finishDefinition()
	return &plan.Refresh{Define: define}, err
}

// bindQuery returns a new view's query in the form in which it is kept, and its columns.
func (d *materializedDefiner) bindQuery(body *pg.SelectStmt) (schema.BoundText, []scope.Output, error) {
	text, outputs, err := d.views.bindQuery(body)
	if err != nil {
		return text, nil, err
	}
	if slices.ContainsFunc(text.Bindings, func(bound schema.Binding) bool { return bound.Table.Temporary() }) {
		return text, nil, sqlerr.New(sqlerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
	}
	return text, outputs, nil
}

func (d *materializedDefiner) refresh(stmt *pg.RefreshMatViewStmt) (plan.Statement, error) {
	d.Plan.Tag = "REFRESH MATERIALIZED VIEW"
	view, err := d.viewToRefresh(stmt.Relation)
	if err != nil {
		return nil, err
	}
	d.needsIdle(d.Plan.Tag, view)
	if stmt.Concurrent {
		return d.refreshConcurrently(view, stmt.SkipData)
	}
	edit := d.editLocked(view, lock.AccessExclusive)
	edit.rebuild()
	edit.Rows = nil
	edit.New.Materialized = &schema.Materialized{BoundText: view.Materialized.BoundText, Populated: !stmt.SkipData}
	if !stmt.SkipData {
		edit.Source, err = d.ViewQuery(schema.ViewOf(view), view.OwnerID())
		if err != nil {
			return nil, err
		}
	}
	define, err := d.finishDefinition()
	return &plan.Refresh{Define: define, View: view, Mode: lock.AccessExclusive}, err
}

// viewToRefresh checks all that is needed of the role that asks. What the plan needs after that is needed of the owner.
func (d *materializedDefiner) viewToRefresh(name *pg.RangeVar) (*schema.Table, error) {
	object, isIndex, err := d.ownRelation(name, false)
	if err != nil {
		return nil, err
	}
	if isIndex || !schema.IsMaterialized(object) {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "\"%s\" is not a materialized view", name.Relname)
	}
	err = d.Plan.Authorize(d.Rights)
	d.Plan.Needs = nil
	return object.(*schema.Table), err
}

func (d *materializedDefiner) refreshConcurrently(view *schema.Table, skipData bool) (plan.Statement, error) {
	isKey := func(index schema.Index) bool { return index.Unique && !index.Computed() }
	switch {
	case !view.Materialized.Populated:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "CONCURRENTLY cannot be used when the materialized view is not populated")
	case skipData:
		return nil, sqlerr.New(sqlerr.SyntaxError, "CONCURRENTLY and WITH NO DATA options cannot be used together")
	case !slices.ContainsFunc(view.Indexes, isKey):
		const message = "cannot refresh materialized view \"%s\" concurrently"
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, message,
			parser.QuoteIdentifier(view.Schema)+"."+parser.QuoteIdentifier(view.Name.Name)).
			WithHint("Create a unique index with no WHERE clause on one or more columns of the materialized view.")
	}
	d.Lock(view, lock.Exclusive)
	rows, _ := d.Queries.From.Scan(view)
	d.ExposeKeys(rows)
	rules, err := d.Stored.BindRules(view)
	if err != nil {
		return nil, err
	}
	source, err := d.ViewQuery(schema.ViewOf(view), view.OwnerID())
	return &plan.Refresh{
		Define:     &plan.Define{Idle: d.idle, Verb: d.verb},
		View:       view,
		Mode:       lock.Exclusive,
		Difference: &plan.TableChange{Old: view, New: view, Rules: rules, Rows: rows, Source: source},
	}, err
}

// materializedActions are the commands of ALTER TABLE that a materialized view takes.
var materializedActions = []pg.AlterTableType{
	pg.AlterTableType_AT_ChangeOwner, pg.AlterTableType_AT_ReplicaIdentity,
	pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions,
	pg.AlterTableType_AT_SetStorage, pg.AlterTableType_AT_SetCompression,
	pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster,
	pg.AlterTableType_AT_SetAccessMethod, pg.AlterTableType_AT_SetTableSpace,
	pg.AlterTableType_AT_SetRelOptions, pg.AlterTableType_AT_ResetRelOptions,
}

// namesMaterialized reports whether an ALTER is for alter. ALTER TABLE also takes a materialized view.
func (d *materializedDefiner) namesMaterialized(stmt *pg.AlterTableStmt) bool {
	if stmt.Objtype != pg.ObjectType_OBJECT_TABLE {
		return stmt.Objtype == pg.ObjectType_OBJECT_MATVIEW
	}
	ref, _ := d.Names.Reference(stmt.Relation) // whose error comes again
	object, isIndex := d.Names.Find(ref)
	return !isIndex && schema.IsMaterialized(object)
}

func (d *materializedDefiner) alter(stmt *pg.AlterTableStmt) error {
	view, err := d.alteredRelation(stmt.Relation, pg.ObjectType_OBJECT_MATVIEW, stmt.MissingOk)
	if view == nil {
		return err
	}
	edit := d.editLocked(view.(*schema.Table), alterTableMode(stmt))
	for _, node := range stmt.Cmds {
		command := node.GetAlterTableCmd()
		if !slices.Contains(materializedActions, command.Subtype) {
			return errAlterAction(command, view)
		}
		if err := edit.alter(command); err != nil {
			return err
		}
	}
	return nil
}

// renamesMaterialized reports whether a statement is an ALTER MATERIALIZED VIEW.
func renamesMaterialized(stmt *pg.RenameStmt) bool {
	return stmt.RenameType == pg.ObjectType_OBJECT_MATVIEW || stmt.RelationType == pg.ObjectType_OBJECT_MATVIEW
}

func (d *materializedDefiner) rename(stmt *pg.RenameStmt) error {
	d.Plan.Tag = "ALTER MATERIALIZED VIEW"
	view, err := d.alteredRelation(stmt.Relation, pg.ObjectType_OBJECT_MATVIEW, stmt.MissingOk)
	if view == nil {
		return err
	}
	edit := d.editLocked(view.(*schema.Table), lock.AccessExclusive)
	if stmt.RenameType == pg.ObjectType_OBJECT_COLUMN {
		return edit.renameColumn(stmt.Subname, stmt.Newname)
	}
	edit.New.Name.Name = stmt.Newname
	_, err = d.exists(edit.New.Name, false)
	return err
}
