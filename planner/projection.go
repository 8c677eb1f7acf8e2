package planner

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// projection turns expressions over a node into columns of it.
type projection struct {
	*binder
	project plan.Project
	refs    []*plan.Expr
	// provided holds the input's own columns. One of an outer query must be
	// copied, or an outer join would set the original to NULL.
	provided plan.Columns
}

func (b *binder) projection(input plan.Node) *projection {
	return &projection{binder: b, project: plan.Project{Input: input}, provided: plan.UsageOfNode(input).Defines}
}

// column returns a reference to a column that holds e.
func (p *projection) column(e *plan.Expr) *plan.Expr {
	if e.Op == plan.ColumnRef && p.provided.Has(e.Column) {
		return e
	}
	ref := p.newColumn(e.Type, e.Modifier, origin{})
	ref.Offset = startOf(e)
	ref.Domain = e.Domain
	ref.Described = e.Described
	ref.Collation = collationOf(e)
	p.project.Columns, p.project.Exprs = append(p.project.Columns, ref.Column), append(p.project.Exprs, e)
	p.refs = append(p.refs, ref)
	return ref
}

// shared is column, but gives equal expressions one column.
func (p *projection) shared(e *plan.Expr) *plan.Expr {
	if ref := p.find(e); ref != nil {
		return ref
	}
	return p.column(e)
}

// find returns the column that already holds e, or nil.
func (p *projection) find(e *plan.Expr) *plan.Expr {
	if i := slices.IndexFunc(p.project.Exprs, func(held *plan.Expr) bool { return p.same(held, e) }); i >= 0 {
		return collated(p.refs[i], collationOf(e))
	}
	return nil
}

// substitute returns e with each part that a column holds replaced by it.
func (p *projection) substitute(e *plan.Expr) *plan.Expr {
	if ref := p.find(e); ref != nil {
		return ref
	}
	if len(e.Args) == 0 || len(p.refs) == 0 {
		return e
	}
	rewritten := *e
	rewritten.Args = make([]*plan.Expr, len(e.Args))
	for i, arg := range e.Args {
		rewritten.Args[i] = p.substitute(arg)
	}
	return &rewritten
}

// columns makes a column of each expression.
func (p *projection) columns(exprs []*plan.Expr) []plan.Column {
	columns := make([]plan.Column, len(exprs))
	for i, e := range exprs {
		columns[i] = p.column(e).Column
	}
	return columns
}

func (p *projection) finish() plan.Node {
	if len(p.refs) == 0 {
		return p.project.Input
	}
	return &p.project
}
