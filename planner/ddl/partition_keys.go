package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxPartitionColumns is PostgreSQL's bound on the columns of a partition key.
const MaxPartitionColumns = 32

var strategies = map[pg.PartitionStrategy]schema.Strategy{
	pg.PartitionStrategy_PARTITION_STRATEGY_RANGE: schema.ByRange,
	pg.PartitionStrategy_PARTITION_STRATEGY_LIST:  schema.ByList,
	pg.PartitionStrategy_PARTITION_STRATEGY_HASH:  schema.ByHash,
}

func invalidDefinition(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidObjectDefinition, format, args...)
}

func invalidTable(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidTableDefinition, format, args...)
}

func wrongKind(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.WrongObjectType, format, args...)
}

// partitionBy gives a new table its key.
func (t *tableEdit) partitionBy(spec *pg.PartitionSpec) error {
	strategy := strategies[spec.Strategy]
	switch {
	case len(spec.PartParams) > MaxPartitionColumns:
		return sqlerr.New(sqlerr.TooManyColumns, "cannot partition using more than %d columns", MaxPartitionColumns)
	case strategy == schema.ByList && len(spec.PartParams) > 1:
		return invalidDefinition("cannot use \"list\" partition strategy with more than one column")
	}
	columns, err := syntax.Each(spec.PartParams, func(node *pg.Node) (schema.PartitionColumn, error) {
		return t.partitionColumn(node.GetPartitionElem(), strategy)
	})
	t.New.Partitioning = &schema.Partitioning{Strategy: strategy, Columns: columns}
	return err
}

func (t *tableEdit) partitionColumn(element *pg.PartitionElem, strategy schema.Strategy) (schema.PartitionColumn, error) {
	key, e, err := t.partitionValue(element)
	if err != nil {
		return key, err
	}
	for _, column := range t.New.Columns {
		if column.Generated != nil && (key.ID == column.ID || key.Expression.Reads(column.ID)) {
			return key, invalidDefinition("cannot use generated column in partition key").
				WithDetail("Column \"%s\" is a generated column.", column.Name).At(int(element.Location))
		}
	}
	if e.Type.IsComposite() { // whose fields may change under the stored bounds
		return key, sqlerr.Unsupported("a composite type in a partition key").At(int(element.Location))
	}
	key.Type.Type = e.Type
	if err := checkPartitionClass(element.Opclass, e.Type); err != nil {
		return key, err
	}
	written, err := t.Names.Collation(element.Collation, e.Type, -1)
	if err != nil {
		return key, err
	}
	collation := cmp.Or(written, plan.CollationOf(e).Name)
	switch {
	case collation.IsConflict():
		return key, build.ErrIndeterminate("partition expression")
	case strategy == schema.ByHash && !collation.Deterministic():
		return key, sqlerr.Unsupported("a nondeterministic collation in the key of hash partitions")
	}
	key.Collation = t.DeclaredCollation(collation, e.Type)
	return key, nil
}

// checkPartitionClass fails unless a type has an order, and an operator class, which may be nil, stands for that order.
func checkPartitionClass(name []*pg.Node, t *types.Type) error {
	btree := indexing.MethodOf(&schema.Index{})
	if _, err := btree.CheckColumn("", t); err != nil || name == nil {
		return err
	}
	class, builtin := syntax.BuiltinName(name)
	if stored, err := btree.CheckColumn(class, t); !builtin || err != nil || stored != "" {
		return sqlerr.Unsupported("operator class %s in a partition key", class)
	}
	return nil
}

// partitionValue binds the column or the expression of a key.
func (t *tableEdit) partitionValue(element *pg.PartitionElem) (key schema.PartitionColumn, _ *plan.Expr, _ error) {
	if element.Expr == nil {
		ordinal := t.New.OrdinalOf(element.Name)
		switch {
		case slices.Contains(scope.SystemColumns, element.Name):
			return key, nil, invalidDefinition("cannot use system column \"%s\" in partition key", element.Name).At(int(element.Location))
		case ordinal < 0:
			const message = "column \"%s\" named in partition key does not exist"
			return key, nil, sqlerr.New(sqlerr.UndefinedColumn, message, element.Name).At(int(element.Location))
		}
		key.ID = t.New.Columns[ordinal].ID
		return key, t.NewRow(t.New)[ordinal], nil
	}
	stored, e, err := t.Stored.StoreExpression(t.New, element.Expr, scope.PartitionKeyClause)
	switch {
	case err != nil:
		return key, nil, err
	case e.Type == types.Unknown || e.Type.IsAnonymous():
		return key, nil, invalidTable("partition key has pseudo-type %s", e.Type)
	case e.Op == plan.ColumnRef:
		key.ID = stored.Columns[0].ID
	case !build.IsImmutable(e):
		return key, nil, invalidDefinition("functions in partition key expression must be marked IMMUTABLE")
	case stored.Columns == nil:
		return key, nil, invalidDefinition("cannot use constant expression as partition key")
	default:
		key.Expression = stored
	}
	return key, e, nil
}

// checkPartitioned refuses the constraints that a table's partitions could not each enforce by themselves.
func (t *tableEdit) checkPartitioned() error {
	if !t.New.IsPartitioned() {
		return nil
	}
	if slices.ContainsFunc(t.New.Checks, func(check schema.Check) bool { return check.NoInherit }) {
		return invalidTable("cannot add NO INHERIT constraint to partitioned table \"%s\"", t.New.Name.Name)
	}
	for i := range t.New.Indexes {
		if t.New.Indexes[i].Excludes() {
			return notImplemented("exclusion constraints are not supported on partitioned tables")
		}
		if err := t.checkUniqueAcross(&t.New.Indexes[i]); err != nil {
			return err
		}
	}
	return nil
}

// checkUniqueAcross fails if two rows with one key of a unique index could be in different partitions.
func (t *tableEdit) checkUniqueAcross(index *schema.Index) error {
	kind := "UNIQUE"
	if index == t.New.PrimaryKey() {
		kind = "PRIMARY KEY"
	}
	for _, key := range t.New.Partitioning.Columns {
		isKey := func(column schema.IndexColumn) bool {
			return column.ID == key.ID && t.New.KeyCollation(column).Equality() == key.Collation.Equality()
		}
		switch {
		case !index.DeclaredUnique():
		case key.Expression != nil:
			return sqlerr.New(sqlerr.FeatureNotSupported, "unsupported %s constraint with partition key definition", kind).
				WithDetail("%s constraints cannot be used when partition keys include expressions.", kind)
		case !slices.ContainsFunc(index.Columns, isKey):
			const detail = "%s constraint on table \"%s\" lacks column \"%s\" which is part of the partition key."
			return sqlerr.New(sqlerr.FeatureNotSupported, "unique constraint on partitioned table must include all partitioning columns").
				WithDetail(detail, kind, t.New.Name.Name, t.New.Columns[t.New.Ordinal(key.ID)].Name)
		}
	}
	return nil
}

// refuseOnKey stops a change to a column of the table's partition key.
func (t *tableEdit) refuseOnKey(verb string, column *schema.Column) error {
	if !t.New.Partitioning.Reads(column.ID) {
		return nil
	}
	return invalidTable("cannot %s column \"%s\" because it is part of the partition key of relation \"%s\"", verb, column.Name,
		t.New.Name.Name)
}
