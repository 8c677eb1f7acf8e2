package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// editParent returns the change to a table that is about to get a child. It is redefined even if nothing changes, so that a
// transaction which knows it without that child cannot alter it.
func (d *definer) editParent(name *pg.RangeVar, mode lock.Mode) (*tableEdit, error) {
	object, isIndex, err := d.relationNamed(name, false)
	if err != nil {
		return nil, err
	}
	if _, isTable := object.(*schema.Table); !isTable || isIndex || schema.IsMaterialized(object) {
		return nil, wrongKind("inherited relation \"%s\" is not a table or foreign table", name.Relname)
	}
	return d.editNamed(name, mode, false)
}

// parentToInherit returns a table that INHERITS or INHERIT names.
func (t *tableEdit) parentToInherit(name *pg.RangeVar) (*schema.Table, error) {
	edit, err := t.editParent(name, lock.ShareUpdateExclusive)
	if err != nil {
		return nil, err
	}
	switch parent := edit.Old; {
	case parent.IsPartitioned():
		return nil, wrongKind("cannot inherit from partitioned table \"%s\"", name.Relname)
	case parent.IsPartition():
		return nil, wrongKind("cannot inherit from partition \"%s\"", name.Relname)
	case parent.Temporary() && !t.New.Temporary():
		return nil, wrongKind("cannot inherit from temporary relation \"%s\"", name.Relname)
	case slices.Contains(t.New.Parents, parent.ID):
		return nil, sqlerr.New(sqlerr.DuplicateTable, "relation \"%s\" would be inherited from more than once", name.Relname)
	}
	return edit.Old, nil
}

// inherits carries out the INHERITS of a new table, which has its own columns and none of its constraints yet.
func (t *tableEdit) inherits(stmt *pg.CreateStmt) error {
	if stmt.Partspec != nil {
		return invalidDefinition("cannot create partitioned table as inheritance child")
	}
	var parents []*schema.Table
	for _, node := range stmt.InhRelations {
		parent, err := t.parentToInherit(node.GetRangeVar())
		if err != nil {
			return err
		}
		parents = append(parents, parent)
		t.New.Parents = append(t.New.Parents, parent.ID)
	}
	return t.inheritAll(parents)
}

// inheritAll puts the columns of a new table's parents before its own, and gives it their checks.
func (t *tableEdit) inheritAll(parents []*schema.Table) error {
	own, serials := t.New.Clone(), t.Serials
	t.New.Columns = nil
	t.New.LastColumn = 0
	t.Serials = map[schema.ColumnID]schema.Sequence{}
	disputed := map[string]bool{}
	for _, parent := range parents {
		if err := t.inheritColumns(parent, disputed); err != nil {
			return err
		}
	}
	for position, column := range own.Columns {
		if err := t.addOwnColumn(position, column); err != nil {
			return err
		}
		if sequence, isSerial := serials[column.ID]; isSerial {
			t.Serials[t.New.ColumnLike(own, column.ID)] = sequence
		}
		disputed[column.Name] = disputed[column.Name] && column.Default == ""
	}
	if len(t.New.Columns) > build.MaxTableColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", build.MaxTableColumns)
	}
	for _, column := range t.New.Columns {
		if disputed[column.Name] {
			return sqlerr.New(sqlerr.InvalidColumnDefinition, "column \"%s\" inherits conflicting default values", column.Name).
				WithHint("To resolve the conflict, specify a default explicitly.")
		}
	}
	for _, source := range append([]*schema.Table{own}, parents...) {
		if err := t.inheritGenerated(source); err != nil {
			return err
		}
	}
	for _, parent := range parents {
		if err := t.constraints.inheritChecks(parent); err != nil {
			return err
		}
	}
	return nil
}

// inheritedColumn returns what a child takes of its parent's column, but for a generation expression. An identity is not passed on.
func inheritedColumn(original schema.Column) schema.Column {
	column := schema.Column{
		Name: original.Name, Type: original.Type, Modifier: original.Modifier, Domain: original.Domain, Collation: original.Collation,
		NotNull: original.NotNull, OnlyInherited: true,
	}
	if original.Identity == "" {
		column.Default = original.Default
		column.DefaultUses = original.DefaultUses
	}
	return column
}

// inheritColumns adds a parent's columns to a new table. It notes in disputed those for which two parents have different defaults.
func (t *tableEdit) inheritColumns(parent *schema.Table, disputed map[string]bool) error {
	for _, original := range parent.Columns {
		inherited := inheritedColumn(original)
		ordinal := t.New.OrdinalOf(original.Name)
		if ordinal < 0 {
			t.New.AddColumn(inherited)
			continue
		}
		t.Notice(sqlerr.SuccessfulCompletion, "merging multiple inherited definitions of column \"%s\"", original.Name)
		column := &t.New.Columns[ordinal]
		if err := checkSameType(column, &inherited, "inherited column \""+column.Name+"\" has a %s conflict"); err != nil {
			return err
		}
		column.NotNull = column.NotNull || inherited.NotNull
		if column.Default == "" {
			column.Default = inherited.Default
			column.DefaultUses = inherited.DefaultUses
		} else if inherited.Default != "" && inherited.Default != column.Default {
			disputed[column.Name] = true
		}
	}
	return nil
}

// checkSameType fails with a message in which %s stands for what differs.
func checkSameType(a, b *schema.Column, message string) error {
	switch {
	case a.Type.OID != b.Type.OID || a.Modifier != b.Modifier || a.Domain != b.Domain:
		return sqlerr.New(sqlerr.DatatypeMismatch, "%s", strings.Replace(message, "%s", "type", 1))
	case a.Collation != b.Collation:
		return sqlerr.New(sqlerr.CollationMismatch, "%s", strings.Replace(message, "%s", "collation", 1))
	}
	return nil
}

// addOwnColumn adds one that a new table declares at a position, or merges it with the inherited one of its name.
func (t *tableEdit) addOwnColumn(position int, own schema.Column) error {
	own.Generated = nil // which waits until all columns have their IDs
	ordinal := t.New.OrdinalOf(own.Name)
	switch {
	case ordinal < 0:
		t.New.AddColumn(own)
		return nil
	case ordinal == position:
		t.Notice(sqlerr.SuccessfulCompletion, "merging column \"%s\" with inherited definition", own.Name)
	default:
		t.Notice(sqlerr.SuccessfulCompletion, "moving and merging column \"%s\" with inherited definition", own.Name)
	}
	column := &t.New.Columns[ordinal]
	column.OnlyInherited = false
	column.Description = own.Description
	return cmp.Or(checkSameType(column, &own, "column \""+own.Name+"\" has a %s conflict"), mergeOwnColumn(column, own))
}

// mergeOwnColumn adds what a table says of an inherited column.
func mergeOwnColumn(column *schema.Column, own schema.Column) error {
	column.NotNull = column.NotNull || own.NotNull
	if own.Default == "" {
		return nil
	}
	if column.Generated != nil {
		return errInheritsGenerated(column)
	}
	column.Default = own.Default
	column.DefaultUses = own.DefaultUses
	column.Identity = own.Identity
	return nil
}

func errInheritsGenerated(column *schema.Column) error {
	return sqlerr.New(sqlerr.InvalidColumnDefinition, "column \"%s\" inherits from generated column but specifies its own value",
		column.Name)
}

// inheritGenerated gives a new table's columns the generation expressions that they have in another.
func (t *tableEdit) inheritGenerated(source *schema.Table) error {
	for _, original := range source.Columns {
		column := &t.New.Columns[t.New.OrdinalOf(original.Name)]
		switch {
		case original.Generated == nil:
		case column.Default != "", column.Generated != nil && !t.sameExpression(column.Generated, source, original.Generated):
			return errInheritsGenerated(column)
		default:
			column.Generated = t.New.ExpressionLike(source, original.Generated)
		}
	}
	return nil
}

// sameExpression reports whether an expression of the table means what one of another table would mean here. Either may be nil.
func (t *tableEdit) sameExpression(own *schema.Expression, other *schema.Table, theirs *schema.Expression) bool {
	if own == nil || theirs == nil {
		return own == theirs
	}
	row := t.NewRow(t.New)
	x, ownErr := t.Stored.BindExpression(own, t.New, row)
	y, theirErr := t.Stored.BindExpression(t.New.ExpressionLike(other, theirs), t.New, row)
	return ownErr == nil && theirErr == nil && t.Prover().Same(x, y)
}

// alterInherit carries out ALTER TABLE ... INHERIT.
func (t *tableEdit) alterInherit(name *pg.RangeVar) error {
	switch {
	case t.New.IsPartition():
		return wrongKind("cannot change inheritance of a partition")
	case t.New.IsPartitioned():
		return wrongKind("cannot change inheritance of partitioned table")
	}
	parent, err := t.parentToInherit(name)
	if err != nil {
		return err
	}
	if parent == t.Old || slices.Contains(t.Catalog.Ancestors(parent), t.Old) {
		return errCircular(parent, t.Old)
	}
	for _, above := range t.Catalog.Ancestors(parent) { // so that no other transaction closes a circle meanwhile
		t.Lock(above, lock.AccessShare)
	}
	t.noteNewRows(parent)
	return t.adoptParent(parent)
}

func errCircular(parent, child *schema.Table) error {
	return sqlerr.New(sqlerr.DuplicateTable, "circular inheritance not allowed").
		WithDetail("\"%s\" is already a child of \"%s\".", parent.Name.Name, child.Name.Name)
}

// adoptParent makes an existing table a child. It must already have all that it would inherit.
func (t *tableEdit) adoptParent(parent *schema.Table) error {
	for _, trigger := range t.New.Triggers {
		if trigger.ForEachRow && trigger.OldTable+trigger.NewTable != "" {
			const message = "trigger \"%s\" prevents table \"%s\" from becoming a partition or an inheritance child"
			return sqlerr.New(sqlerr.FeatureNotSupported, message, trigger.Name, t.New.Name.Name).
				WithDetail("ROW triggers with transition tables are not supported there.")
		}
	}
	for i := range parent.Columns {
		if t.New.OrdinalOf(parent.Columns[i].Name) < 0 {
			return sqlerr.New(sqlerr.DatatypeMismatch, "child table is missing column \"%s\"", parent.Columns[i].Name)
		}
	}
	for i := range parent.Columns {
		if err := t.checkColumnFits(parent, &parent.Columns[i]); err != nil {
			return err
		}
	}
	for _, original := range parent.Checks {
		switch own := t.New.CheckNamed(original.Name); {
		case original.NoInherit:
		case own == nil:
			return sqlerr.New(sqlerr.DatatypeMismatch, "child table is missing constraint \"%s\"", original.Name)
		case !t.sameExpression(own.Expression, parent, original.Expression):
			const message = "child table \"%s\" has different definition for check constraint \"%s\""
			return sqlerr.New(sqlerr.DatatypeMismatch, message, t.New.Name.Name, original.Name)
		default:
			if err := t.constraints.checkMergeable(own, original); err != nil {
				return err
			}
		}
	}
	t.New.Parents = append(t.New.Parents, parent.ID)
	return nil
}

func (t *tableEdit) checkColumnFits(parent *schema.Table, original *schema.Column) error {
	column := &t.New.Columns[t.New.OrdinalOf(original.Name)]
	switch err := t.checkChildType(column, original); {
	case err != nil:
		return err
	case original.NotNull && !column.NotNull:
		return sqlerr.New(sqlerr.DatatypeMismatch, "column \"%s\" in child table must be marked NOT NULL", column.Name)
	case original.Generated != nil && column.Generated == nil:
		return sqlerr.New(sqlerr.DatatypeMismatch, "column \"%s\" in child table must be a generated column", column.Name)
	case original.Generated != nil && !t.sameExpression(column.Generated, parent, original.Generated):
		return sqlerr.New(sqlerr.DatatypeMismatch, "column \"%s\" in child table has a conflicting generation expression", column.Name)
	}
	return nil
}

func (t *tableEdit) checkChildType(column, original *schema.Column) error {
	return checkSameType(column, original, "child table \""+t.New.Name.Name+"\" has different %s for column \""+column.Name+"\"")
}

// alterNoInherit carries out ALTER TABLE ... NO INHERIT.
func (t *tableEdit) alterNoInherit(name *pg.RangeVar) error {
	if t.New.IsPartition() {
		return wrongKind("cannot change inheritance of a partition")
	}
	parent, _, err := t.relationNamed(name, false)
	if err != nil {
		return err
	}
	if !slices.Contains(t.New.Parents, parent.Head().ID) {
		return sqlerr.New(sqlerr.UndefinedTable, "relation \"%s\" is not a parent of relation \"%s\"", name.Relname, t.New.Name.Name)
	}
	t.Lock(parent, lock.AccessShare)
	t.noteNewRows(parent.(*schema.Table))
	t.leaveParent(parent.Head().ID)
	return nil
}

// leaveParent makes the table's own whatever it inherits from no other parent.
func (t *tableEdit) leaveParent(id schema.ID) {
	t.New.Parents = slices.DeleteFunc(t.New.Parents, func(parent schema.ID) bool { return parent == id })
	for i, column := range t.New.Columns {
		t.New.Columns[i].OnlyInherited = column.OnlyInherited && t.inheritsColumn(column.Name)
	}
	for i, check := range t.New.Checks {
		t.New.Checks[i].OnlyInherited = check.OnlyInherited && t.inheritsCheck(check.Name)
	}
}

// noteNewRows has a parent count as changed, since it gains or loses the table's rows.
func (t *tableEdit) noteNewRows(parent *schema.Table) {
	t.ChangesParents = append(t.ChangesParents, parent.ID)
}
