package executor

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// Evaluator evaluates an expression that reads no table, again and again, without a statement or an allocation of its own.
// One goroutine uses it, but may do so from within an evaluation.
type Evaluator struct {
	program  *Program
	evaluate evaluator
	idle     []*frame
	// only is the frame of an expression that cannot be evaluated within itself, and that leaves nothing in a frame.
	only *frame
}

// NewEvaluator compiles one of the program's expressions. Its plan must have no literals that come from the statement.
func (p *Program) NewEvaluator(e *plan.Expr) *Evaluator {
	c := &compiler{Program: &Program{Plan: p.Plan, slots: p.Columns}, compiled: map[*plan.Expr]evaluator{}}
	made := &Evaluator{program: c.Program, evaluate: c.plain(e)}
	if p.RoutineCalls == 0 && c.memos == 0 && len(p.Literals) == 0 && isOverWords(e) {
		made.only = c.emptyFrame()
	}
	return made
}

// isOverWords reports whether all values in an expression fit in a Value itself.
func isOverWords(e *plan.Expr) bool {
	isWord := e.Type.Size > 0 && e.Type.Size <= 8
	return isWord && !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !isOverWords(arg) })
}

// Evaluate returns the expression's value for some parameters.
func (e *Evaluator) Evaluate(ctx *functions.Context, params []types.Value) (types.Value, error) {
	if f := e.only; f != nil {
		f.Context = ctx
		f.Params = params
		return e.evaluate(f)
	}
	return e.evaluateInIdleFrame(ctx, params)
}

func (e *Evaluator) evaluateInIdleFrame(ctx *functions.Context, params []types.Value) (types.Value, error) {
	var f *frame
	if last := len(e.idle) - 1; last >= 0 {
		f = e.idle[last]
		e.idle = e.idle[:last]
	} else {
		f = e.program.emptyFrame()
	}
	defer e.finish(f)
	f.Context = ctx
	f.Memory = ctx.Memory
	f.Params = params
	if len(f.literals) > 0 {
		if err := e.program.readLiterals(f); err != nil {
			return types.Null, err
		}
	}
	return e.evaluate(f)
}

// finish drops what an evaluation has left in its frame, and keeps that for the next.
func (e *Evaluator) finish(f *frame) {
	if len(f.memos) > 0 || f.large != nil {
		f.release()
	}
	clear(f.slots)
	e.idle = append(e.idle, f)
}
