package build

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/predicate"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Prover returns the statement's prover, which pins the literals that its answers rest on.
func (b *Builder) Prover() *predicate.Prover {
	if b.proofs == nil {
		ctx := &functions.Context{Env: *b.sessionEnv, Cancel: b.Cancel, Catalog: b.Catalog, Database: b.Database}
		if ctx.Cancel == nil {
			ctx.Cancel = context.Background()
		}
		b.proofs = predicate.NewProver(ctx, statementInputs{b, ctx.Env})
	}
	return b.proofs
}

// SameExpr reports whether one expression can stand for another, in its type and its collation too.
func (b *Builder) SameExpr(x, y *plan.Expr) bool { return b.sameValues(x, y) && b.SameCollation(x, y) }

// sameValues is SameExpr without regard to the collations of the results.
func (b *Builder) sameValues(x, y *plan.Expr) bool {
	sqlerr.AbortIfDone(b.Cancel)
	return x.Type == y.Type && x.Modifier == y.Modifier && x.Domain == y.Domain && b.Prover().Same(x, y)
}

// statementInputs implements predicate.Inputs while a statement is planned: its literals
// have values, and its parameters do not.
type statementInputs struct {
	builder *Builder
	env     types.Env
}

func (in statementInputs) Resolve(input *plan.Expr) *plan.Expr {
	if input.Op == plan.Param {
		return input
	}
	slots := in.builder.Plan.Literals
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
	if !slot.Type.ReadsBySettings() {
		return false
	}
	env := in.env
	env.ClockRead = false
	_, err := slot.Type.Parse(&env, slot.Text)
	return err != nil || env.ClockRead
}

func (in statementInputs) RelyOn(input *plan.Expr) {
	if input.Op == plan.Literal {
		in.builder.Pin(input)
	}
}

// Pin keeps the plan for the statements in which a literal has the value that it has now.
func (b *Builder) Pin(literal *plan.Expr) {
	b.PinText(literal)
	if b.Plan.Literals[literal.Index].Type.ReadsBySettings() {
		b.Plan.Zone = b.sessionEnv.Zone.String()
		b.Plan.Styles = b.sessionEnv.Styles
	}
}

// PinText keeps the plan for the statements in which a literal is written as it is now, in any time zone.
func (b *Builder) PinText(literal *plan.Expr) {
	source := b.Plan.Literals[literal.Index].Source
	if source >= 0 {
		b.pinned[source] = true
	}
}

// SameSortKey reports whether two keys give the same order.
func (b *Builder) SameSortKey(x, y plan.SortKey) bool {
	return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst && b.SameExpr(x.Expr, y.Expr)
}
