package catalogs

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/pghash"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// partitionConstraintDefinition writes the condition that a partition's bound, and those above it, put on its rows.
func partitionConstraintDefinition(ctx *functions.Context, args []types.Value) (types.Value, error) {
	table, ok := visibleObject(ctx, schema.ID(args[0].Int())).(*schema.Table)
	if !ok {
		return types.Null, nil
	}
	var conditions []string
	path := ctx.Catalog.PartitionPath(table)
	for i := len(path) - 1; i > 0; i-- {
		w, err := newBoundWriter(ctx, path[i])
		if err != nil {
			return types.Null, err
		}
		conditions = append(conditions, w.conditions(path[i-1].Bound)...)
	}
	return types.NullIfEmpty(joined(" AND ", conditions)), nil
}

// joined puts several conditions in brackets.
func joined(operator string, conditions []string) string {
	if len(conditions) <= 1 {
		return strings.Join(conditions, "")
	}
	return "(" + strings.Join(conditions, operator) + ")"
}

// boundWriter writes the bounds of one table's partitions as conditions.
type boundWriter struct {
	ctx   *functions.Context
	table *schema.Table
	// keys has the text of each column of the partition key.
	keys []string
}

func newBoundWriter(ctx *functions.Context, table *schema.Table) (w boundWriter, err error) {
	w = boundWriter{ctx, table, make([]string, len(table.Partitioning.Columns))}
	for i := 0; err == nil && i < len(w.keys); i++ {
		if key := table.Partitioning.Columns[i]; key.Expression == nil {
			w.keys[i] = columnNames(table, key.ID)
		} else {
			w.keys[i], err = writerFor(ctx, false).Expression(table, key.Expression)
		}
	}
	return w, err
}

// conditions returns some that must all hold.
func (w boundWriter) conditions(bound *schema.Bound) []string {
	switch {
	case bound.Default:
		return w.outsideOthers()
	case bound.Modulus != 0:
		const call = "satisfies_hash_partition('%d'::oid, %d, %d, %s)"
		return []string{fmt.Sprintf(call, w.table.ID, bound.Modulus, bound.Remainder, strings.Join(w.keys, ", "))}
	case bound.From != nil:
		return append(w.notNull(), w.withinRange(bound)...)
	}
	return w.amongValues(bound.In)
}

func (w boundWriter) notNull() (conditions []string) {
	for _, key := range w.keys {
		conditions = append(conditions, "("+key+" IS NOT NULL)")
	}
	return conditions
}

// outsideOthers returns the condition of the default partition, or none if it is the only one.
func (w boundWriter) outsideOthers() []string {
	partitions := w.ctx.Catalog.PartitionMap(w.table)
	var values []schema.BoundValue
	var ranges []string
	for _, partition := range partitions.Partitions[:partitions.Default] {
		values = append(values, partition.Bound.In...)
		ranges = append(ranges, cmp.Or(joined(" AND ", w.withinRange(partition.Bound)), "true"))
	}
	switch {
	case ranges == nil:
		return nil
	case values == nil:
		return []string{"(NOT " + joined(" AND ", append(w.notNull(), joined(" OR ", ranges))) + ")"}
	}
	order := w.table.Partitioning.Columns[0].Order()
	slices.SortFunc(values, func(a, b schema.BoundValue) int { return order.Compare(a.Value(), b.Value()) })
	return []string{"(NOT " + joined(" AND ", w.amongValues(values)) + ")"}
}

func (w boundWriter) amongValues(values []schema.BoundValue) []string {
	var constants []string
	for _, value := range values {
		if !value.Value().IsNull() {
			constants = append(constants, w.constant(0, value))
		}
	}
	var tests []string
	if len(constants) == 1 {
		tests = []string{w.comparison(0, "=", constants[0])}
	} else if constants != nil {
		tests = []string{w.comparison(0, "=", "ANY (ARRAY["+strings.Join(constants, ", ")+"])")}
	}
	if len(constants) == len(values) {
		return append(w.notNull(), tests...)
	}
	return []string{joined(" OR ", append([]string{"(" + w.keys[0] + " IS NULL)"}, tests...))}
}

// withinRange has the leading columns equal what both ends agree on, and compares the rest with each end.
func (w boundWriter) withinRange(bound *schema.Bound) (conditions []string) {
	first := 0
	for first < len(bound.From) && bound.From[first].Infinite == 0 && bytes.Equal(bound.From[first].Stored, bound.To[first].Stored) {
		conditions = append(conditions, w.comparison(first, "=", w.constant(first, bound.From[first])))
		first++
	}
	conditions = append(conditions, w.beyond(bound.From, first, schema.MinValue)...)
	return append(conditions, w.beyond(bound.To, first, schema.MaxValue)...)
}

// beyond compares the columns from first on with the end of a range that is on one side of it.
func (w boundWriter) beyond(end []schema.BoundValue, first int, side schema.Infinity) []string {
	var arms, equal []string
	for i := first; i < len(end) && end[i].Infinite == 0; i++ {
		operator := choose(side == schema.MinValue, ">", "<")
		if isLast := i+1 == len(end); isLast && side == schema.MinValue || !isLast && end[i+1].Infinite == side {
			operator += "="
		}
		value := w.constant(i, end[i])
		arms = append(arms, joined(" AND ", append(slices.Clip(equal), w.comparison(i, operator, value))))
		equal = append(equal, w.comparison(i, "=", value))
	}
	if arms == nil {
		return nil
	}
	return []string{joined(" OR ", arms)}
}

func (w boundWriter) comparison(position int, operator, operand string) string {
	key := w.keys[position]
	if w.table.Partitioning.Columns[position].Type.Type == types.Varchar { // which has the operators of text
		key = "(" + key + ")::text"
	}
	return "(" + key + " " + operator + " " + operand + ")"
}

// constant writes a value with its type, unless it reads as that by itself.
func (w boundWriter) constant(position int, value schema.BoundValue) string {
	key := w.table.Partitioning.Columns[position]
	literal := boundLiteral(w.ctx, key.Type.Type, value)
	if literal[0] != '\'' {
		return literal
	}
	modifier := types.NoModifier
	if key.Expression == nil {
		modifier = w.table.Columns[w.table.Ordinal(key.ID)].Modifier
	}
	return literal + "::" + functions.FormatType(&w.ctx.Env, int64(key.Type.OID), modifier)
}

// specializeHashTest completes satisfies_hash_partition, which takes a table, a modulus, a remainder and a key.
func specializeHashTest(f *functions.Function) error {
	const keyStart = 3
	keyTypes := slices.Clone(f.Args[keyStart:])
	f.Scalar = func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		if slices.ContainsFunc(args[:keyStart], types.Value.IsNull) {
			return no, nil
		}
		modulus, remainder := args[1].Int(), args[2].Int()
		table, _ := visibleObject(ctx, schema.ID(args[0].Int())).(*schema.Table)
		hasType := func(column schema.PartitionColumn, t *types.Type) bool { return column.Type.OID == t.OID }
		var fault string
		switch {
		case remainder < 0 || remainder >= modulus:
			fault = "remainder for hash partition must be at least zero and less than modulus"
		case table == nil || !table.IsPartitioned() || table.Partitioning.Strategy != schema.ByHash:
			fault = "the relation is not a hash partitioned table"
		case !slices.EqualFunc(table.Partitioning.Columns, keyTypes, hasType):
			fault = "the values do not have the number and the types of the partition key's columns"
		default:
			return flag(pghash.OfKey(keyTypes, args[keyStart:])%uint64(modulus) == uint64(remainder)), nil
		}
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "%s", fault)
	}
	return nil
}
