package stored

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
)

// indexRules returns nil for a table whose indexes are all on plain columns.
func (b *Binder) indexRules(table *schema.Table, row []*plan.Expr) (rules []plan.IndexRule, err error) {
	for i := range table.Indexes {
		index := &table.Indexes[i]
		if !index.Computed() {
			continue
		}
		if rules == nil {
			rules = make([]plan.IndexRule, len(table.Indexes))
		}
		where, err := b.BindCondition(index.Where, table, row, "WHERE")
		if err != nil {
			return nil, err
		}
		rules[i].Where = where.Conjuncts()
		rules[i].Keys, err = syntax.Each(index.Columns, func(column schema.IndexColumn) (*plan.Expr, error) {
			if column.Expression == nil {
				return row[table.Ordinal(column.ID)], nil
			}
			e, err := b.BindExpression(column.Expression, table, row)
			if err != nil {
				return nil, err
			}
			return b.coerce.DefaultToText(e)
		})
		if err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// BindRules binds a table's generated columns, checks and index expressions to a new row.
func (b *Binder) BindRules(table *schema.Table) (*plan.Rules, error) {
	return b.rulesOver(table, b.NewRow(table))
}

func (b *Binder) rulesOver(table *schema.Table, row []*plan.Expr) (_ *plan.Rules, err error) {
	r := &plan.Rules{Table: table, Row: build.ColumnsOf(row), Generated: make([]*plan.Expr, len(row))}
	for i := range table.Columns {
		if column := &table.Columns[i]; column.Generated != nil {
			r.Generated[i], err = b.BindExpression(column.Generated, table, row)
			if err == nil {
				r.Generated[i], err = b.coerce.Assign(r.Generated[i], column, "default expression")
			}
			if err != nil {
				return nil, err
			}
		}
	}
	r.Checks, err = syntax.Each(table.Checks, func(check schema.Check) (*plan.Expr, error) {
		return b.BindCondition(check.Expression, table, row, "CHECK")
	})
	if err != nil {
		return nil, err
	}
	r.Indexes, err = b.indexRules(table, row)
	return r, err
}

// BindIndexes lets the optimizer match a scan's conditions with its table's indexes.
func (b *Binder) BindIndexes(scan *plan.Scan) (err error) {
	if !slices.ContainsFunc(scan.Table.Indexes, func(index schema.Index) bool { return index.Computed() }) {
		return nil
	}
	row := make([]*plan.Expr, len(scan.Columns))
	for i, column := range scan.Table.Columns {
		row[i] = plan.NewExpr(plan.ColumnRef, column.Type.Type)
		row[i].Column = scan.Columns[i]
		row[i].Modifier = column.Modifier
		row[i].Collation.Name = column.Collation
	}
	scan.Prover = b.Prover()
	b.Unevaluated(func() { scan.Indexes, err = b.indexRules(scan.Table, row) })
	return err
}
