package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// needsIdle notes a table that no cursor of the session may be reading.
func (d *definer) needsIdle(verb string, table *schema.Table) {
	d.idle = append(d.idle, table)
	d.verb = cmp.Or(d.verb, verb)
}

// edit returns the statement's change to an existing table.
func (d *definer) edit(table *schema.Table) *tableEdit {
	if edit := d.editsOf[table]; edit != nil {
		return edit
	}
	edit := d.newEdit(table.Clone())
	edit.Old = table
	d.editsOf[table] = edit
	var rows *scope.Relation
	edit.Rows, rows = d.Queries.From.Scan(table)
	edit.oldColumns = rows.Namespace()
	d.ExposeKeys(edit.Rows)
	return edit
}

func (d *definer) newEdit(table *schema.Table) *tableEdit {
	edit := &tableEdit{definer: d, TableChange: plan.TableChange{
		New: table, Fill: map[schema.ColumnID]*plan.Expr{}, Serials: map[schema.ColumnID]schema.Sequence{},
	}}
	edit.indexes = &indexEdit{edit}
	edit.constraints = &constraintEdit{edit}
	d.edits = append(d.edits, edit)
	return edit
}

// editNamed is edit by name, for the table's owner. With missingOK, it returns nil for a missing table.
func (d *definer) editNamed(node *pg.RangeVar, mode lock.Mode, missingOK bool) (*tableEdit, error) {
	return d.editIf(node, mode, missingOK, d.mustOwn)
}

// editWith is editNamed for any role that has a privilege. It takes no materialized view.
func (d *definer) editWith(privilege schema.Privileges, node *pg.RangeVar, mode lock.Mode) (*tableEdit, error) {
	return d.editIf(node, mode, false, func(table schema.Object) error {
		if schema.IsMaterialized(table) {
			return sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not a table", node.Relname)
		}
		return d.Rights.RequireOnColumns(table, privilege, nil)
	})
}

func (d *definer) editIf(node *pg.RangeVar, mode lock.Mode, missingOK bool, allow func(schema.Object) error) (*tableEdit, error) {
	ref, err := d.Names.Reference(node)
	if err != nil {
		return nil, err
	}
	ref.Offset = -1 // PostgreSQL gives DDL's errors no position
	table, err := d.Names.UserTable(ref, mode)
	if missingOK && sqlerr.Is(err, sqlerr.UndefinedTable) {
		d.Notice(sqlerr.SuccessfulCompletion, "relation \"%s\" does not exist, skipping", node.Relname)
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

// editIndex returns the change to the table that has the named index.
func (d *definer) editIndex(ref lookup.Reference, mode lock.Mode) (*tableEdit, error) {
	object, isIndex := d.Names.Find(ref)
	if object == nil {
		return nil, ref.NotFound()
	}
	if !isIndex {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "\"%s\" is not an index", ref.Name.Name)
	}
	if err := d.mustOwnNamed(object, ref.Name.Name); err != nil {
		return nil, err
	}
	return d.editLocked(object.(*schema.Table), mode), nil
}

// tableEdit builds one table's new definition.
type tableEdit struct {
	*definer
	plan.TableChange
	indexes     *indexEdit
	constraints *constraintEdit
	// mode is the strongest in which editLocked has locked the table.
	mode lock.Mode
	// dropping names the part of the table that is being dropped, for messages.
	dropping string
	// oldColumns is what USING sees.
	oldColumns scope.Namespace
	// onlyTypeFollowed is set if its rows are only rewritten for a change to a type, such as an enum's new label.
	onlyTypeFollowed bool
	// columnConstraints were written in ADD COLUMN, and wait for their pass.
	columnConstraints []*pg.Constraint
}

func (t *tableEdit) truncates() bool { return t.Old != nil && t.New != nil && t.Rows == nil }

// computesOnRows reports whether the statement evaluates, for the table's existing rows, expressions that it has written itself.
func (t *tableEdit) computesOnRows() bool {
	if t.Old == nil || t.New == nil || t.onlyTypeFollowed {
		return false
	}
	isNewIndex := func(index schema.Index) bool { return index.OID() == 0 }
	isNewCheck := func(check schema.Check) bool {
		isSame := func(old schema.Check) bool { return old.Expression == check.Expression && !old.NotValid }
		return !check.NotValid && !slices.ContainsFunc(t.Old.Checks, isSame)
	}
	return len(t.Fill)+len(t.Verify) > 0 || slices.ContainsFunc(t.New.Indexes, isNewIndex) || slices.ContainsFunc(t.New.Checks, isNewCheck)
}

// finish checks what can only be checked of a whole new definition, and binds its expressions.
func (t *tableEdit) finish() (err error) {
	if t.New == nil {
		return nil
	}
	if err := t.checkPartitioned(); err != nil {
		return err
	}
	for _, r := range t.Catalog.References(t.New) {
		if parent := t.editsOf[r.Parent]; parent != nil {
			r.Parent = parent.New
		}
		if err := checkReference(r); err != nil {
			return err
		}
		if len(t.Fill) > 0 {
			t.Lock(r.Parent, lock.ShareRowExclusive)
		}
	}
	t.Rules, err = t.Stored.BindRules(t.New)
	if err != nil {
		return sqlerr.From(err).Unplaced()
	}
	for i, check := range t.New.Checks {
		if check.NotValid {
			t.Rules.Checks[i] = nil
		}
	}
	if err := t.indexes.retypeIndexes(); err != nil {
		return err
	}
	return t.indexes.settleCollations()
}

// rebuild makes the executor write the table's rows and indexes anew.
func (t *tableEdit) rebuild() {
	for i := range t.New.Indexes {
		t.New.Indexes[i].Rebuild()
	}
}

// editLocked is edit under a lock in mode, which is at least ShareUpdateExclusive.
func (d *definer) editLocked(table *schema.Table, mode lock.Mode) *tableEdit {
	d.Lock(table, mode)
	edit := d.edit(table)
	edit.mode = max(edit.mode, mode)
	edit.Concurrent = edit.mode == lock.ShareUpdateExclusive
	if mode == lock.ShareUpdateExclusive {
		// That mode lets a GRANT run, which also replaces the definition. Both lock the name.
		d.Plan.Names = append(d.Plan.Names, table.Name)
	}
	return edit
}
