package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// constraintEdit changes the checks, foreign keys and generated columns of a table.
type constraintEdit struct{ *tableEdit }

// addConstraints adds what was written with the columns or after them, once all columns are there.
func (t *constraintEdit) addConstraints(constraints []*pg.Constraint) error {
	isKey := func(c *pg.Constraint) bool {
		return c.Contype == pg.ConstrType_CONSTR_PRIMARY || c.Contype == pg.ConstrType_CONSTR_UNIQUE
	}
	keys := slices.DeleteFunc(slices.Clone(constraints), func(c *pg.Constraint) bool { return !isKey(c) })
	if err := t.indexes.addKeys(keys); err != nil {
		return err
	}
	for _, c := range constraints {
		var err error
		switch {
		case isKey(c):
		case c.Contype == pg.ConstrType_CONSTR_CHECK:
			err = t.addCheck(c)
		case c.Contype == pg.ConstrType_CONSTR_EXCLUSION:
			err = t.indexes.addExclusion(c)
		case c.Contype == pg.ConstrType_CONSTR_FOREIGN:
			err = t.addForeignKey(c)
		case c.Contype == pg.ConstrType_CONSTR_GENERATED:
			err = t.generate(&t.New.Columns[t.New.OrdinalOf(syntax.Words(c.Keys)[0])], c.RawExpr)
		default:
			err = syntax.Unsupported(c.Contype.String()).At(int(c.Location))
		}
		if err != nil {
			return err
		}
	}
	return t.checkGenerated()
}

// constraintName returns the name that was given, or makes one such as orders_total_check.
func (t *constraintEdit) constraintName(given string, columns []string, suffix string) (string, error) {
	if t.New.HasConstraint(given) {
		return "", sqlerr.New(sqlerr.DuplicateObject, "constraint \"%s\" for relation \"%s\" already exists", given, t.New.Name.Name)
	}
	name := cmp.Or(given, joinName(t.New.Name.Name, strings.Join(columns, "_"), suffix))
	for n := 1; t.New.HasConstraint(name); n++ {
		name = joinName(t.New.Name.Name, strings.Join(columns, "_"), suffix+strconv.Itoa(n))
	}
	return name, nil
}

func (t *constraintEdit) addCheck(c *pg.Constraint) error {
	stored, e, err := t.Stored.StoreExpression(t.New, c.RawExpr, scope.CheckClause)
	if err == nil {
		_, err = t.Coerce.Require(e, types.Bool, "CHECK")
	}
	if err != nil {
		return err
	}
	var only []string
	if len(stored.Columns) == 1 {
		only = []string{stored.Columns[0].Name}
	}
	return t.declareCheck(schema.Check{Name: c.Conname, Expression: stored, NotValid: c.SkipValidation && t.Old != nil,
		NoInherit: c.IsNoInherit}, only)
}

// declareCheck adds one of the table's own. If it has no name, it is named for columns.
func (t *constraintEdit) declareCheck(check schema.Check, columns []string) (err error) {
	if merged, err := t.mergeCheck(check); merged {
		return err
	}
	check.Name, err = t.constraintName(check.Name, columns, "check")
	t.New.Checks = append(t.New.Checks, check)
	t.sortChecks()
	return err
}

func (t *constraintEdit) sortChecks() {
	slices.SortFunc(t.New.Checks, func(a, b schema.Check) int { return strings.Compare(a.Name, b.Name) })
}

func (t *constraintEdit) generate(column *schema.Column, node *pg.Node) error {
	if text := node.GetAConst().GetSval(); text != nil && lookup.MayNameObjects(column.Type.Type) { // which is read only as it is assigned
		if _, err := t.Literals.Typed(text.Sval, syntax.LocationOf(node), column.Type.Type, column.Modifier); err != nil {
			return err
		}
	}
	stored, e, err := t.Stored.StoreExpression(t.New, node, scope.GenerationClause)
	if err != nil {
		return err
	}
	if column.Generated != nil { // which a new table has inherited
		return errInheritsGenerated(column)
	}
	if !build.IsImmutable(e) {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, "generation expression is not immutable")
	}
	column.Generated = stored
	t.rebuild()
	return nil
}

func (t *constraintEdit) checkGenerated() error {
	for _, column := range t.New.Columns {
		for _, other := range t.New.Columns {
			if other.Generated != nil && column.Generated.Reads(other.ID) {
				const message = "cannot use generated column \"%s\" in column generation expression"
				return sqlerr.New(sqlerr.InvalidObjectDefinition, message, other.Name)
			}
		}
	}
	return nil
}

var actions = map[string]schema.Action{"r": schema.Restrict, "c": schema.Cascade, "n": schema.SetNull, "d": schema.SetDefault}

func (t *constraintEdit) addForeignKey(c *pg.Constraint) (err error) {
	key := schema.ForeignKey{
		MatchFull: c.FkMatchtype == "f", OnDelete: actions[c.FkDelAction], OnUpdate: actions[c.FkUpdAction],
		Deferrable: c.Deferrable || c.Initdeferred, InitiallyDeferred: c.Initdeferred, NotValid: c.SkipValidation && t.Old != nil,
	}
	parent, err := t.parentNamed(c.Pktable)
	if err != nil {
		return err
	}
	if t.New.TriggersDisabled || parent.TriggersDisabled { // the new key would have to act alone
		return sqlerr.Unsupported("adding a foreign key under DISABLE TRIGGER ALL").WithHint("Use ENABLE TRIGGER ALL on both tables first.")
	}
	if parent != t.New {
		key.Parent = parent.ID
	}
	for _, list := range []struct {
		into  *[]schema.ColumnID
		table *schema.Table
		names []*pg.Node
	}{{&key.Columns, t.New, c.FkAttrs}, {&key.ParentColumns, parent, c.PkAttrs}, {&key.SetOnDelete, t.New, c.FkDelSetCols}} {
		for _, name := range syntax.Words(list.names) {
			ordinal := list.table.OrdinalOf(name)
			if ordinal < 0 {
				return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" referenced in foreign key constraint does not exist", name)
			}
			*list.into = append(*list.into, list.table.Columns[ordinal].ID)
		}
	}
	if c.PkAttrs == nil && parent.PrimaryKey().Deferrable {
		const message = "cannot use a deferrable primary key for referenced table \"%s\""
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, message, parent.Name.Name)
	}
	if c.PkAttrs == nil {
		for _, column := range parent.PrimaryKey().Columns {
			key.ParentColumns = append(key.ParentColumns, column.ID)
		}
	}
	if parent != t.New {
		if err := t.Rights.RequireOnColumns(parent, schema.References, key.ParentColumns); err != nil {
			return err
		}
	}
	key.Name, err = t.constraintName(c.Conname, syntax.Words(c.FkAttrs), "fkey")
	if err != nil {
		return err
	}
	if index := parent.UniqueIndex(key.ParentColumns); index != nil && !t.Catalog.IsValid(parent, index) {
		return errNoUniqueKey(parent)
	}
	t.New.ForeignKeys = append(t.New.ForeignKeys, key)
	return checkReference(schema.Reference{ForeignKey: &key, Child: t.New, Parent: parent})
}

// parentNamed returns the new definition of the table that a foreign key refers to. It
// gets one even if nothing changes, so that a transaction which knows the old cannot write to it.
func (t *constraintEdit) parentNamed(node *pg.RangeVar) (*schema.Table, error) {
	inOwnSchema := cmp.Or(node.Schemaname, t.New.Schema) == t.New.Schema || t.New.Temporary() && node.Schemaname == schema.TemporaryAlias
	if t.Old == nil && node.Relname == t.New.Name.Name && inOwnSchema {
		return t.New, nil
	}
	parent, err := t.editWith(schema.References, node, lock.ShareRowExclusive)
	if err != nil {
		return nil, err
	}
	switch {
	case t.New.Temporary() && !parent.New.Temporary():
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "constraints on temporary tables may reference only temporary tables")
	case !t.New.Temporary() && parent.New.Temporary():
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "constraints on permanent tables may reference only permanent tables")
	}
	t.editReferenced(parent.Old)
	return parent.New, nil
}

func errNoUniqueKey(parent *schema.Table) error {
	const message = "there is no unique constraint matching given keys for referenced table \"%s\""
	return sqlerr.New(sqlerr.InvalidForeignKey, message, parent.Name.Name)
}

func checkReference(r schema.Reference) error {
	switch parent := r.Parent.Name.Name; {
	case r.ParentColumns == nil:
		return sqlerr.New(sqlerr.UndefinedObject, "there is no primary key for referenced table \"%s\"", parent)
	case r.Parent.UniqueIndex(r.ParentColumns) == nil:
		if slices.ContainsFunc(r.Parent.Indexes, func(i schema.Index) bool {
			return i.Deferrable && i.DeclaredUnique() && len(i.Columns) == len(r.ParentColumns) && i.Leads(r.ParentColumns)
		}) {
			const message = "cannot use a deferrable unique constraint for referenced table \"%s\""
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, message, parent)
		}
		return errNoUniqueKey(r.Parent)
	case len(r.Columns) != len(r.ParentColumns):
		return sqlerr.New(sqlerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	case slices.ContainsFunc(r.SetOnDelete, func(id schema.ColumnID) bool { return !slices.Contains(r.Columns, id) }):
		return sqlerr.New(sqlerr.InvalidColumnReference, "a column in an ON DELETE SET action must be part of the foreign key")
	}
	for i := range r.Columns {
		column, target := r.Child.Columns[r.Child.Ordinal(r.Columns[i])], r.Parent.Columns[r.Parent.Ordinal(r.ParentColumns[i])]
		from, to := column.Type.Type, target.Type.Type
		if column.Generated != nil && (r.OnUpdate.Writes() || r.OnDelete > schema.Cascade) {
			return sqlerr.New(sqlerr.SyntaxError, "invalid action for foreign key constraint containing generated column")
		}
		if functions.Builtin().SameForm(from, to) {
			continue
		}
		cast := functions.Builtin().FindCast(from, to, functions.Implicit)
		if cast != nil && cast.Volatility == functions.Immutable && functions.Builtin().FindCast(to, from, functions.Assignment) != nil {
			continue
		}
		if cast != nil || sameOperatorFamily(from, to) {
			return sqlerr.Unsupported("a foreign key from %s to %s", from, to)
		}
		return sqlerr.New(sqlerr.DatatypeMismatch, "foreign key constraint \"%s\" cannot be implemented", r.Name).
			WithDetail("Key columns \"%s\" and \"%s\" are of incompatible types: %s and %s.", column.Name, target.Name, from, to)
	}
	return nil
}

// sameOperatorFamily reports whether one PostgreSQL index can compare both types, cast or no cast.
func sameOperatorFamily(a, b *types.Type) bool {
	families := [][]*types.Type{{types.Date, types.Timestamp, types.TimestampTZ}, {types.Name, types.Varchar}}
	return slices.ContainsFunc(families, func(f []*types.Type) bool { return slices.Contains(f, a) && slices.Contains(f, b) })
}

func (t *constraintEdit) errNoConstraint(name string) error {
	return sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" of relation \"%s\" does not exist", name, t.New.Name.Name)
}

func (t *constraintEdit) dropConstraint(name string) {
	t.indexes.dropIndexes(func(index schema.Index) bool { return index.Constraint && index.Name == name })
	t.New.Checks = slices.DeleteFunc(t.New.Checks, func(c schema.Check) bool { return c.Name == name })
	t.dropForeignKeys(func(k schema.ForeignKey) bool { return k.Name == name })
}

func (t *constraintEdit) dropForeignKeys(matches func(schema.ForeignKey) bool) {
	t.New.ForeignKeys = slices.DeleteFunc(t.New.ForeignKeys, matches)
}

// constraintFields returns the name of a CHECK or foreign key, and whether it is NOT VALID.
func (t *constraintEdit) constraintFields(name string) (named *string, notValid *bool) {
	if i := slices.IndexFunc(t.New.Checks, func(c schema.Check) bool { return c.Name == name }); i >= 0 {
		return &t.New.Checks[i].Name, &t.New.Checks[i].NotValid
	}
	if i := slices.IndexFunc(t.New.ForeignKeys, func(k schema.ForeignKey) bool { return k.Name == name }); i >= 0 {
		return &t.New.ForeignKeys[i].Name, &t.New.ForeignKeys[i].NotValid
	}
	return nil, nil
}

func (t *constraintEdit) validateConstraint(name string) error {
	if _, notValid := t.constraintFields(name); notValid != nil {
		*notValid = false
		return nil
	}
	if t.New.HasConstraint(name) {
		const message = "constraint \"%s\" of relation \"%s\" is not a foreign key or check constraint"
		return sqlerr.New(sqlerr.WrongObjectType, message, name, t.New.Name.Name)
	}
	return t.errNoConstraint(name)
}

func (t *constraintEdit) alterConstraint(c *pg.Constraint) error {
	if i := slices.IndexFunc(t.New.ForeignKeys, func(k schema.ForeignKey) bool { return k.Name == c.Conname }); i >= 0 {
		t.New.ForeignKeys[i].Deferrable = c.Deferrable
		t.New.ForeignKeys[i].InitiallyDeferred = c.Initdeferred
		return nil
	}
	if t.New.HasConstraint(c.Conname) {
		const message = "constraint \"%s\" of relation \"%s\" is not a foreign key constraint"
		return sqlerr.New(sqlerr.WrongObjectType, message, c.Conname, t.New.Name.Name)
	}
	return t.errNoConstraint(c.Conname)
}
