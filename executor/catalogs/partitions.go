package catalogs

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func partitionFunctions() []functions.Function {
	treeColumns := parseColumns("relid:regclass parentrelid:regclass isleaf:bool level:int4")
	return []functions.Function{
		describer("pg_get_partkeydef", types.Text, partitionKeyDefinition, types.OID),
		describer("pg_get_partition_constraintdef", types.Text, partitionConstraintDefinition, types.OID),
		{
			Name: "satisfies_hash_partition", Args: []*types.Type{types.OID, types.Int4, types.Int4, types.Any}, Variadic: true,
			Result: types.Bool, Volatility: functions.Stable, CalledOnNull: true, Specialize: specializeHashTest,
		},
		describer("pg_partition_root", types.RegClass, partitionRoot, types.RegClass),
		tableFunction("pg_partition_ancestors", partitionAncestors, parseColumns("relid:regclass"), types.RegClass),
		tableFunction("pg_partition_tree", partitionTree, treeColumns, types.RegClass),
	}
}

// keyAsIndex returns a partition key in the form of an index's, which is written out alike.
func keyAsIndex(table *schema.Table) *schema.Index {
	index := &schema.Index{}
	for _, column := range table.Partitioning.Columns {
		key := schema.IndexColumn{ID: column.ID, Expression: column.Expression, Type: column.Type}
		key.Collation = cmp.Or(column.Collation, column.Type.Collation())
		index.Columns = append(index.Columns, key)
	}
	return index
}

func (v version) addPartitioned(out *rows, table *schema.Table) {
	if !table.IsPartitioned() {
		return
	}
	index := keyAsIndex(table)
	var collations, classes []types.Value
	for i, column := range table.Partitioning.Columns {
		collations = append(collations, number(collationOID(index.Columns[i].Collation)))
		classes = append(classes, number(operatorClassOf(index, index.Columns[i], column.Type.Type)))
	}
	var fallback schema.ID
	if partitions := v.catalog.PartitionMap(table); partitions.Default >= 0 {
		fallback = partitions.Partitions[partitions.Default].ID
	}
	out.add(cells{
		{"partrelid", number(table.ID)}, {"partstrat", number(table.Partitioning.Strategy[0])}, {"partdefid", number(fallback)},
		{"partnatts", number(len(index.Columns))}, {"partattrs", types.NewVector(numbers(keyNumbers(index)))},
		{"partclass", types.NewVector(classes)}, {"partcollation", types.NewVector(collations)},
		{"partexprs", choose(index.Covers(0), nodeTree(partitionKeyTree, table.ID, 0), types.Null)},
	})
}

func partitionKeyDefinition(ctx *functions.Context, args []types.Value) (_ types.Value, err error) {
	table, ok := visibleObject(ctx, schema.ID(args[0].Int())).(*schema.Table)
	if !ok || !table.IsPartitioned() {
		return types.Null, nil
	}
	keys := make([]string, len(table.Partitioning.Columns))
	for i, key := range keyAsIndex(table).Columns {
		if key.Expression == nil {
			keys[i] = columnNames(table, key.ID)
		} else {
			keys[i], err = writerFor(ctx, false).IndexKey(table, key.Expression)
		}
		if err != nil {
			return types.Null, err
		}
		keys[i] += collateClause(ctx, table, key)
	}
	return text(strings.ToUpper(table.Partitioning.Strategy.String()) + " (" + strings.Join(keys, ", ") + ")"), nil
}

// writeBound writes that of a partition, as in ATTACH PARTITION.
func writeBound(ctx *functions.Context, table *schema.Table) string {
	key := ctx.Catalog.ParentsOf(table)[0].Partitioning.Columns
	list := func(values []schema.BoundValue) string {
		written := make([]string, len(values))
		for i, value := range values {
			written[i] = boundLiteral(ctx, key[min(i, len(key)-1)].Type.Type, value)
		}
		return "(" + strings.Join(written, ", ") + ")"
	}
	switch bound := table.Bound; {
	case bound.Default:
		return "DEFAULT"
	case bound.Modulus != 0:
		return fmt.Sprintf("FOR VALUES WITH (modulus %d, remainder %d)", bound.Modulus, bound.Remainder)
	case bound.From != nil:
		return "FOR VALUES FROM " + list(bound.From) + " TO " + list(bound.To)
	}
	return "FOR VALUES IN " + list(table.Bound.In)
}

// boundLiteral writes a value without its type, and without quotes if it would be read as that type.
func boundLiteral(ctx *functions.Context, t *types.Type, value schema.BoundValue) string {
	v := value.Value()
	switch {
	case value.Infinite != 0:
		return choose(value.Infinite == schema.MinValue, "MINVALUE", "MAXVALUE")
	case v.IsNull():
		return "NULL"
	case t == types.Bool:
		return strconv.FormatBool(v.Bool())
	}
	written := t.Text(&ctx.Env, v)
	if t == types.Int4 && v.Int() >= 0 || t == types.Numeric && written[0] != '-' && strings.Contains(written, ".") {
		return written
	}
	return "'" + strings.ReplaceAll(written, "'", "''") + "'"
}

// treeMember is a table or an index that is partitioned or is a partition.
type treeMember struct {
	oid, parent schema.ID
	table       *schema.Table
}

// treeMemberOf reports false for any other OID.
func treeMemberOf(ctx *functions.Context, oid schema.ID) (treeMember, bool) {
	if table, index := visibleIndex(ctx, oid); table != nil {
		return treeMember{oid, index.Parent, table}, table.IsPartitioned() || index.Parent != 0
	}
	table, ok := visibleObject(ctx, oid).(*schema.Table)
	switch {
	case !ok:
		return treeMember{}, false
	case table.IsPartition():
		return treeMember{oid, table.Parents[0], table}, true
	}
	return treeMember{oid, 0, table}, table.IsPartitioned()
}

// ancestry returns a member's OID and those above it.
func ancestry(ctx *functions.Context, oid schema.ID) (oids []schema.ID) {
	for member, ok := treeMemberOf(ctx, oid); ok; member, ok = treeMemberOf(ctx, member.parent) {
		oids = append(oids, member.oid)
	}
	return oids
}

func partitionRoot(ctx *functions.Context, args []types.Value) (types.Value, error) {
	oids := ancestry(ctx, schema.ID(args[0].Int()))
	if oids == nil {
		return types.Null, nil
	}
	return number(oids[len(oids)-1]), nil
}

func partitionAncestors(ctx *functions.Context, args []types.Value, emit func([]types.Value) error) error {
	for _, oid := range ancestry(ctx, schema.ID(args[0].Int())) {
		if err := emit([]types.Value{number(oid)}); err != nil {
			return err
		}
	}
	return nil
}

func partitionTree(ctx *functions.Context, args []types.Value, emit func([]types.Value) error) error {
	top, ok := treeMemberOf(ctx, schema.ID(args[0].Int()))
	if !ok {
		return nil
	}
	members := []treeMember{top}
	levels := map[schema.ID]int{}
	for i := 0; i < len(members); i++ {
		m := members[i]
		parent := choose(m.parent != 0, number(m.parent), types.Null)
		if err := emit([]types.Value{number(m.oid), parent, flag(!m.table.IsPartitioned()), number(levels[m.oid])}); err != nil {
			return err
		}
		for _, child := range m.children(ctx.Catalog) {
			levels[child.oid] = levels[m.oid] + 1
			members = append(members, child)
		}
	}
	return nil
}

func (m treeMember) children(catalog *schema.Catalog) (children []treeMember) {
	for _, table := range catalog.Children(m.table.ID) {
		if m.oid == m.table.ID {
			children = append(children, treeMember{table.ID, m.oid, table})
		} else if position := table.AttachedTo(m.oid); position >= 0 {
			children = append(children, treeMember{table.Indexes[position].OID(), m.oid, table})
		}
	}
	return children
}
