package ddl

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// A statement changes the table that it names. Each child then follows what differs in its parent, and its own children follow it.

// withChildren makes a change to the table, refuses it if it breaks what the table inherits, and passes it down.
// With only, the statement has said ONLY.
func (t *tableEdit) withChildren(only bool, change func() error) error {
	t.origin = t.Old
	before := t.New.Clone()
	if err := change(); err != nil {
		return err
	}
	if err := cmp.Or(t.checkInheritedKept(before), t.checkCopiesKept(before)); err != nil {
		return err
	}
	if t.New.IsPartitioned() && len(t.New.ForeignKeys) > len(before.ForeignKeys) {
		switch added := t.New.ForeignKeys[len(t.New.ForeignKeys)-1]; {
		case only:
			return wrongKind("cannot use ONLY for foreign key on partitioned table \"%s\"", t.New.Name.Name)
		case added.NotValid:
			return wrongKind("cannot add NOT VALID foreign key on partitioned table \"%s\"", t.New.Name.Name)
		}
	}
	return t.passDown(before, only)
}

func (t *tableEdit) passDown(before *schema.Table, only bool) error {
	children := t.Catalog.Children(t.Old.ID)
	if children == nil || !differsForChildren(before, t.New) {
		return nil
	}
	if err := t.indexes.reserveOIDs(); err != nil {
		return err
	}
	for _, table := range children {
		child, err := t.editChild(table)
		if err != nil {
			return err
		}
		former := child.New.Clone()
		if err := child.follow(before, t, only); err != nil {
			return err
		}
		if err := child.passDown(former, only); err != nil {
			return err
		}
	}
	return nil
}

// editChild returns the change to a table below this one. As in PostgreSQL, an ALTER must own each.
func (t *tableEdit) editChild(table *schema.Table) (*tableEdit, error) {
	if err := t.mustOwn(table); err != nil && strings.HasPrefix(t.Plan.Tag, "ALTER") {
		return nil, err
	}
	child := t.editLocked(table, t.mode)
	child.dropping = cmp.Or(child.dropping, t.dropping)
	if slices.Contains(t.idle, t.Old) {
		t.needsIdle(t.verb, table)
	}
	return child, nil
}

func differsForChildren(a, b *schema.Table) bool {
	parts := func(t *schema.Table) []any {
		if t.IsPartitioned() {
			return []any{t.Columns, t.Checks, t.Indexes, t.ForeignKeys, t.Triggers}
		}
		return []any{t.Columns, t.Checks}
	}
	return !reflect.DeepEqual(parts(a), parts(b))
}

// follow passes on what has changed in one of the table's parents.
func (t *tableEdit) follow(before *schema.Table, parent *tableEdit, only bool) error {
	for i := range parent.New.Columns {
		if err := t.followColumn(before, parent, &parent.New.Columns[i], only); err != nil {
			return err
		}
	}
	if err := t.constraints.followChecks(before, parent.New, only); err != nil {
		return err
	}
	if t.New.IsPartition() {
		if err := t.followParts(before, parent.New, only); err != nil {
			return err
		}
	}
	for _, former := range before.Columns {
		if ordinal := t.New.OrdinalOf(former.Name); ordinal >= 0 && parent.New.Ordinal(former.ID) < 0 {
			if err := t.followDrop(&t.New.Columns[ordinal], only); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tableEdit) followColumn(before *schema.Table, parent *tableEdit, original *schema.Column, only bool) error {
	position := before.Ordinal(original.ID)
	if position < 0 {
		return t.followNewColumn(parent, original, only)
	}
	former := &before.Columns[position]
	if former.Name != original.Name {
		return t.followRename(former.Name, original.Name, only)
	}
	column := &t.New.Columns[t.New.OrdinalOf(original.Name)]
	switch {
	case former.NotNull || !original.NotNull || column.NotNull:
	case !only:
		column.NotNull = true
	case t.New.IsPartition():
		return invalidTable("constraint must be added to child tables too").
			WithDetail("Column \"%s\" of relation \"%s\" is not already NOT NULL.", column.Name, t.New.Name.Name).
			WithHint("Do not specify the ONLY keyword.")
	}
	if former.Generated == nil && original.Generated != nil && column.Generated == nil {
		column.Generated = t.New.ExpressionLike(parent.New, original.Generated)
		column.Default = ""
		t.rebuild()
	}
	return nil
}

func (t *tableEdit) followNewColumn(parent *tableEdit, original *schema.Column, only bool) (err error) {
	switch ordinal := t.New.OrdinalOf(original.Name); {
	case only:
		return invalidTable("column must be added to child tables too")
	case original.Identity != "":
		return invalidTable("cannot recursively add identity column to table that has child tables")
	case ordinal >= 0:
		t.Notice(sqlerr.SuccessfulCompletion, "merging definition of column \"%s\" for child \"%s\"", original.Name, t.New.Name.Name)
		return t.checkChildType(&t.New.Columns[ordinal], original)
	case t.New.LastColumn >= build.MaxTableColumns:
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", build.MaxTableColumns)
	}
	column := inheritedColumn(*original)
	if sequence, isSerial := parent.Serials[original.ID]; isSerial {
		if sequence.ID == 0 {
			sequence.ID, err = t.NewID()
			parent.Serials[original.ID] = sequence
		}
		column.Default = sequence.NextValue()
		column.DefaultUses = []schema.ID{sequence.ID}
	}
	t.New.AddColumn(column)
	if value := parent.Fill[original.ID]; value != nil {
		t.fillNewColumn(&t.New.Columns[len(t.New.Columns)-1], value)
	}
	return err
}

func (t *tableEdit) followRename(from, to string, only bool) error {
	switch {
	case t.New.OrdinalOf(from) < 0: // it has been reached through another parent
		return nil
	case only:
		return invalidTable("inherited column \"%s\" must be renamed in child tables too", from)
	case t.inheritsFromOutside(hasColumn(from)):
		return invalidTable("cannot rename inherited column \"%s\"", from)
	}
	return t.renameColumn(from, to)
}

func (t *tableEdit) followDrop(column *schema.Column, only bool) error {
	switch {
	case only && t.New.IsPartition():
		return errOnlyPartitioned("drop column")
	case only:
		column.OnlyInherited = false
	case column.OnlyInherited && !t.inheritsColumn(column.Name):
		return t.dropColumn(*column)
	}
	return nil
}

func errOnlyPartitioned(action string) error {
	return invalidTable("cannot %s from only the partitioned table when partitions exist", action).
		WithHint("Do not specify the ONLY keyword.")
}

// alterDescendants repeats, in each table below this one, a command that sets something whatever it was before.
func (t *tableEdit) alterDescendants(command *pg.AlterTableCmd, only bool) error {
	if triggerFirings[command.Subtype] != "" && t.New.IsPartitioned() && !only {
		t.setCopiesFiring(command)
	}
	switch command.Subtype {
	case pg.AlterTableType_AT_ColumnDefault, pg.AlterTableType_AT_SetNotNull, pg.AlterTableType_AT_DropNotNull,
		pg.AlterTableType_AT_AlterColumnType, pg.AlterTableType_AT_DropExpression:
	default:
		return nil
	}
	for _, table := range t.Catalog.Descendants(t.Old) {
		if only {
			return t.checkOnly(command)
		}
		child, err := t.editChild(table)
		if err != nil {
			return err
		}
		if command.Subtype == pg.AlterTableType_AT_AlterColumnType && child.inheritsFromOutside(hasColumn(command.Name)) {
			return invalidTable("cannot alter inherited column \"%s\" of relation \"%s\"", command.Name, table.Name.Name)
		}
		if err := child.alter(command); err != nil {
			return err
		}
	}
	return nil
}

// checkOnly refuses ONLY where the table's children would no longer match it.
func (t *tableEdit) checkOnly(command *pg.AlterTableCmd) error {
	switch {
	case command.Subtype == pg.AlterTableType_AT_AlterColumnType:
		return invalidTable("type of inherited column \"%s\" must be changed in child tables too", command.Name)
	case command.Subtype == pg.AlterTableType_AT_DropExpression:
		return sqlerr.New(sqlerr.FeatureNotSupported, "ALTER TABLE / DROP EXPRESSION must be applied to child tables too")
	case command.Subtype == pg.AlterTableType_AT_DropNotNull && t.New.IsPartitioned():
		return errOnlyPartitioned("remove constraint")
	}
	return nil
}

// parents returns the table's, as the statement has left them so far.
func (t *tableEdit) parents() []*schema.Table {
	parents := t.Catalog.ParentsOf(t.New)
	for i, parent := range parents {
		if edit := t.editsOf[parent]; edit != nil {
			parents[i] = edit.New
		}
	}
	return parents
}

func hasColumn(name string) func(*schema.Table) bool {
	return func(table *schema.Table) bool { return table.OrdinalOf(name) >= 0 }
}

func (t *tableEdit) inheritsColumn(name string) bool {
	return slices.ContainsFunc(t.parents(), hasColumn(name))
}

func (t *tableEdit) inheritsCheck(name string) bool {
	return slices.ContainsFunc(t.parents(), func(parent *schema.Table) bool { return parent.PassesOn(name) })
}

// inheritsFromOutside reports whether a parent that the statement does not reach has something.
func (t *tableEdit) inheritsFromOutside(has func(*schema.Table) bool) bool {
	return slices.ContainsFunc(t.Catalog.ParentsOf(t.New), func(parent *schema.Table) bool {
		return parent != t.origin && !slices.Contains(t.Catalog.Ancestors(parent), t.origin) && has(parent)
	})
}

// checkInheritedKept refuses a statement's own change to the columns and checks that the table inherits.
func (t *tableEdit) checkInheritedKept(before *schema.Table) error {
	if len(t.New.Parents) == 0 {
		return nil
	}
	if t.New.IsPartition() && t.New.LastColumn > before.LastColumn {
		return wrongKind("cannot add column to a partition")
	}
	for i := range before.Columns {
		if err := t.checkColumnKept(&before.Columns[i]); err != nil {
			return err
		}
	}
	for _, former := range before.Checks {
		switch now := checkWith(t.New, former.Expression); {
		case !t.inheritsCheck(former.Name):
		case now == nil:
			return errInheritedConstraint(former.Name, t.New)
		case now.Name != former.Name:
			return invalidTable("cannot rename inherited constraint \"%s\"", former.Name)
		}
	}
	return nil
}

func (t *tableEdit) checkColumnKept(former *schema.Column) error {
	ordinal := t.New.Ordinal(former.ID)
	switch {
	case !t.inheritsColumn(former.Name):
		return nil
	case ordinal < 0:
		return invalidTable("cannot drop inherited column \"%s\"", former.Name)
	}
	parent := t.parents()[0]
	switch column := &t.New.Columns[ordinal]; {
	case column.Name != former.Name:
		return invalidTable("cannot rename inherited column \"%s\"", former.Name)
	case former.Generated != nil && column.Generated == nil:
		return invalidTable("cannot drop generation expression from inherited column")
	case t.New.IsPartition() && !column.NotNull && parent.Columns[parent.OrdinalOf(column.Name)].NotNull:
		return invalidTable("column \"%s\" is marked NOT NULL in parent table", column.Name)
	}
	return nil
}
