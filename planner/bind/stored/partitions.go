package stored

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
)

// BindPartitioner binds the key of a partitioned table to a row of holder, which is that table or one below it.
func (b *Binder) BindPartitioner(table, holder *schema.Table, row []*plan.Expr) (*plan.Partitioner, error) {
	key, err := b.BindPartitionKey(table, holder, row)
	return &plan.Partitioner{Map: b.Catalog.PartitionMap(table), Key: key}, err
}

// BindPartitionKey is BindPartitioner without the map.
func (b *Binder) BindPartitionKey(table, holder *schema.Table, row []*plan.Expr) ([]*plan.Expr, error) {
	return syntax.Each(table.Partitioning.Columns, func(column schema.PartitionColumn) (*plan.Expr, error) {
		if column.Expression == nil {
			return row[holder.Ordinal(holder.ColumnLike(table, column.ID))], nil
		}
		return b.BindExpression(holder.ExpressionLike(table, column.Expression), holder, row)
	})
}

// BindPartitionRules binds, to a row of holder, what makes a row belong in table. That is holder or a table above it.
func (b *Binder) BindPartitionRules(table, holder *schema.Table, row []*plan.Expr) (rules []plan.PartitionRule, _ error) {
	path := b.Catalog.PartitionPath(table)
	for i, parent := range path[1:] {
		by, err := b.BindPartitioner(parent, holder, row)
		if err != nil {
			return nil, err
		}
		position := slices.IndexFunc(by.Map.Partitions, func(t *schema.Table) bool { return t.ID == path[i].ID })
		rules = append(rules, plan.PartitionRule{Partitioner: *by, Position: position})
	}
	return rules, nil
}

// BindWriteRules is BindRules with those by which a statement places rows in partitions.
func (b *Binder) BindWriteRules(table *schema.Table) (*plan.Rules, error) {
	row := b.NewRow(table)
	r, err := b.rulesOver(table, row)
	if err == nil && table.IsPartitioned() {
		r.Partitioner, err = b.BindPartitioner(table, table, row)
	}
	if err != nil {
		return nil, err
	}
	r.Partition, err = b.BindPartitionRules(table, table, row)
	return r, err
}
