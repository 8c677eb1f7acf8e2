package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// boundFor reads the bound of a new partition of the table, and checks it against the others.
func (t *tableEdit) boundFor(name string, spec *pg.PartitionBoundSpec) (*schema.Bound, error) {
	bound, err := t.readBound(spec)
	if err != nil {
		return nil, err
	}
	partitions := t.Catalog.PartitionMap(t.Old)
	switch {
	case bound.Default && partitions.Default >= 0:
		const message = "partition \"%s\" conflicts with existing default partition \"%s\""
		return nil, invalidDefinition(message, name, partitions.Partitions[partitions.Default].Name.Name).At(int(spec.Location))
	case bound.From != nil && partitions.IsEmptyRange(bound):
		return nil, invalidDefinition("empty range bound specified for partition \"%s\"", name).At(int(spec.Location))
	}
	for i := 0; bound.Modulus != 0 && i < len(partitions.Partitions); i++ {
		other := partitions.Partitions[i].Bound.Modulus
		if max(other, bound.Modulus)%min(other, bound.Modulus) != 0 {
			return nil, invalidDefinition("every hash partition modulus must be a factor of the next larger modulus").
				WithDetail("The modulus of partition \"%s\" is %d.", partitions.Partitions[i].Name.Name, other)
		}
	}
	if other := partitions.Overlap(bound); other != nil {
		return nil, invalidDefinition("partition \"%s\" would overlap partition \"%s\"", name, other.Name.Name).At(int(spec.Location))
	}
	return bound, nil
}

func (t *tableEdit) readBound(spec *pg.PartitionBoundSpec) (*schema.Bound, error) {
	switch strategy := t.Old.Partitioning.Strategy; {
	case spec.IsDefault && strategy == schema.ByHash:
		return nil, invalidTable("a hash-partitioned table may not have a default partition")
	case spec.IsDefault:
		return &schema.Bound{Default: true}, nil
	case schema.Strategy(spec.Strategy) != strategy:
		return nil, invalidTable("invalid bound specification for a %s partition", strategy).At(int(spec.Location))
	case strategy == schema.ByList:
		return t.listBound(spec.Listdatums)
	case strategy == schema.ByRange:
		return t.rangeBound(spec)
	case spec.Modulus <= 0:
		return nil, invalidTable("modulus for hash partition must be an integer value greater than zero")
	case spec.Remainder >= spec.Modulus:
		return nil, invalidTable("remainder for hash partition must be less than modulus")
	}
	return &schema.Bound{Modulus: uint64(spec.Modulus), Remainder: uint64(spec.Remainder)}, nil
}

func (t *tableEdit) listBound(nodes []*pg.Node) (*schema.Bound, error) {
	bound := &schema.Bound{}
	listed := map[string]bool{}
	for _, node := range nodes {
		v, err := t.boundValue(0, node)
		if err != nil {
			return nil, err
		}
		if value := schema.NewBoundValue(v); !listed[string(value.Stored)] {
			listed[string(value.Stored)] = true
			bound.In = append(bound.In, value)
		}
	}
	return bound, nil
}

func (t *tableEdit) rangeBound(spec *pg.PartitionBoundSpec) (_ *schema.Bound, err error) {
	switch count := len(t.Old.Partitioning.Columns); {
	case len(spec.Lowerdatums) != count:
		return nil, invalidTable("FROM must specify exactly one value per partitioning column")
	case len(spec.Upperdatums) != count:
		return nil, invalidTable("TO must specify exactly one value per partitioning column")
	}
	bound := &schema.Bound{}
	bound.From, err = t.rangeEnd(spec.Lowerdatums)
	if err != nil {
		return nil, err
	}
	bound.To, err = t.rangeEnd(spec.Upperdatums)
	return bound, err
}

var infinities = map[string]schema.Infinity{"minvalue": schema.MinValue, "maxvalue": schema.MaxValue}

func (t *tableEdit) rangeEnd(nodes []*pg.Node) ([]schema.BoundValue, error) {
	values := make([]schema.BoundValue, len(nodes))
	for i, node := range nodes {
		values[i].Infinite = infinities[strings.Join(syntax.Words(node.GetColumnRef().GetFields()), ".")]
		if i > 0 && values[i-1].Infinite != 0 && values[i].Infinite != values[i-1].Infinite {
			word := strings.ToUpper(syntax.Words(nodes[i-1].GetColumnRef().Fields)[0])
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "every bound following %[1]s must also be %[1]s", word).
				At(syntax.LocationOf(node))
		}
		if values[i].Infinite != 0 {
			continue
		}
		v, err := t.boundValue(i, node)
		if err != nil {
			return nil, err
		}
		if v.IsNull() {
			return nil, invalidDefinition("cannot specify NULL in range bound")
		}
		values[i] = schema.NewBoundValue(v)
	}
	return values, nil
}

// boundValue evaluates an expression for the key's column at a position.
func (t *tableEdit) boundValue(position int, node *pg.Node) (types.Value, error) {
	key := t.Old.Partitioning.Columns[position]
	var column schema.Column
	if key.Expression != nil {
		column = schema.NewColumn(key.Expression.Text, t.Catalog.Current(key.Type.Type))
	} else {
		column = t.Old.Columns[t.Old.Ordinal(key.ID)]
	}
	if len(parser.ColumnNames(node)) > 0 {
		const message = "cannot use column reference in partition bound expression"
		return types.Null, sqlerr.New(sqlerr.FeatureNotSupported, message).At(syntax.LocationOf(node))
	}
	e, err := t.Exprs.Bind(&scope.Scope{Clause: scope.PartitionBoundClause}, node)
	if err != nil {
		return types.Null, err
	}
	e, err = t.Coerce.Assign(e, &column, "expression")
	if sqlerr.Is(err, sqlerr.DatatypeMismatch) {
		const message = "specified value cannot be cast to type %s for column \"%s\""
		err = sqlerr.New(sqlerr.DatatypeMismatch, message, column.Type.Type, column.Name).At(syntax.LocationOf(node))
	}
	if err != nil {
		return types.Null, err
	}
	return t.EvaluateNow(e)
}

// verifyPlacement has the statement check the rows that a new partition of the table affects: those that it has,
// and those of the default partition. It locks and redefines every table whose bound narrows.
func (t *tableEdit) verifyPlacement(partition *tableEdit) error {
	partitions := schema.NewPartitionMap(t.Old, append(t.Catalog.Children(t.Old.ID), partition.New))
	if partition.Old != nil {
		const message = "partition constraint of relation \"%s\" is violated by some row"
		if err := t.verifyRows(partition.Old, partitions, slices.Index(partitions.Partitions, partition.New), message); err != nil {
			return err
		}
	}
	if partitions.Default < 0 || partition.New.Bound.Default {
		return nil
	}
	const message = "updated partition constraint for default partition \"%s\" would be violated by some row"
	return t.verifyRows(partitions.Partitions[partitions.Default], partitions, partitions.Default, message)
}

// verifyRows requires that all the rows in and below a table belong at a position among the partitions.
func (t *tableEdit) verifyRows(top *schema.Table, partitions *schema.PartitionMap, position int, message string) error {
	for _, table := range t.Catalog.PartitionTree(top) {
		edit := t.editLocked(table, lock.AccessExclusive)
		row := scope.ExprsOf(edit.oldColumns.Columns)
		key, err := t.Stored.BindPartitionKey(t.Old, table, row)
		if err != nil {
			return err
		}
		rules, err := t.Stored.BindPartitionRules(t.Old, table, row)
		if err != nil {
			return err
		}
		for _, rule := range append(rules,
			plan.PartitionRule{Partitioner: plan.Partitioner{Map: partitions, Key: key}, Position: position}) {
			edit.Verify = append(edit.Verify, placementCheck(rule, table, message))
		}
	}
	return nil
}

// placementCheck returns an expression that fails for a row of a table which breaks a rule.
func placementCheck(rule plan.PartitionRule, table *schema.Table, message string) *plan.Expr {
	check := &functions.Function{Name: "partition constraint", Result: types.Bool, CalledOnNull: true}
	check.Scalar = func(_ *functions.Context, key []types.Value) (types.Value, error) {
		if rule.Map.Find(key) == rule.Position {
			return types.NewBool(true), nil
		}
		err := sqlerr.New(sqlerr.CheckViolation, message, table.Name.Name)
		err.Schema = table.Schema
		err.Table = table.Name.Name
		return types.Null, err
	}
	return build.Call(check, rule.Key...)
}
