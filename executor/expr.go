package executor

import (
	"fmt"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// evaluator is a compiled expression.
type evaluator func(*frame) (types.Value, error)

type evaluators []evaluator

func (list evaluators) into(f *frame, row []types.Value) (err error) {
	for i, evaluate := range list {
		row[i], err = evaluate(f)
		if err != nil {
			return err
		}
	}
	return nil
}

// hold reports whether all of a list of conditions are true.
func (list evaluators) hold(f *frame) (bool, error) {
	for _, evaluate := range list {
		if v, err := evaluate(f); err != nil || !v.Bool() {
			return false, err
		}
	}
	return true, nil
}

func reads(exprs ...*plan.Expr) plan.Columns { return plan.UsageOf(exprs...).Free() }

func (c *compiler) exprs(exprs []*plan.Expr) evaluators { return compileEach(exprs, c.expr) }

func compileEach(exprs []*plan.Expr, compile func(*plan.Expr) evaluator) evaluators {
	list := make(evaluators, len(exprs))
	for i, e := range exprs {
		list[i] = compile(e)
	}
	return list
}

// expr compiles e so that any part which is the same for every row is evaluated
// once, when it is first needed.
func (c *compiler) expr(e *plan.Expr) evaluator {
	if (e.Op == plan.Call || e.Op == plan.Constrain || e.Op == plan.Any) && plan.UsageOf(e).Constant() {
		return c.once(c.plain(e))
	}
	return c.unhoisted(e, c.expr)
}

func (c *compiler) plain(e *plan.Expr) evaluator { return c.unhoisted(e, c.plain) }

func (c *compiler) newMemo() int {
	c.memos++
	return c.memos - 1
}

func (c *compiler) once(evaluate evaluator) evaluator {
	index := c.newMemo()
	return func(f *frame) (_ types.Value, err error) {
		m := &f.memos[index]
		if !m.done {
			m.value, err = evaluate(f)
			m.done = err == nil
		}
		return m.value, err
	}
}

// unhoisted compiles the top of e, and its arguments with compile.
func (c *compiler) unhoisted(e *plan.Expr, compile func(*plan.Expr) evaluator) evaluator {
	c.Size++
	args := compileEach(e.Args, compile)
	switch e.Op {
	case plan.Const:
		return func(*frame) (types.Value, error) { return e.Value, nil }
	case plan.Param:
		return func(f *frame) (types.Value, error) { return f.Params[e.Index], nil }
	case plan.Literal:
		return func(f *frame) (types.Value, error) { return f.literals[e.Index], nil }
	case plan.ColumnRef:
		column := e.Column
		return func(f *frame) (types.Value, error) { return f.slots[column], nil }
	case plan.Let:
		return let(e.Column, args[0], args[1])
	case plan.Call:
		if e.Function.OnIntegers != nil {
			return arithmetic(e, args[0], args[1])
		}
		return c.call(e.Function, args)
	case plan.Relabel, plan.Items:
		return args[0]
	case plan.Constrain:
		constrain := func(v types.Value) (types.Value, error) { return e.Type.Modifiers.Apply(v, e.Modifier, e.Explicit) }
		return weighed(strict(args[0], constrain))
	case plan.Compare:
		if right := e.Args[1].Unlabelled(); right.Op == plan.Const && isInteger(right.Type) && !right.Value.IsNull() {
			return compareWithInteger(e.Comparison, args[0], right.Value.Int())
		}
		return compare(e.Args[0].OrderFor(e.Comparison), e.Comparison, args[0], args[1])
	case plan.In:
		return c.in(e, args[0], args[1:])
	case plan.IsNull:
		return func(f *frame) (types.Value, error) {
			v, err := args[0](f)
			return types.NewBool(v.IsNull()), err
		}
	case plan.IsDistinct:
		return isDistinct(e.Args[0].Equality(), args[0], args[1])
	case plan.And, plan.Or:
		return connective(e.Op == plan.Or, args)
	case plan.Not:
		return strict(args[0], func(v types.Value) (types.Value, error) { return types.NewBool(!v.Bool()), nil })
	case plan.Case:
		return conditional(args)
	case plan.Coalesce:
		return coalesce(args)
	case plan.Extreme:
		return extreme(e.Args[0].Order(), e.Comparison, args)
	case plan.Subquery, plan.Exists, plan.Any, plan.InRows:
		if c.compiled[e] == nil {
			c.compiled[e] = c.subquery(e, args)
		}
		return c.compiled[e]
	}
	panic(fmt.Sprintf("executor: unknown expression %d", e.Op))
}

// arguments compiles a call's arguments. The result is nil if one is NULL and the
// function is not to be called.
func (c *compiler) arguments(function *functions.Function, args evaluators) func(*frame) ([]types.Value, error) {
	start := c.slots
	c.slots += len(args)
	return func(f *frame) ([]types.Value, error) {
		values := f.slots[start : start+len(args)]
		if err := args.into(f, values); err != nil {
			return nil, err
		}
		for _, v := range values {
			if v.IsNull() && !function.CalledOnNull {
				return nil, nil
			}
		}
		return values, nil
	}
}

func (c *compiler) call(function *functions.Function, args evaluators) evaluator {
	at := siteOf(function)
	if len(args) == 2 && !function.CalledOnNull {
		return c.binaryCall(function.Scalar, at, args[0], args[1])
	}
	arguments := c.arguments(function, args)
	return func(f *frame) (types.Value, error) {
		values, err := arguments(f)
		if values == nil {
			return types.Null, err
		}
		v, err := function.Scalar(f.Context, values)
		if at != nil && err == nil {
			err = f.weigh(at, v)
		}
		return v, err
	}
}

// binaryCall is call, without its loops, for the shape that most operators have.
func (c *compiler) binaryCall(function functions.Scalar, at *site, left, right evaluator) evaluator {
	start := c.slots
	c.slots += 2
	return func(f *frame) (types.Value, error) {
		a, err := left(f)
		if err != nil {
			return types.Null, err
		}
		b, err := right(f)
		if err != nil || a.IsNull() || b.IsNull() {
			return types.Null, err
		}
		values := f.slots[start : start+2]
		values[0] = a
		values[1] = b
		v, err := function(f.Context, values)
		if at != nil && err == nil {
			err = f.weigh(at, v)
		}
		return v, err
	}
}

func let(column plan.Column, operand, body evaluator) evaluator {
	return func(f *frame) (_ types.Value, err error) {
		f.slots[column], err = operand(f)
		if err != nil {
			return types.Null, err
		}
		return body(f)
	}
}

func strict(arg evaluator, apply func(types.Value) (types.Value, error)) evaluator {
	return func(f *frame) (types.Value, error) {
		v, err := arg(f)
		if err != nil || v.IsNull() {
			return types.Null, err
		}
		return apply(v)
	}
}

func compare(order types.Order, comparison functions.Comparison, left, right evaluator) evaluator {
	return func(f *frame) (types.Value, error) {
		a, err := left(f)
		if err != nil {
			return types.Null, err
		}
		b, err := right(f)
		if err != nil || a.IsNull() || b.IsNull() {
			return types.Null, err
		}
		return types.NewBool(comparison.Holds(order.Compare(a, b))), nil
	}
}

func isDistinct(order types.Order, left, right evaluator) evaluator {
	return func(f *frame) (types.Value, error) {
		a, err := left(f)
		if err != nil {
			return types.Null, err
		}
		b, err := right(f)
		return types.NewBool(err == nil && order.Compare(a, b) != 0), err
	}
}

// connective is OR, which one true argument decides, or AND, which a false one does.
func connective(decisive bool, args evaluators) evaluator {
	return func(f *frame) (types.Value, error) {
		result := types.NewBool(!decisive)
		for _, arg := range args {
			switch v, err := arg(f); {
			case err != nil:
				return types.Null, err
			case v.IsNull():
				result = types.Null
			case v.Bool() == decisive:
				return v, nil
			}
		}
		return result, nil
	}
}

func conditional(args evaluators) evaluator {
	return func(f *frame) (types.Value, error) {
		for i := 0; i+1 < len(args); i += 2 {
			v, err := args[i](f)
			if err != nil {
				return types.Null, err
			}
			if v.Bool() {
				return args[i+1](f)
			}
		}
		return args[len(args)-1](f)
	}
}

func coalesce(args evaluators) evaluator {
	return func(f *frame) (types.Value, error) {
		for _, arg := range args {
			if v, err := arg(f); err != nil || !v.IsNull() {
				return v, err
			}
		}
		return types.Null, nil
	}
}

func extreme(order types.Order, beats functions.Comparison, args evaluators) evaluator {
	return func(f *frame) (best types.Value, _ error) {
		for _, arg := range args {
			v, err := arg(f)
			if err != nil {
				return types.Null, err
			}
			if !v.IsNull() && (best.IsNull() || beats.Holds(order.Compare(v, best))) {
				best = v
			}
		}
		return best, nil
	}
}
