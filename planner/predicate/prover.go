package predicate

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
)

// Inputs tells a Prover about the literals and parameters of a statement.
type Inputs interface {
	// Resolve returns a constant with the value of a Literal or a Param. If the value is not
	// known, it returns the input itself, or another one that is sure to have the same value.
	Resolve(input *plan.Expr) *plan.Expr
	// RelyOn is told that an answer holds only while an input keeps its value.
	RelyOn(input *plan.Expr)
}

// Prover answers questions about the expressions of one statement. It remembers their
// normal forms, so an expression must keep its meaning once it has been asked about.
type Prover struct {
	inputs Inputs
	// generic treats the inputs as unknown, and custom resolves them.
	generic, custom *normalizer
}

// NewProver returns a Prover that folds constants in ctx.
func NewProver(ctx *functions.Context, inputs Inputs) *Prover {
	unresolved := func(input *plan.Expr) *plan.Expr { return input }
	return &Prover{
		inputs:  inputs,
		generic: newNormalizer(ctx, unresolved),
		custom:  newNormalizer(ctx, inputs.Resolve),
	}
}

// Same reports whether two expressions have one normal form. If neither is volatile, they
// then have the same value for every row, though a cast may give it another type.
func (p *Prover) Same(x, y *plan.Expr) bool {
	x = x.Unlabelled()
	y = y.Unlabelled()
	if x == y {
		return true
	}
	if x.Op == plan.ColumnRef && y.Op == plan.ColumnRef {
		return x.Column == y.Column
	}
	if p.generic.term(x) == p.generic.term(y) {
		return true
	}
	if p.custom.term(x) != p.custom.term(y) {
		return false
	}
	p.relyOn(x, y)
	return true
}

// Implies reports whether all of required are true for every row for which all of known are.
// The required conditions must be immutable.
func (p *Prover) Implies(known, required []*plan.Expr) bool {
	generic := newProof(p.generic, known)
	custom := newProof(p.custom, known)
	for _, condition := range required {
		if !generic.prove(condition) && !custom.prove(condition) {
			return false
		}
	}
	p.relyOn(custom.used...)
	return true
}

func (p *Prover) relyOn(exprs ...*plan.Expr) {
	plan.Walk(exprs, func(e *plan.Expr) {
		if e.Op == plan.Literal || e.Op == plan.Param {
			p.inputs.RelyOn(e)
		}
	})
}
