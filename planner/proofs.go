package planner

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/predicate"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// prover returns the statement's prover, which pins the literals that its answers rest on.
func (b *binder) prover() *predicate.Prover {
	if b.proofs == nil {
		ctx := &functions.Context{Env: *b.sessionEnv, Cancel: b.Cancel, Catalog: b.Catalog, Database: b.Database}
		if ctx.Cancel == nil {
			ctx.Cancel = context.Background()
		}
		b.proofs = predicate.NewProver(ctx, statementInputs{b, ctx.Env})
	}
	return b.proofs
}

// same reports whether one expression can stand for another, in its type too.
func (b *binder) same(x, y *plan.Expr) bool {
	sqlerr.AbortIfDone(b.Cancel)
	return x.Type == y.Type && x.Modifier == y.Modifier && x.Domain == y.Domain && b.prover().Same(x, y)
}

// statementInputs implements predicate.Inputs while a statement is planned: its literals
// have values, and its parameters do not.
type statementInputs struct {
	binder *binder
	env    types.Env
}

func (in statementInputs) Resolve(input *plan.Expr) *plan.Expr {
	if input.Op == plan.Param {
		return input
	}
	slots := in.binder.plan.Literals
	slot := slots[input.Index]
	if !in.readsClock(slot) {
		return plan.NewConst(input.Type, input.Value)
	}
	first := *input
	first.Index = slices.IndexFunc(slots, func(other plan.LiteralSlot) bool {
		return other.Text == slot.Text && other.Type == slot.Type
	})
	return &first
}

// readsClock reports whether a literal, such as 'today', has another value each time.
func (in statementInputs) readsClock(slot plan.LiteralSlot) bool {
	if !mayHoldTimes(slot.Type) {
		return false
	}
	env := in.env
	env.ClockRead = false
	_, err := slot.Type.Parse(&env, slot.Text)
	return err != nil || env.ClockRead
}

func mayHoldTimes(t *types.Type) bool {
	category := t.Innermost().Category
	return category == types.CategoryDateTime || category == types.CategoryComposite
}

func (in statementInputs) RelyOn(input *plan.Expr) {
	if input.Op == plan.Literal {
		in.binder.pin(input)
	}
}

// pin keeps the plan for the statements in which a literal has the value that it has now.
func (b *binder) pin(literal *plan.Expr) {
	slot := b.plan.Literals[literal.Index]
	if slot.Source >= 0 {
		b.pinned[slot.Source] = true
	}
	if mayHoldTimes(slot.Type) {
		b.plan.Zone = b.sessionEnv.Zone.String()
	}
}
