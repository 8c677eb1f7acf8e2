package typed

import (
	"context"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Function returns an immutable function that is not called on NULL.
func Function[R any](name string, args []*types.Type, result Type[R], f func(*functions.Context, []types.Value) R) functions.Function {
	scalar := func(ctx *functions.Context, values []types.Value) (_ types.Value, err error) {
		defer sqlerr.Catch(&err)
		return result.Put(f(ctx, values)), nil
	}
	return functions.Function{Name: name, Args: args, Result: result.Type, Scalar: scalar}
}

// Takes lists argument types.
func Takes(args ...*types.Type) []*types.Type { return args }

// Nullary is Function without arguments.
func Nullary[R any](name string, result Type[R], f func() R) functions.Function {
	return Function(name, nil, result, func(*functions.Context, []types.Value) R { return f() })
}

// Unary is Function for one argument.
func Unary[A, R any](name string, a Type[A], result Type[R], f func(A) R) functions.Function {
	return Function(name, Takes(a.Type), result, func(_ *functions.Context, args []types.Value) R { return f(a.Get(args[0])) })
}

// Binary is Function for two arguments.
func Binary[A, B, R any](name string, a Type[A], b Type[B], result Type[R], f func(A, B) R) functions.Function {
	return Function(name, Takes(a.Type, b.Type), result, func(_ *functions.Context, args []types.Value) R {
		return f(a.Get(args[0]), b.Get(args[1]))
	})
}

// Ternary is Function for three arguments.
func Ternary[A, B, C, R any](name string, a Type[A], b Type[B], c Type[C], result Type[R], f func(A, B, C) R) functions.Function {
	return Function(name, Takes(a.Type, b.Type, c.Type), result, func(_ *functions.Context, args []types.Value) R {
		return f(a.Get(args[0]), b.Get(args[1]), c.Get(args[2]))
	})
}

// Set returns an immutable function that returns a set.
func Set[R any](name string, args []*types.Type, item Type[R], f func(*functions.Context, []types.Value) []R) functions.Function {
	generator := func(ctx *functions.Context, values []types.Value, emit func(types.Value) error) error {
		items, err := caught(func() []R { return f(ctx, values) })
		for i := 0; err == nil && i < len(items); i++ {
			err = emit(item.Put(items[i]))
		}
		return err
	}
	return functions.Function{Name: name, Args: args, Result: item.Type, Generator: generator}
}

// Table is Set for rows.
func Table(
	name string, args []*types.Type, columns []schema.Column, f func(*functions.Context, []types.Value) [][]types.Value,
) functions.Function {
	table := func(ctx *functions.Context, values []types.Value, emit func([]types.Value) error) error {
		rows, err := caught(func() [][]types.Value { return f(ctx, values) })
		for i := 0; err == nil && i < len(rows); i++ {
			err = emit(rows[i])
		}
		return err
	}
	return functions.Function{Name: name, Args: args, Columns: columns, Table: table}
}

func caught[T any](f func() T) (_ T, err error) {
	defer sqlerr.Catch(&err)
	return f(), nil
}

// Swapped returns a scalar function of two arguments, under another name and with those the other way round.
func Swapped(name string, f functions.Function) functions.Function {
	scalar := f.Scalar
	f.Name = name
	f.Args = Takes(f.Args[1], f.Args[0])
	f.Scalar = func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		return scalar(ctx, []types.Value{args[1], args[0]})
	}
	return f
}

// With returns a function with another volatility.
func With(volatility functions.Volatility, f functions.Function) functions.Function {
	f.Volatility = volatility
	return f
}

// OnNull returns a function that is also called on NULL.
func OnNull(f functions.Function) functions.Function {
	f.CalledOnNull = true
	return f
}

// Cast returns an immutable cast.
func Cast[A, R any](from Type[A], to Type[R], coercion functions.Coercion, f func(A) R) functions.Cast {
	return functions.Cast{From: from.Type, To: to.Type, Coercion: coercion, Convert: Unary("", from, to, f).Scalar}
}

// Fold returns the aggregate that combines values by an associative operation.
func Fold[T any](name string, t Type[T], combine func(a, b T) T) functions.Function {
	return functions.Fold(name, t.Type, func(a, b types.Value) (types.Value, error) {
		return caught(func() types.Value { return t.Put(combine(t.Get(a), t.Get(b))) })
	})
}

// Poll fails if the statement has been cancelled. It looks only now and then, so a loop may call it with each step's number.
func Poll(cancel context.Context, step int) {
	const stepsBetweenPolls = 1 << 10
	if step%stepsBetweenPolls == stepsBetweenPolls-1 {
		sqlerr.AbortIfDone(cancel)
	}
}
