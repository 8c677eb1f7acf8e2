package build

import (
	"slices"

	"github.com/eddydb/eddy/planner/optimize"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Sizes tells about how many rows a table has.
type Sizes interface{ RowCount(*schema.Table) int64 }

// Suits reports whether a plan of the request's statement is still the one to use.
func (r *Request) Suits(p *plan.Plan) bool {
	return r.SuitsSomeRole(p) && p.ServesRole(r.Rights) && (!r.RefusesPolicies || !p.HidesRows())
}

// SuitsSomeRole is Suits, apart from the policies that apply.
func (r *Request) SuitsSomeRole(p *plan.Plan) bool {
	return p.HoldsIn(r.Catalog) && p.Switches == r.Switches &&
		(p.Zone == "" || p.Zone == r.Env.Zone.String() && p.Styles == r.Env.Styles) &&
		slices.EqualFunc(p.Transitions, r.Transitions, sameTransition) &&
		!slices.ContainsFunc(p.Sizes, func(size plan.TableSize) bool { return r.Sizes == nil || !size.Near(r.Sizes.RowCount(size.Table)) })
}

func sameTransition(planned plan.Transition, given functions.TransitionTable) bool {
	return planned.Name == given.Name && planned.RowType == given.RowType
}

func (b *Builder) startOptimizer() {
	b.Plan.Switches = b.Switches
	b.Optimizer = optimize.Optimizer{
		Switches:      b.Switches,
		Cancel:        b.Cancel,
		NewColumn:     func(t *types.Type) *plan.Expr { return b.NewColumn(t, types.NoModifier) },
		NewColumnLike: b.NewColumnLike,
		Reference:     b.Plan.Reference,
	}
	if b.Sizes != nil {
		b.Optimizer.RowCount = b.rowCount
	}
}

// catalogRowsPerObject is a guess at the size of any system catalog.
const catalogRowsPerObject = 4

// rowCount gives one answer a table, and notes it in the plan.
func (b *Builder) rowCount(table *schema.Table) int64 {
	if table.IsCatalog() {
		return int64(b.Catalog.Len()) * catalogRowsPerObject
	}
	i := slices.IndexFunc(b.Plan.Sizes, func(size plan.TableSize) bool { return size.Table.ID == table.ID })
	if i < 0 {
		i = len(b.Plan.Sizes)
		b.Plan.Sizes = append(b.Plan.Sizes, plan.TableSize{Table: table, Rows: b.Sizes.RowCount(table)})
	}
	return b.Plan.Sizes[i].Rows
}

// Optimize returns an optimized tree that yields the same rows.
func (b *Builder) Optimize(node plan.Node) plan.Node { return b.Optimizer.Node(node) }

// OptimizeRows optimizes the rows that a statement changes.
func (b *Builder) OptimizeRows(rows *plan.Lock) *plan.Lock { return b.Optimize(rows).(*plan.Lock) }
