package ddl

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// rowTypeChange is a change to the columns of a table or a view, as those who use its row type see it.
// A stored record holds its fields by position, so the tables that have a column of the type are rewritten.
type rowTypeChange struct {
	*definer
	old, relation schema.Object
	// sources has, for each column, its old position or -1.
	sources []int
	// setsValues is set if a column gets another type, or a new one a default. No stored record could follow that.
	setsValues bool
}

// followRowTypes passes the statement's changes of columns on to the users of the relations' row types.
func (d *definer) followRowTypes() error {
	var changes []*rowTypeChange
	for _, edit := range d.edits {
		if edit.Old != nil && edit.New != nil && !edit.onlyTypeFollowed {
			changes = append(changes, d.changeOfRowType(edit.Old, edit.New, edit.Fill))
		}
	}
	for _, change := range d.objects {
		if view, ok := change.New.(*schema.View); ok && change.Old != nil {
			if err := checkNesting(view.Header, view.Columns); err != nil {
				return err
			}
			changes = append(changes, d.changeOfRowType(change.Old, view, nil))
		}
	}
	for _, change := range changes {
		if err := change.updateUsers(); err != nil {
			return err
		}
	}
	return nil
}

// admitAllRowTypes must come before the new definitions are put in any catalog, which could not hold a type that contains itself.
func (d *definer) admitAllRowTypes() error {
	for _, edit := range d.edits {
		if edit.New == nil {
			continue
		}
		if err := d.admitRowTypes(edit.New, edit.Old); err != nil {
			return err
		}
	}
	return nil
}

// admitRowTypes checks the row types that a table's columns come to have, and keeps their relations from changing meanwhile.
func (d *definer) admitRowTypes(table, old *schema.Table) error {
	for _, column := range table.Columns {
		relation := d.Catalog.Object(schema.ID(column.Type.Innermost().OID))
		if !column.Type.IsComposite() || !lookup.IsRelation(relation) {
			continue
		}
		if relation.Head().Database == schema.Shared {
			return sqlerr.Unsupported("the row type of a system catalog in a table")
		}
		if old == nil || !slices.Contains(schema.UsedBy(old), relation.Head().ID) {
			d.Lock(relation, lock.RowExclusive) // a mode in which an outdated snapshot fails
		}
	}
	return checkNesting(table.Header, table.Columns)
}

// checkNesting bounds the records within a relation's row.
func checkNesting(relation schema.Header, columns []schema.Column) error {
	for _, column := range columns {
		switch t := column.Type.Type; {
		case relation.ID != 0 && contains(t, relation.ID):
			return errMemberOfItself(relation.Name)
		case t.Depth() > maxCompositeDepth:
			return errNestedTooDeeply
		case countFields(t) > maxCompositeFields:
			return errTooManyFields
		}
	}
	return nil
}

func (d *definer) changeOfRowType(old, relation schema.Object, fill map[schema.ColumnID]*plan.Expr) *rowTypeChange {
	c := &rowTypeChange{definer: d, old: old, relation: relation}
	before := schema.ColumnsOf(old)
	for _, column := range schema.ColumnsOf(relation) {
		source := slices.IndexFunc(before, func(was schema.Column) bool { return was.ID == column.ID })
		c.sources = append(c.sources, source)
		if fill[column.ID] != nil || source >= 0 && !sameValues(before[source], column) {
			c.setsValues = true
		}
	}
	return c
}

func sameValues(a, b schema.Column) bool {
	return a.Type.OID == b.Type.OID && a.Modifier == b.Modifier && a.Domain == b.Domain && a.Collation == b.Collation
}

func (c *rowTypeChange) rearranges() bool {
	return len(c.sources) != len(schema.ColumnsOf(c.old)) || slices.Contains(c.sources, -1)
}

func (c *rowTypeChange) updateUsers() error {
	sameName := func(a, b schema.Column) bool { return a.Name == b.Name }
	if !c.rearranges() && !c.setsValues && slices.EqualFunc(schema.ColumnsOf(c.old), schema.ColumnsOf(c.relation), sameName) {
		return nil
	}
	users := c.users()
	if users == nil {
		return nil
	}
	id := c.old.Head().ID
	changed := c.Catalog.With(schema.Change{ID: id, Object: c.relation})
	for _, user := range users {
		relinked := changed.Object(user.Head().ID)
		if err := checkNesting(user.Head(), schema.ColumnsOf(relinked)); err != nil {
			return err
		}
		if table, ok := user.(*schema.Table); ok {
			if err := c.updateTable(table, relinked.(*schema.Table)); err != nil {
				return err
			}
		}
		if c.tryBinding(relinked, changed) != nil && c.tryBinding(user, c.Catalog) == nil {
			return sqlerr.Unsupported("changing a row type that %s relies on", c.describeObject(user))
		}
	}
	c.Catalog = changed // in which the rewritten tables' expressions are bound
	return nil
}

// users returns the objects that the statement keeps, and that may come across a value of the type.
// The views and standard bodies on the relation itself are left to checkDependentViews.
func (c *rowTypeChange) users() []schema.Object {
	var users []schema.Object
	for _, user := range c.Catalog.Users(c.old.Head().ID) {
		if !schema.HasText(user) || slices.ContainsFunc(schema.ColumnsOf(user), c.isUsedBy) {
			users = append(users, user)
			users = append(users, c.Catalog.TransitiveUsers(user.Head().ID)...)
		}
	}
	users = slices.DeleteFunc(users, func(user schema.Object) bool { return user == c.old || c.drops.dropped[user] })
	if len(users) == 0 {
		return nil
	}
	return schema.SortedByID(users)
}

func (c *rowTypeChange) isUsedBy(column schema.Column) bool {
	return contains(column.Type.Type, c.old.Head().ID)
}

func (c *rowTypeChange) updateTable(table, relinked *schema.Table) error {
	for i, column := range table.Columns {
		switch {
		case !c.isUsedBy(column):
			continue
		case c.setsValues:
			const message = "cannot alter table \"%s\" because column \"%s.%s\" uses its row type"
			return sqlerr.New(sqlerr.FeatureNotSupported, message, c.old.Head().Name.Name, table.Name.Name, column.Name)
		case !c.rearranges():
			continue
		}
		edit := c.editLocked(table, lock.AccessExclusive)
		if edit.New == nil || edit.New.Ordinal(column.ID) < 0 {
			continue
		}
		if edit.Fill[column.ID] != nil {
			return sqlerr.Unsupported("changing two row types that column %s of %s holds", column.Name, c.describeObject(table))
		}
		c.needsIdle("ALTER TABLE", table)
		t := relinked.Columns[i].Type
		rearrange := &functions.Function{Name: "rearrange", Result: t.Type}
		rearrange.Scalar = func(_ *functions.Context, args []types.Value) (types.Value, error) {
			return c.rearranged(column.Type.Type, args[0])
		}
		edit.New.Columns[edit.New.Ordinal(column.ID)].Type = t
		edit.Fill[column.ID] = build.Call(rearrange, edit.oldColumns.Columns[i].Expr)
		edit.onlyTypeFollowed = true
		edit.rebuild()
	}
	return nil
}

// rearranged returns a value of type t in which each row of the relation, at any depth, has the new columns.
func (c *rowTypeChange) rearranged(t *types.Type, v types.Value) (_ types.Value, err error) {
	id := c.old.Head().ID
	switch {
	case v.IsNull() || !contains(t, id):
		return v, nil
	case t.Element != nil:
		return v.List().Map(func(item types.Value) (types.Value, error) { return c.rearranged(t.Element, item) })
	case t.OID == uint32(id):
		return pickFields(v, c.sources), nil
	}
	items := slices.Clone(v.List().Items)
	for i, field := range t.Fields {
		items[i], err = c.rearranged(field.Type.Type, items[i])
		if err != nil {
			return types.Null, err
		}
	}
	return types.NewRecord(items), nil
}

// pickFields returns a record of another's fields at some positions, with NULL for -1.
func pickFields(record types.Value, sources []int) types.Value {
	items := make([]types.Value, len(sources))
	for i, source := range sources {
		if source >= 0 {
			items[i] = record.List().Items[source]
		}
	}
	return types.NewRecord(items)
}

// tryBinding returns the error, if any, of binding all the stored text of an object in a catalog.
func (d *definer) tryBinding(object schema.Object, catalog *schema.Catalog) (err error) {
	trial := bind.New(d.Request)
	trial.Catalog = catalog
	columns := schema.ColumnsOf(object)
	switch object := object.(type) {
	case *schema.Table:
		_, err = trial.Stored.BindRules(object)
		if err == nil && object.Materialized != nil {
			_, err = trial.StoredText(object)
		}
	case *schema.View:
		_, _, err = trial.Queries.From.View(object)
	case *schema.Policy:
		_, err = trial.StoredText(object)
	case *schema.Domain:
		columns = []schema.Column{object.Value}
		_, err = trial.Domains.Check(plan.NewConst(object.Value.Type.Type, types.Null), object.ID)
	case *schema.Routine:
		for i := 0; err == nil && i < len(object.Parameters); i++ {
			_, err = trial.Stored.BindParameterDefault(object.Parameters[i])
		}
		if err == nil && object.Standard != nil {
			_, err = trial.StoredText(object)
		}
	}
	if err == nil {
		_, err = trial.Stored.BindTriggers(object)
	}
	for i := 0; err == nil && i < len(columns); i++ {
		_, err = trial.Stored.BindDefault(&columns[i])
	}
	return err
}
