package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/lock"
)

// ScanWithChildren is Scan for a table with its partitions, or with all that inherit from it. It locks those in mode.
func (b *FromBinder) ScanWithChildren(table *schema.Table, mode lock.Mode) (*plan.Scan, *scope.Relation, error) {
	scan, r := b.Scan(table)
	if table.IsPartitioned() {
		return scan, r, b.addPartitions(scan, mode)
	}
	descendants := b.Catalog.Descendants(table)
	if descendants == nil {
		return scan, r, nil
	}
	for _, member := range append([]*schema.Table{table}, descendants...) {
		if member.Temporary() && !slices.Contains(b.SessionPath(), member.Schema) { // another session's
			continue
		}
		child, err := b.childScan(scan, member, mode)
		if err != nil {
			return nil, nil, err
		}
		scan.Children = append(scan.Children, child)
	}
	return scan, r, nil
}

func (b *FromBinder) addPartitions(scan *plan.Scan, mode lock.Mode) error {
	row := make([]*plan.Expr, len(scan.Columns))
	for i := range row {
		row[i] = build.ScanColumn(scan, i)
	}
	var err error
	b.Unevaluated(func() { scan.Partitioner, err = b.stored.BindPartitioner(scan.Table, scan.Table, row) })
	if err != nil {
		return err
	}
	scan.Prover = b.Prover()
	for _, partition := range scan.Partitioner.Map.Partitions {
		child, err := b.childScan(scan, partition, mode)
		if err == nil && partition.IsPartitioned() {
			err = b.addPartitions(child, mode)
		}
		if err != nil {
			return err
		}
		scan.Children = append(scan.Children, child)
	}
	return b.stored.BindIndexes(scan)
}

// childScan returns a scan that puts the columns which a table shares with a parent where the parent's scan has them.
func (b *FromBinder) childScan(parent *plan.Scan, table *schema.Table, mode lock.Mode) (*plan.Scan, error) {
	b.Lock(table, mode)
	scan := &plan.Scan{Table: table, Access: plan.Access{Index: table.Primary()}}
	for i, ordinal := range table.OrdinalsIn(parent.Table) {
		if ordinal >= 0 {
			scan.Columns = append(scan.Columns, parent.Columns[ordinal])
		} else {
			scan.Columns = append(scan.Columns, b.NewColumn(table.Columns[i].Type.Type, table.Columns[i].Modifier).Column)
		}
	}
	return scan, b.stored.BindIndexes(scan)
}

// ScanNamed is ScanWithChildren, unless the table's name follows ONLY.
func (b *FromBinder) ScanNamed(table *schema.Table, name *pg.RangeVar, mode lock.Mode) (*plan.Scan, *scope.Relation, error) {
	if name.Inh {
		return b.ScanWithChildren(table, mode)
	}
	scan, r := b.Scan(table)
	return scan, r, nil
}
