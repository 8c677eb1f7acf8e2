package planner

import (
	"slices"

	"github.com/eddydb/eddy/planner/optimize"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Sizes tells about how many rows a table has.
type Sizes interface{ RowCount(*schema.Table) int64 }

// Suits reports whether a plan of the request's statement is still the one to use.
func (r *Request) Suits(p *plan.Plan) bool {
	return p.HoldsIn(r.Catalog) && p.Switches == r.Switches && (p.Zone == "" || p.Zone == r.Env.Zone.String()) &&
		!slices.ContainsFunc(p.Sizes, func(size plan.TableSize) bool { return r.Sizes == nil || !size.Near(r.Sizes.RowCount(size.Table)) })
}

func (b *binder) startOptimizer() {
	b.plan.Switches = b.Switches
	b.optimizer = optimize.Optimizer{
		Switches:  b.Switches,
		Cancel:    b.Cancel,
		NewColumn: func(t *types.Type) *plan.Expr { return b.newColumn(t, types.NoModifier, origin{}) },
	}
	if b.Sizes != nil {
		b.optimizer.RowCount = b.rowCount
	}
}

// catalogRowsPerObject is a guess at the size of any system catalog.
const catalogRowsPerObject = 4

// rowCount gives one answer a table, and notes it in the plan.
func (b *binder) rowCount(table *schema.Table) int64 {
	if table.IsCatalog() {
		return int64(b.Catalog.Len()) * catalogRowsPerObject
	}
	i := slices.IndexFunc(b.plan.Sizes, func(size plan.TableSize) bool { return size.Table.ID == table.ID })
	if i < 0 {
		i, b.plan.Sizes = len(b.plan.Sizes), append(b.plan.Sizes, plan.TableSize{Table: table, Rows: b.Sizes.RowCount(table)})
	}
	return b.plan.Sizes[i].Rows
}

func (b *binder) optimize(node plan.Node) plan.Node { return b.optimizer.Node(node) }

// optimizeRows optimizes the rows that a statement changes.
func (b *binder) optimizeRows(rows *plan.Lock) *plan.Lock { return b.optimize(rows).(*plan.Lock) }
