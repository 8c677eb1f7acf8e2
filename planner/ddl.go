package planner

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// definer plans one DDL statement by working out each table's new definition.
// The executor derives the work on rows and indexes from the difference.
type definer struct {
	*binder
	edits []*tableEdit
	// objects are the changes to what is not a table.
	objects []plan.ObjectChange
	// drops is set in a DROP.
	drops bool
	// cascade is set if what depends on a dropped object goes with it.
	cascade bool
	// doomed lists the whole objects that are dropped, and dropped is the same as a set.
	doomed     []schema.Object
	dropped    map[schema.Object]bool
	casualties []casualty
	// idle and verb are as in a plan.Define.
	idle []*schema.Table
	verb string
}

func (b *binder) definition(node *pg.Node) (plan.Statement, error) {
	d := &definer{binder: b, drops: node.GetDropStmt() != nil}
	b.plan.Params = nil // DDL takes none
	planned, err := d.accessDefinition(node)
	if !planned {
		planned, err = d.typeDefinition(node)
	}
	if planned {
		node = nil
	}
	switch n := node.GetNode().(type) {
	case nil:
	case *pg.Node_CreateStmt:
		b.plan.Tag, err = "CREATE TABLE", d.createTable(n.CreateStmt)
	case *pg.Node_IndexStmt:
		b.plan.Tag, err = "CREATE INDEX", d.createIndex(n.IndexStmt)
	case *pg.Node_AlterTableStmt:
		err = d.alterTable(n.AlterTableStmt)
	case *pg.Node_VacuumStmt:
		return d.vacuum(n.VacuumStmt)
	case *pg.Node_ReindexStmt:
		err = d.reindex(n.ReindexStmt)
	case *pg.Node_RenameStmt:
		err = d.rename(n.RenameStmt)
	case *pg.Node_DropStmt:
		err = d.drop(n.DropStmt)
	case *pg.Node_ViewStmt:
		b.plan.Tag, err = "CREATE VIEW", d.createView(n.ViewStmt)
	case *pg.Node_CreateSchemaStmt:
		b.plan.Tag, err = "CREATE SCHEMA", d.createSchema(n.CreateSchemaStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		err = d.setSchema(n.AlterObjectSchemaStmt)
	case *pg.Node_AlterOwnerStmt:
		err = d.alterOwner(n.AlterOwnerStmt)
	case *pg.Node_CommentStmt:
		b.plan.Tag, err = "COMMENT", d.comment(n.CommentStmt)
	case *pg.Node_TruncateStmt:
		b.plan.Tag, err = "TRUNCATE TABLE", d.truncate(n.TruncateStmt)
	default:
		err = unsupportedNode(node)
	}
	return d.conclude(err)
}

// conclude completes the plan, unless planning it has failed with err.
func (d *definer) conclude(err error) (plan.Statement, error) {
	if err == nil {
		err = d.refuseStoredRowTypes()
	}
	if err == nil {
		err = d.refuseUntrackedNames()
	}
	if err == nil {
		err = d.refuseBuiltin()
	}
	if err == nil {
		err = d.settleDependents()
	}
	if err == nil {
		err = d.settleOwners()
	}
	if !slices.ContainsFunc(d.edits, func(edit *tableEdit) bool { return edit.Source != nil }) { // no query runs
		d.plan.Needs = slices.DeleteFunc(d.plan.Needs, func(need plan.Need) bool { return !isOnSchema(need) })
	}
	define := &plan.Define{Objects: d.objects, Idle: d.idle, Verb: d.verb}
	for _, edit := range d.edits {
		if err == nil {
			err = edit.finish()
		}
		define.Changes = append(define.Changes, edit.TableChange)
	}
	return define, err
}

// needsIdle notes a table that no cursor of the session may be reading.
func (d *definer) needsIdle(verb string, table *schema.Table) {
	d.idle, d.verb = append(d.idle, table), cmp.Or(d.verb, verb)
}

// edit returns the statement's change to an existing table.
func (d *definer) edit(table *schema.Table) *tableEdit {
	if i := slices.IndexFunc(d.edits, func(e *tableEdit) bool { return e.Old == table }); i >= 0 {
		return d.edits[i]
	}
	edit := d.newEdit(table.Clone())
	edit.Old = table
	var rows *relation
	edit.Rows, rows = d.scan(table)
	edit.oldColumns = rows.namespace()
	d.exposeKeys(edit.Rows)
	return edit
}

func (d *definer) newEdit(table *schema.Table) *tableEdit {
	edit := &tableEdit{definer: d, TableChange: plan.TableChange{
		New: table, Fill: map[schema.ColumnID]*plan.Expr{}, Serials: map[schema.ColumnID]schema.Sequence{},
	}}
	d.edits = append(d.edits, edit)
	return edit
}

// editNamed is edit by name, for the table's owner. With missingOK, it returns nil for a missing table.
func (d *definer) editNamed(node *pg.RangeVar, mode lock.Mode, missingOK bool) (*tableEdit, error) {
	return d.editIf(node, mode, missingOK, d.mustOwn)
}

// editWith is editNamed for any role that has a privilege.
func (d *definer) editWith(privilege schema.Privileges, node *pg.RangeVar, mode lock.Mode) (*tableEdit, error) {
	return d.editIf(node, mode, false, func(table schema.Object) error { return d.Rights.Require(table, privilege) })
}

func (d *definer) editIf(node *pg.RangeVar, mode lock.Mode, missingOK bool, allow func(schema.Object) error) (*tableEdit, error) {
	ref, err := d.reference(node)
	if err != nil {
		return nil, err
	}
	ref.offset = -1 // PostgreSQL gives DDL's errors no position
	table, err := d.userTable(ref, mode)
	if missingOK && sqlerr.Is(err, sqlerr.UndefinedTable) {
		d.notice(sqlerr.SuccessfulCompletion, "relation \"%s\" does not exist, skipping", node.Relname)
		return nil, nil
	}
	if err == nil {
		err = allow(table)
	}
	if err != nil {
		return nil, err
	}
	return d.editLocked(table, mode), nil
}

// exists reports whether a name is taken, and notes that IF NOT EXISTS skips it.
// The name is locked, so that a transaction that is creating it is waited for.
func (d *definer) exists(name schema.Name, ifNotExists bool) (bool, error) {
	d.plan.Names = append(d.plan.Names, name)
	switch {
	case d.Catalog.Lookup(name) == nil:
		return false, nil
	case schema.IsType(d.Catalog.Lookup(name)):
		return true, duplicateType(name)
	case !ifNotExists:
		return true, sqlerr.New(sqlerr.DuplicateTable, "relation \"%s\" already exists", name.Name)
	}
	d.notice(sqlerr.DuplicateTable, "relation \"%s\" already exists, skipping", name.Name)
	return true, nil
}

var onCommitActions = map[pg.OnCommitAction]schema.OnCommit{
	pg.OnCommitAction_ONCOMMIT_DELETE_ROWS: schema.DeleteRows, pg.OnCommitAction_ONCOMMIT_DROP: schema.DropTable,
}

// newTable starts a table without columns. It returns nil if there is to be none.
func (d *definer) newTable(node *pg.RangeVar, onCommit pg.OnCommitAction, ifNotExists bool) (*tableEdit, error) {
	name, err := d.creationName(node)
	if err != nil {
		return nil, err
	}
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP && !name.Temporary() {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables")
	}
	if exists, err := d.exists(name, ifNotExists); exists {
		return nil, err
	}
	return d.newEdit(&schema.Table{Header: schema.Header{Name: name}, Indexes: []schema.Index{{}}, OnCommit: onCommitActions[onCommit]}), nil
}

func (d *definer) createTable(stmt *pg.CreateStmt) error {
	if err := cmp.Or(checkTablespace(stmt.Tablespacename), checkTableMethod(stmt.AccessMethod), checkParameters(tableParameters, stmt.Options)); err != nil {
		return err
	}
	edit, err := d.newTable(stmt.Relation, stmt.Oncommit, stmt.IfNotExists)
	if edit == nil {
		return err
	}
	edit.admitOwnName()
	var likes []*likeness
	var keys []*pg.Constraint
	for _, element := range stmt.TableElts {
		switch n := element.Node.(type) {
		case *pg.Node_ColumnDef:
			if edit.New.OrdinalOf(n.ColumnDef.Colname) >= 0 {
				return duplicateColumn(n.ColumnDef.Colname)
			}
			own, err := edit.addColumn(n.ColumnDef)
			if err != nil {
				return err
			}
			keys = append(keys, own...)
		case *pg.Node_Constraint:
			keys = append(keys, n.Constraint)
		case *pg.Node_TableLikeClause:
			like, err := edit.addLikeColumns(n.TableLikeClause)
			if err != nil {
				return err
			}
			likes = append(likes, like)
		default:
			return unsupportedNode(element)
		}
	}
	err = edit.addConstraints(keys)
	for i := 0; err == nil && i < len(likes); i++ {
		err = likes[i].addConstraints()
	}
	return err
}

func (d *definer) createIndex(stmt *pg.IndexStmt) error {
	method, err := checkIndexMethod(stmt)
	if err != nil {
		return err
	}
	if stmt.Concurrent {
		d.plan.Standalone = "CREATE INDEX CONCURRENTLY"
	}
	// Share would let two builds run at once, and each replaces the table's whole definition.
	edit, err := d.editNamed(stmt.Relation, lock.ShareRowExclusive, false)
	if err == nil {
		err = d.mustCreateIn(d.Rights, edit.Old.Schema)
	}
	if err != nil {
		return err
	}
	d.needsIdle("CREATE INDEX", edit.Old)
	index, err := edit.index(stmt, method)
	if err != nil {
		return err
	}
	if stmt.Idxname != "" {
		if exists, err := d.exists(edit.New.Sibling(index.Name), stmt.IfNotExists); exists {
			d.edits = nil
			return err
		}
	}
	return edit.addIndex(index, "idx")
}

func (d *definer) truncate(stmt *pg.TruncateStmt) error {
	for _, node := range stmt.Relations {
		edit, err := d.editWith(schema.Truncate, node.GetRangeVar(), lock.AccessExclusive)
		if err != nil {
			return err
		}
		edit.empty(stmt)
	}
	for i := 0; stmt.Behavior == pg.DropBehavior_DROP_CASCADE && i < len(d.edits); i++ {
		for _, reference := range d.Catalog.Referrers(d.edits[i].Old.ID) {
			if err := d.Rights.Require(reference.Child, schema.Truncate); err != nil {
				return err
			}
			if child := d.edit(reference.Child); !child.truncates() {
				d.lock(reference.Child, lock.AccessExclusive)
				d.notice(sqlerr.SuccessfulCompletion, "truncate cascades to table \"%s\"", reference.Child.Name.Name)
				child.empty(stmt)
			}
		}
	}
	for i := 0; stmt.RestartSeqs && i < len(d.edits); i++ {
		for _, sequence := range d.Catalog.SequencesOf(d.edits[i].Old.ID) {
			if err := d.mustOwn(sequence); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tableEdit) empty(stmt *pg.TruncateStmt) {
	t.needsIdle("TRUNCATE", t.Old)
	t.rebuild()
	t.Rows = nil
	t.RestartSerials = stmt.RestartSeqs
}

func (d *definer) drop(stmt *pg.DropStmt) error {
	d.plan.Tag = "DROP " + featureName(stmt.RemoveType.String())
	d.cascade = stmt.Behavior == pg.DropBehavior_DROP_CASCADE
	wantIndex := stmt.RemoveType == pg.ObjectType_OBJECT_INDEX
	if stmt.RemoveType == pg.ObjectType_OBJECT_SCHEMA {
		return d.dropSchemas(stmt)
	}
	if !wantIndex && stmt.RemoveType != pg.ObjectType_OBJECT_TABLE && stmt.RemoveType != pg.ObjectType_OBJECT_VIEW {
		return sqlerr.Unsupported("%s", d.plan.Tag)
	}
	if stmt.Concurrent && (len(stmt.Objects) > 1 || stmt.Behavior == pg.DropBehavior_DROP_CASCADE) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support CASCADE or dropping multiple objects")
	}
	if stmt.Concurrent {
		d.plan.Standalone = "DROP INDEX CONCURRENTLY"
	}
	for _, object := range stmt.Objects {
		ref, err := d.dottedName(words(object.GetList().Items))
		if err != nil {
			return err
		}
		switch found, _ := d.find(ref); {
		case found == nil:
			err = d.dropMissing(stmt, ref)
		case wantIndex:
			err = d.dropIndex(ref)
		default:
			found, err = d.userRelation(ref, stmt.RemoveType)
			if err == nil {
				d.dropObject(found)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *definer) dropMissing(stmt *pg.DropStmt, ref reference) error {
	err := sqlerr.New(sqlerr.UndefinedTable, "%s \"%s\" does not exist", strings.ToLower(featureName(stmt.RemoveType.String())), ref.Name.Name)
	if ref.Schema != "" && !d.hasSchema(ref.Schema) {
		err = schema.UndefinedSchema(ref.Schema)
	} else if stmt.RemoveType == pg.ObjectType_OBJECT_INDEX {
		err.Code = sqlerr.UndefinedObject
	}
	if !stmt.MissingOk {
		return err
	}
	d.notice(sqlerr.SuccessfulCompletion, "%s, skipping", err.Message)
	return nil
}

// editIndex returns the change to the table that has the named index.
func (d *definer) editIndex(ref reference, mode lock.Mode) (*tableEdit, error) {
	object, isIndex := d.find(ref)
	if object == nil {
		return nil, ref.undefined()
	}
	if !isIndex {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not an index", ref.Name.Name)
	}
	if err := d.mustOwnNamed(object, ref.Name.Name); err != nil {
		return nil, err
	}
	return d.editLocked(object.(*schema.Table), mode), nil
}

func (d *definer) dropIndex(ref reference) error {
	edit, err := d.editIndex(ref, lock.AccessExclusive)
	if err != nil {
		return err
	}
	name := ref.Name.Name
	if edit.Old.Indexes[edit.Old.IndexNamed(name)].Constraint {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop index %[1]s because constraint %[1]s on table %[2]s requires it", name, edit.Old.Name.Name).
			WithHint("You can drop constraint %s on table %s instead.", name, edit.Old.Name.Name)
	}
	edit.dropping = "index " + name
	edit.dropIndexes(func(index schema.Index) bool { return index.Name == name })
	return nil
}

func (d *definer) rename(stmt *pg.RenameStmt) error {
	d.plan.Tag = "ALTER TABLE"
	switch kind := stmt.RenameType; {
	case d.renamesView(stmt):
		return d.renameView(stmt)
	case kind == pg.ObjectType_OBJECT_SCHEMA:
		d.plan.Tag = "ALTER SCHEMA"
		return d.renameSchema(stmt.Subname, stmt.Newname)
	case kind == pg.ObjectType_OBJECT_INDEX:
		d.plan.Tag = "ALTER INDEX"
		return d.renameIndex(stmt)
	case kind == pg.ObjectType_OBJECT_COLUMN && stmt.RelationType == pg.ObjectType_OBJECT_TABLE:
	case kind != pg.ObjectType_OBJECT_TABLE && kind != pg.ObjectType_OBJECT_TABCONSTRAINT:
		return sqlerr.Unsupported("ALTER %s ... RENAME", featureName(kind.String()))
	}
	edit, err := d.editNamed(stmt.Relation, lock.AccessExclusive, stmt.MissingOk)
	if edit == nil {
		return err
	}
	if stmt.RenameType == pg.ObjectType_OBJECT_COLUMN {
		return edit.renameColumn(stmt.Subname, stmt.Newname)
	}
	name := &edit.New.Name.Name
	if stmt.RenameType == pg.ObjectType_OBJECT_TABCONSTRAINT {
		if name, _ := edit.constraintFields(stmt.Subname); name != nil {
			*name, err = edit.constraintName(stmt.Newname, nil, "")
			edit.sortChecks()
			return err
		}
		i := edit.constraintNamed(stmt.Subname)
		if i < 0 {
			return sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" for table \"%s\" does not exist", stmt.Subname, *name)
		}
		name = &edit.New.Indexes[i].Name
	}
	*name = stmt.Newname
	_, err = d.exists(edit.New.Sibling(stmt.Newname), false)
	return err
}

func (d *definer) renameIndex(stmt *pg.RenameStmt) error {
	ref, err := d.reference(stmt.Relation)
	if err != nil {
		return err
	}
	ref.offset = -1
	edit, err := d.editIndex(ref, lock.ShareUpdateExclusive)
	if stmt.MissingOk && sqlerr.Is(err, sqlerr.UndefinedTable) {
		d.notice(sqlerr.SuccessfulCompletion, "%s, skipping", err)
		return nil
	}
	if err != nil {
		return err
	}
	edit.New.Indexes[edit.New.IndexNamed(ref.Name.Name)].Name = stmt.Newname
	_, err = d.exists(edit.New.Sibling(stmt.Newname), false)
	return err
}
