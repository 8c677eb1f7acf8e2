package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/reloptions"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// indexEdit changes the indexes of a table, and the keys that they enforce.
type indexEdit struct{ *tableEdit }

// PostgreSQL's bounds on an index's columns and on the bytes of a name.
const (
	MaxIndexColumns = 32
	maxNameLength   = 63
)

func (t *indexEdit) dropIndexes(matches func(schema.Index) bool) {
	if matches(*t.New.Primary()) {
		*t.New.Primary() = schema.Index{}
		t.rebuild()
	}
	t.New.Indexes = slices.DeleteFunc(t.New.Indexes, func(index schema.Index) bool { return index.Name != "" && matches(index) })
}

func (t *indexEdit) constraintNamed(name string) int {
	return slices.IndexFunc(t.New.Indexes, func(index schema.Index) bool { return index.Constraint && index.Name == name })
}

// addKeys adds constraints, the primary key first. As in PostgreSQL, one that
// repeats the columns of another in the same list makes no second index.
func (t *indexEdit) addKeys(constraints []*pg.Constraint) error {
	isPrimary := func(c *pg.Constraint) bool { return c.Contype == pg.ConstrType_CONSTR_PRIMARY }
	var keys []*pg.Constraint
	for _, primary := range []bool{true, false} {
		for _, c := range constraints {
			if isPrimary(c) != primary {
				continue
			}
			if err := checkKeyClauses(c); err != nil {
				return err
			}
			if err := cmp.Or(checkTablespace(c.Indexspace), reloptions.Check(reloptions.Index, c.Options)); err != nil {
				return err
			}
			i := slices.IndexFunc(keys, func(key *pg.Constraint) bool { return sameIndex(key, c) })
			if i < 0 || primary {
				keys = append(keys, c)
			} else {
				keys[i].Conname = cmp.Or(keys[i].Conname, c.Conname)
			}
		}
	}
	for _, key := range keys {
		if err := t.addKey(key, isPrimary(key)); err != nil {
			return err
		}
	}
	return nil
}

// checkKeyClauses refuses the clauses that a new key cannot have, such as USING INDEX.
func checkKeyClauses(c *pg.Constraint) error {
	return syntax.RefuseOtherFields(c,
		"contype", "conname", "keys", "nulls_not_distinct", "including", "options", "indexspace", "deferrable", "initdeferred")
}

func sameIndex(a, b *pg.Constraint) bool {
	return slices.Equal(syntax.Words(a.Keys), syntax.Words(b.Keys)) && slices.Equal(syntax.Words(a.Including), syntax.Words(b.Including)) &&
		a.NullsNotDistinct == b.NullsNotDistinct && a.Deferrable == b.Deferrable && a.Initdeferred == b.Initdeferred
}

func (t *indexEdit) addKey(c *pg.Constraint, primary bool) error {
	index := schema.Index{
		Name: c.Conname, Unique: !c.Deferrable, Constraint: true, NullsNotDistinct: c.NullsNotDistinct,
		Deferrable: c.Deferrable, InitiallyDeferred: c.Initdeferred, DeferrablePrimary: primary && c.Deferrable,
	}
	index.Parameters = reloptions.With(nil, c.Options)
	var err error
	index.Include, err = t.columnIDs(syntax.Words(c.Including))
	if err != nil {
		return err
	}
	kind, location := "unique", int(c.Location)
	if primary {
		kind = "primary key"
	}
	for _, name := range syntax.Words(c.Keys) {
		ordinal := t.New.OrdinalOf(name)
		if ordinal < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, "column \"%s\" named in key does not exist", name).At(location)
		}
		column := &t.New.Columns[ordinal]
		if index.Covers(column.ID) {
			return sqlerr.New(sqlerr.DuplicateColumn, "column \"%s\" appears twice in %s constraint", name, kind).At(location)
		}
		index.Columns = append(index.Columns, schema.IndexColumn{ID: column.ID})
		column.NotNull = column.NotNull || primary
	}
	if !primary {
		return t.addIndex(index, "key")
	}
	if t.New.PrimaryKey().Name != "" {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "multiple primary keys for table \"%s\" are not allowed", t.New.Name.Name).
			At(location)
	}
	index.Name = cmp.Or(index.Name, t.unusedName("", "pkey"))
	if index.Deferrable {
		return t.addIndex(index, "pkey")
	}
	*t.New.Primary() = index
	t.rebuild()
	return t.checkIndex(t.New.Primary())
}

func (t *indexEdit) columnIDs(names []string) (ids []schema.ColumnID, err error) {
	for _, name := range names {
		ordinal := t.New.OrdinalOf(name)
		if ordinal < 0 {
			return nil, scope.UndefinedColumn(name)
		}
		ids = append(ids, t.New.Columns[ordinal].ID)
	}
	return ids, nil
}

func (t *indexEdit) index(stmt *pg.IndexStmt, method *indexing.Method, suffix string) (index schema.Index, err error) {
	index = schema.Index{Name: stmt.Idxname, Method: method.StoredName(), Unique: stmt.Unique, NullsNotDistinct: stmt.NullsNotDistinct}
	index.Parameters = reloptions.With(nil, stmt.Options)
	bindKey := func(node *pg.Node) (schema.IndexColumn, error) { return t.indexColumn(node, method) }
	index.Columns, err = syntax.Each(stmt.IndexParams, bindKey)
	if err != nil {
		return index, err
	}
	for _, node := range stmt.IndexIncludingParams {
		if err := checkIncluded(node.GetIndexElem()); err != nil {
			return index, err
		}
	}
	var names []string
	for _, node := range slices.Concat(stmt.IndexParams, stmt.IndexIncludingParams) {
		element := node.GetIndexElem()
		names = append(names, cmp.Or(element.Name, expr.IndexKeyName(element.Expr)))
	}
	index.Include, err = t.columnIDs(names[len(stmt.IndexParams):])
	if err != nil {
		return index, err
	}
	if index.Name == "" {
		index.Name = t.unusedName(strings.Join(names, "_"), suffix)
	}
	if stmt.WhereClause == nil {
		return index, nil
	}
	var e *plan.Expr
	index.Where, e, err = t.Stored.StoreExpression(t.New, stmt.WhereClause, scope.IndexPredicateClause)
	if err == nil && !build.IsImmutable(e) {
		err = sqlerr.New(sqlerr.InvalidObjectDefinition, "functions in index predicate must be marked IMMUTABLE")
	}
	return index, err
}

// checkIncluded refuses, in a column of INCLUDE, what only a key can have.
func checkIncluded(element *pg.IndexElem) error {
	var lacks string
	switch {
	case element.Expr != nil:
		return sqlerr.New(sqlerr.FeatureNotSupported, "expressions are not supported in included columns")
	case element.Collation != nil:
		lacks = "a collation"
	case element.Opclass != nil:
		lacks = "an operator class"
	case element.Ordering != pg.SortByDir_SORTBY_DEFAULT:
		lacks = "ASC/DESC options"
	case element.NullsOrdering != pg.SortByNulls_SORTBY_NULLS_DEFAULT:
		lacks = "NULLS FIRST/LAST options"
	default:
		return nil
	}
	return sqlerr.New(sqlerr.InvalidObjectDefinition, "including column does not support %s", lacks)
}

func (t *indexEdit) indexColumn(node *pg.Node, method *indexing.Method) (schema.IndexColumn, error) {
	element := node.GetIndexElem()
	key, collation := element.Expr, element.Collation
	for key.GetCollateClause() != nil { // the outermost is the key's own
		if collation == nil {
			collation = key.GetCollateClause().Collname
		}
		key = key.GetCollateClause().Arg
	}
	column, keyType, err := t.indexKey(element.Name, key)
	if err != nil {
		return column, err
	}
	written, err := t.Names.Collation(collation, keyType, -1)
	if err != nil {
		return column, err
	}
	if written != "" {
		column.Collation = cmp.Or(t.DeclaredCollation(written, keyType), written)
	}
	column.Descending = element.Ordering == pg.SortByDir_SORTBY_DESC
	column.NullsLow = syntax.NullsFirst(element.NullsOrdering, column.Descending) != column.Descending
	if element.Opclass == nil {
		return column, nil
	}
	err = t.setClass(&column, element, method, keyType)
	return column, err
}

// indexKey binds the column or the expression of a key, and returns its type too.
func (t *indexEdit) indexKey(name string, expression *pg.Node) (schema.IndexColumn, *types.Type, error) {
	if expression == nil {
		ordinal := t.New.OrdinalOf(name)
		if ordinal < 0 {
			return schema.IndexColumn{}, nil, scope.UndefinedColumn(name)
		}
		column := t.New.Columns[ordinal]
		return schema.IndexColumn{ID: column.ID}, column.Type.Type, nil
	}
	stored, e, err := t.Stored.StoreExpression(t.New, expression, scope.IndexClause)
	switch {
	case err != nil:
		return schema.IndexColumn{}, nil, err
	case e.Op == plan.ColumnRef:
		return schema.IndexColumn{ID: stored.Columns[0].ID}, e.Type, nil
	case !build.IsImmutable(e):
		const message = "functions in index expression must be marked IMMUTABLE"
		return schema.IndexColumn{}, nil, sqlerr.New(sqlerr.InvalidObjectDefinition, message)
	}
	return schema.IndexColumn{Expression: stored}, e.Type, nil
}

// checkKeysOn checks that a column with a new type still suits the indexes that have it as a key.
func (t *indexEdit) checkKeysOn(column *schema.Column) error {
	for i, index := range t.New.Indexes {
		for j, key := range index.Columns {
			if key.ID != column.ID {
				continue
			}
			if err := t.settleClass(&t.New.Indexes[i], j, column.Type.Type); err != nil {
				return err
			}
		}
	}
	return nil
}

// computesWith reports whether an index or a check has an expression over a column.
func (t *indexEdit) computesWith(id schema.ColumnID) bool {
	return slices.ContainsFunc(t.New.Indexes, func(index schema.Index) bool { return index.Computed() && index.Reads(id) }) ||
		slices.ContainsFunc(t.New.Checks, func(check schema.Check) bool { return check.Expression.Reads(id) })
}

// retypeIndexes records the types and the collations that the indexes' expressions have in the new definition.
func (t *indexEdit) retypeIndexes() error {
	for i, rule := range t.Rules.Indexes {
		index := &t.New.Indexes[i]
		index.Columns = slices.Clone(index.Columns)
		for j, key := range rule.Keys {
			if index.Columns[j].Expression == nil {
				continue
			}
			if !build.IsImmutable(key) {
				return sqlerr.New(sqlerr.InvalidObjectDefinition, "functions in index expression must be marked IMMUTABLE")
			}
			collation := plan.CollationOf(key).Name
			if collation.IsConflict() && index.Columns[j].Collation == "" {
				return build.ErrIndeterminate("index expression")
			}
			index.Columns[j].Type.Type = key.Type
			index.Columns[j].ExpressionCollation = t.DeclaredCollation(collation, key.Type)
			if err := t.settleClass(index, j, key.Type); err != nil {
				return err
			}
		}
	}
	return nil
}

// settleCollations checks the collations of the indexes that are to be built, and records their version.
func (t *indexEdit) settleCollations() error {
	for i := range t.New.Indexes {
		index := &t.New.Indexes[i]
		if index.ID != 0 {
			continue
		}
		t.New.StampVersions(index)
		for j, key := range index.Columns {
			if keyType, _ := t.New.KeyType(key); keyType.Collation() == "" { // as after ALTER TYPE
				index.Columns[j].Collation = ""
			}
			if key.HasPatternClass() && !t.New.KeyCollation(key).Deterministic() {
				return sqlerr.New(sqlerr.FeatureNotSupported, "nondeterministic collations are not supported for operator class \"%s\"",
					key.Class)
			}
		}
	}
	return nil
}

// addIndex adds a secondary index, and names it with suffix if it has no name.
func (t *indexEdit) addIndex(index schema.Index, suffix string) error {
	if index.Name == "" {
		var names []string
		for _, column := range index.Columns {
			names = append(names, t.New.Columns[t.New.Ordinal(column.ID)].Name)
		}
		index.Name = t.unusedName(strings.Join(names, "_"), suffix)
	}
	t.New.Indexes = append(t.New.Indexes, index)
	return t.checkIndex(&t.New.Indexes[len(t.New.Indexes)-1])
}

func (t *indexEdit) checkIndex(index *schema.Index) error {
	if len(index.Columns) > MaxIndexColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "cannot use more than %d columns in an index", MaxIndexColumns)
	}
	for i, column := range index.Columns {
		if column.Expression != nil {
			continue
		}
		if err := t.settleClass(index, i, t.New.Columns[t.New.Ordinal(column.ID)].Type.Type); err != nil {
			return err
		}
	}
	return nil
}

// unusedName makes a name such as orders_id_seq, and numbers it if that is taken.
func (t *indexEdit) unusedName(columns, suffix string) string {
	for n := 0; ; n++ {
		numbered := suffix
		if n > 0 {
			numbered += strconv.Itoa(n)
		}
		if name := joinName(t.New.Name.Name, columns, numbered); !t.taken(name) {
			return name
		}
	}
}

func (t *indexEdit) taken(name string) bool {
	for _, serial := range t.Serials {
		if serial.Name.Name == name {
			return true
		}
	}
	for _, other := range t.edits { // such as two partitions whose long names are cut alike
		if other.New != nil && other.New.Schema == t.New.Schema && other.New.IndexNamed(name) >= 0 {
			return true
		}
	}
	holder := t.Catalog.Lookup(t.New.Sibling(name))
	return name == t.New.Name.Name || holder != nil && holder.Head().ID != t.New.ID
}

// joinName shortens the longer of table and columns until the name fits.
func joinName(table, columns, suffix string) string {
	room := maxNameLength - len(suffix) - 1
	if columns != "" {
		room--
	}
	for len(table)+len(columns) > room {
		if len(table) > len(columns) {
			table = table[:len(table)-1]
		} else {
			columns = columns[:len(columns)-1]
		}
	}
	parts := []string{strings.ToValidUTF8(table, ""), strings.ToValidUTF8(columns, ""), suffix}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "_")
}
