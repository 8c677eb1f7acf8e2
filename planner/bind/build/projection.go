package build

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/plan"
)

// Projection turns expressions over a node into columns of it.
type Projection struct {
	*Builder
	Project plan.Project
	Refs    []*plan.Expr
	// Provided holds the input's own columns. One of an outer query must be
	// copied, or an outer join would set the original to NULL.
	Provided plan.Columns
}

// NewProjection returns a projection that adds no column yet.
func (b *Builder) NewProjection(input plan.Node) *Projection {
	return &Projection{Builder: b, Project: plan.Project{Input: input}, Provided: plan.UsageOfNode(input).Defines}
}

// Column returns a reference to a column that holds e.
func (p *Projection) Column(e *plan.Expr) *plan.Expr {
	if e.Op == plan.ColumnRef && p.Provided.Has(e.Column) && p.Plan.ClaimColumn(e) {
		return e
	}
	ref := p.NewColumnLike(e)
	ref.Offset = StartOf(e)
	ref.Domain = e.Domain
	ref.Described = e.Described
	p.Project.Columns = append(p.Project.Columns, ref.Column)
	p.Project.Exprs = append(p.Project.Exprs, e)
	p.Refs = append(p.Refs, ref)
	return ref
}

// Shared is Column, but gives equal expressions one column.
func (p *Projection) Shared(e *plan.Expr) *plan.Expr {
	if ref := p.find(e, p.SameExpr); ref != nil {
		return ref
	}
	return p.Column(e)
}

// Find returns the column that already holds e, or nil.
func (p *Projection) Find(e *plan.Expr) *plan.Expr {
	if ref := p.find(e, p.SameExpr); ref != nil || plan.CollationOf(e).Name == "" {
		return ref
	}
	return p.find(e, p.sameValues)
}

func (p *Projection) find(e *plan.Expr, same func(x, y *plan.Expr) bool) *plan.Expr {
	if i := slices.IndexFunc(p.Project.Exprs, func(held *plan.Expr) bool { return same(held, e) }); i >= 0 {
		return collate.With(p.Refs[i], plan.CollationOf(e))
	}
	return nil
}

// Substitute returns e with each part that a column holds replaced by it.
func (p *Projection) Substitute(e *plan.Expr) *plan.Expr {
	if ref := p.Find(e); ref != nil {
		return ref
	}
	if len(e.Args) == 0 || len(p.Refs) == 0 {
		return e
	}
	rewritten := *e
	rewritten.Args = make([]*plan.Expr, len(e.Args))
	for i, arg := range e.Args {
		rewritten.Args[i] = p.Substitute(arg)
	}
	return &rewritten
}

// Columns makes a column of each expression.
func (p *Projection) Columns(exprs []*plan.Expr) []plan.Column {
	columns := make([]plan.Column, len(exprs))
	for i, e := range exprs {
		columns[i] = p.Column(e).Column
	}
	return columns
}

// Finish returns a node that has the input's columns and the added ones.
func (p *Projection) Finish() plan.Node {
	if len(p.Refs) == 0 {
		return p.Project.Input
	}
	return &p.Project
}
