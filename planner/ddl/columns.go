package ddl

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

var serialTypes = map[string]*types.Type{
	"smallserial": types.Int2, "serial2": types.Int2,
	"serial": types.Int4, "serial4": types.Int4,
	"bigserial": types.Int8, "serial8": types.Int8,
}

// addColumn returns those of the column's constraints that are added once all
// columns are there.
func (t *tableEdit) addColumn(def *pg.ColumnDef) ([]*pg.Constraint, error) {
	if t.New.LastColumn >= build.MaxTableColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "tables can have at most %d columns", build.MaxTableColumns)
	}
	if err := checkColumnName(def.Colname); err != nil {
		return nil, err
	}
	t.New.AddColumn(schema.NewColumn(def.Colname, nil))
	column := &t.New.Columns[len(t.New.Columns)-1]
	if err := t.setNewType(column, def.TypeName); err != nil {
		return nil, err
	}
	if err := checkStorage(column, def.StorageName, def.Compression); err != nil {
		return nil, err
	}
	if err := t.setCollation(column, def.CollClause); err != nil {
		return nil, err
	}
	keys, err := t.constrainColumn(column, def.Constraints)
	if err != nil || t.Old == nil || column.Default == "" && column.Domain == 0 ||
		slices.ContainsFunc(keys, func(c *pg.Constraint) bool { return c.Contype == pg.ConstrType_CONSTR_GENERATED }) {
		return keys, err
	}
	value, err := t.Stored.BindDefault(column)
	if err == nil {
		t.fillNewColumn(column, value)
	}
	return keys, err
}

// fillNewColumn gives the existing rows a value in a column that is added.
func (t *tableEdit) fillNewColumn(column *schema.Column, value *plan.Expr) {
	t.Fill[column.ID] = value
	if column.Domain != 0 || plan.UsageOf(value).Volatile() {
		t.rebuild()
	}
}

func checkColumnName(name string) error {
	if slices.Contains(scope.SystemColumns, name) {
		return sqlerr.New(sqlerr.DuplicateColumn, "column name \"%s\" conflicts with a system column name", name)
	}
	return nil
}

func (t *tableEdit) setNewType(column *schema.Column, name *pg.TypeName) error {
	base, builtin := syntax.BuiltinName(name.Names)
	serial, isSerial := serialTypes[base]
	if !isSerial || !builtin {
		return t.setType(column, name)
	}
	if err := syntax.RefuseOtherFields(name, "names", "typemod"); err != nil {
		return err
	}
	column.Type.Type = serial
	return t.addSerial(column, nil)
}

// valueSources are the clauses that give a column its value, of which it may have one.
var valueSources = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_DEFAULT:   "default",
	pg.ConstrType_CONSTR_IDENTITY:  "identity",
	pg.ConstrType_CONSTR_GENERATED: "generation expression",
}

func twoSources(one, other string) string {
	switch {
	case one == other:
		return map[string]string{
			"default": "multiple default values specified", "identity": "multiple identity specifications",
			"generation expression": "multiple generation clauses specified",
		}[one]
	case len(one) > len(other):
		one, other = other, one
	}
	return "both " + one + " and " + other + " specified"
}

func (t *tableEdit) constrainColumn(column *schema.Column, constraints []*pg.Node) (keys []*pg.Constraint, err error) {
	conflict := func(what string) error {
		return sqlerr.New(sqlerr.SyntaxError, "%s for column \"%s\" of table \"%s\"", what, column.Name, t.New.Name.Name)
	}
	itself := []*pg.Node{pg.MakeStrNode(column.Name)}
	source, nullable := "", false
	if column.Default != "" {
		source = valueSources[pg.ConstrType_CONSTR_DEFAULT]
	}
	timed, err := withTimings(constraints)
	if err != nil {
		return nil, err
	}
	for _, c := range timed {
		another := valueSources[c.Contype]
		if another != "" && source != "" {
			return nil, syntax.Placed(conflict(twoSources(source, another)), c.Location)
		}
		if another != "" {
			source = another
		}
		switch c.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			column.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT:
			err = t.setDefault(column, c.RawExpr)
		case pg.ConstrType_CONSTR_IDENTITY:
			err = t.makeIdentity(column, c)
		case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE, pg.ConstrType_CONSTR_GENERATED:
			c.Keys, keys = itself, append(keys, c)
		case pg.ConstrType_CONSTR_FOREIGN, pg.ConstrType_CONSTR_CHECK:
			c.FkAttrs, keys = itself, append(keys, c)
		default:
			err = syntax.Unsupported(c.Contype.String()).At(int(c.Location))
		}
		if nullable && column.NotNull {
			err = syntax.Placed(conflict("conflicting NULL/NOT NULL declarations"), c.Location)
		}
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}

// setDefault checks a default, which may be nil, and stores its text.
func (d *definer) setDefault(column *schema.Column, node *pg.Node) error {
	column.Default = ""
	column.DefaultUses = nil
	if node == nil {
		return nil
	}
	d.ForgetUses()
	e, err := d.Exprs.Bind(&scope.Scope{Clause: scope.DefaultClause}, node)
	if err == nil && e.Type == types.Unknown {
		e, err = d.Literals.ResolveUnknown(e, column.Type.Type, column.Modifier)
	}
	if err != nil {
		return err
	}
	if _, err := d.Coerce.Assign(e, column, "default expression"); err != nil {
		return sqlerr.From(err).Unplaced()
	}
	switch {
	case e.Op != plan.Const && e.Op != plan.Literal, d.HasUses():
		column.Default, column.DefaultUses, err = d.Names.Mentions.StoredText(node)
	case !e.Value.IsNull(): // read now, so that it means the same in every session
		column.Default, column.DefaultUses = d.Names.Mentions.StoredConstant(e.Type, e.Value)
		if e.Type == types.Interval && column.Type.Type == e.Type && column.Modifier != types.NoModifier && node.GetAConst() != nil {
			column.Default = strings.TrimSuffix(column.Default, `"interval"`) + columnTypeName(*column) // as PostgreSQL shows it
		}
	case column.Domain != 0: // it overrides the domain's default
		column.Default = "NULL"
	}
	return err
}

func (t *tableEdit) columnNamed(name string) (*schema.Column, error) {
	ordinal := t.New.OrdinalOf(name)
	if ordinal < 0 {
		return nil, scope.NoSuchColumn(t.New, name)
	}
	return &t.New.Columns[ordinal], nil
}

func columnExists(table *schema.Table, name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateColumn, "column \"%s\" of relation \"%s\" already exists", name, table.Name.Name)
}

func (t *tableEdit) renameColumn(from, to string) error {
	ordinal := t.New.OrdinalOf(from)
	if ordinal < 0 {
		return scope.UndefinedColumn(from)
	}
	if t.New.OrdinalOf(to) >= 0 {
		return columnExists(t.New, to)
	}
	t.New.Columns[ordinal].Name = to
	return checkColumnName(to)
}

func (t *tableEdit) dropColumn(column schema.Column) error {
	if err := t.refuseOnKey("drop", &column); err != nil {
		return err
	}
	id := column.ID
	t.dropping = "column " + column.Name + " of table " + t.New.Name.Name
	for _, other := range slices.Clone(t.New.Columns) {
		if !other.Generated.Reads(id) {
			continue
		}
		if !t.drops.cascade {
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", t.dropping)
		}
		t.Notice(sqlerr.SuccessfulCompletion, "drop cascades to column %s of table %s", other.Name, t.New.Name.Name)
		if err := t.dropColumn(other); err != nil {
			return err
		}
	}
	t.dropTriggersOn(column)
	for _, index := range t.New.Indexes {
		if index.Excludes() && index.Reads(id) && !index.Covers(id) && !slices.Contains(index.Include, id) {
			t.drops.noteCascade("constraint "+index.Name+" on table "+t.New.Name.Name, t.dropping)
		}
	}
	t.indexes.dropIndexes(func(index schema.Index) bool { return index.Reads(id) })
	t.constraints.dropForeignKeys(func(k schema.ForeignKey) bool { return slices.Contains(k.Columns, id) })
	t.New.Checks = slices.DeleteFunc(t.New.Checks, func(c schema.Check) bool { return c.Expression.Reads(id) })
	t.New.Columns = slices.DeleteFunc(t.New.Columns, func(c schema.Column) bool { return c.ID == id })
	t.New.SetACLOfColumn(id, nil)
	delete(t.Fill, id)
	delete(t.Serials, id)
	return nil
}

func (t *tableEdit) changeType(column *schema.Column, def *pg.ColumnDef) error {
	if t.origin == t.Old && t.inheritsColumn(column.Name) {
		return invalidTable("cannot alter inherited column \"%s\"", column.Name)
	}
	if err := t.refuseOnKey("alter", column); err != nil {
		return err
	}
	ordinal := t.Old.Ordinal(column.ID)
	if old := t.Old.Columns[ordinal]; old.Type != column.Type || old.Modifier != column.Modifier || t.Fill[column.ID] != nil {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of column \"%s\" twice", column.Name)
	}
	if slices.ContainsFunc(t.New.Columns, func(c schema.Column) bool { return c.Generated.Reads(column.ID) }) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used by a generated column")
	}
	if err := t.checkTriggersOn(column); err != nil {
		return err
	}
	err := t.setType(column, def.TypeName)
	if err != nil {
		return sqlerr.From(err).Unplaced()
	}
	if err := t.setCollation(column, def.CollClause); err != nil {
		return err
	}
	if column.Identity != "" {
		if err := t.alterIdentitySequence(column, nil); err != nil {
			return err
		}
	}
	old := t.oldColumns.Columns[ordinal].Expr
	recollated := column.Collation.Rules() != t.Old.Columns[ordinal].Collation.Rules()
	value, subject := old, fmt.Sprintf("column \"%s\"", column.Name)
	if def.RawDefault != nil {
		value, err = t.Exprs.Bind(&scope.Scope{Namespace: t.oldColumns, Clause: scope.TransformClause}, def.RawDefault)
		if err != nil {
			return err
		}
		subject = "result of USING clause for " + subject
	}
	value, err = t.Coerce.Assign(value, column, "expression")
	if err == nil {
		subject = fmt.Sprintf("default for column \"%s\"", column.Name)
		_, err = t.Stored.BindDefault(column)
	}
	if sqlerr.Is(err, sqlerr.DatatypeMismatch) {
		return sqlerr.New(sqlerr.DatatypeMismatch, "%s cannot be cast automatically to type %s", subject, column.Type.Type)
	}
	if err != nil {
		return err
	}
	same := value.Unlabelled()
	if same.Op != plan.ColumnRef || same.Column != old.Column || recollated || t.indexes.computesWith(column.ID) {
		t.Fill[column.ID] = value
		t.rebuild()
	}
	return t.indexes.checkKeysOn(column)
}

// setType gives a column a type, which it keeps from being dropped meanwhile.
func (d *definer) setType(column *schema.Column, name *pg.TypeName) (err error) {
	if object := d.Names.FindType(name.Names); object != nil {
		d.Lock(object, lock.AccessShare)
	}
	column.Domain = d.Names.DomainNamed(name)
	column.Collation = d.Domains.Collation(column.Domain)
	column.Type.Type, column.Modifier, err = d.Names.ResolveType(name)
	if relation := d.Catalog.Object(column.UserType()); err == nil && lookup.IsRelation(relation) {
		d.Lock(relation, lock.AccessShare)
	}
	return err
}
