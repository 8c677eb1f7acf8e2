package functions

import (
	"math"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

type integer interface{ int16 | int32 | int64 }

func addIntegerFunctions(r *Registry) {
	addInteger[int16](r, types.Int2)
	addInteger[int32](r, types.Int4)
	addInteger[int64](r, types.Int8)
}

func addInteger[T integer](r *Registry, t *types.Type) {
	one := takes(t)
	two := takes(t, t)
	overflow := integerOutOfRange(t)
	checked := func(op func(a, b int64) (int64, bool)) Scalar {
		return func(_ *Context, args []types.Value) (types.Value, error) {
			n, ok := op(args[0].Int(), args[len(args)-1].Int())
			if !ok || int64(T(n)) != n {
				return types.Null, overflow
			}
			return types.NewInt(n), nil
		}
	}
	bitwise := func(op func(a, b T) T) Scalar {
		return func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NewInt(int64(op(T(args[0].Int()), T(args[len(args)-1].Int())))), nil
		}
	}
	arithmetic := func(name string, scalar Scalar, onIntegers func(a, b int64) (int64, bool)) Function {
		f := pure(name, two, t, scalar)
		f.OnIntegers = onIntegers
		return f
	}
	// PostgreSQL leaves shifts to the processor, which wraps the distance.
	distanceMask := T(8*max(t.Size, 4) - 1)
	r.Add(
		arithmetic("+", checked(addExact), addExact),
		arithmetic("-", checked(subtractExact), subtractExact),
		arithmetic("*", checked(multiplyExact), multiplyExact),
		arithmetic("/", nonzeroDivisor(checked(divideExact)), divideExact),
		pure("+", one, t, firstArgument),
		pure("-", one, t, checked(func(a, _ int64) (int64, bool) { return -a, a != math.MinInt64 })),
		pure("&", two, t, bitwise(func(a, b T) T { return a & b })),
		pure("|", two, t, bitwise(func(a, b T) T { return a | b })),
		pure("#", two, t, bitwise(func(a, b T) T { return a ^ b })),
		pure("~", one, t, bitwise(func(a, _ T) T { return ^a })),
		pure("<<", takes(t, types.Int4), t, bitwise(func(a, b T) T { return a << (b & distanceMask) })),
		pure(">>", takes(t, types.Int4), t, bitwise(func(a, b T) T { return a >> (b & distanceMask) })),
	)
	r.AddAs(arithmetic("%", nonzeroDivisor(checked(remainderExact)), remainderExact), "mod")
	r.AddAs(pure("@", one, t, checked(func(a, _ int64) (int64, bool) { return max(a, -a), a != math.MinInt64 })), "abs")
}

func divideExact(a, b int64) (int64, bool) {
	if b == 0 {
		return 0, false
	}
	return a / b, a != math.MinInt64 || b != -1
}

func remainderExact(a, b int64) (int64, bool) {
	if b == 0 {
		return 0, false
	}
	return a % b, true
}

func integerOutOfRange(t *types.Type) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", t)
}

func nonzeroDivisor(divide Scalar) Scalar {
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		if args[1].Int() == 0 {
			return types.Null, decimal.ErrDivisionByZero
		}
		return divide(ctx, args)
	}
}

func addExact(a, b int64) (sum int64, ok bool) { return a + b, (a+b > a) == (b > 0) }

func subtractExact(a, b int64) (difference int64, ok bool) { return a - b, (a-b < a) == (b > 0) }

func multiplyExact(a, b int64) (product int64, ok bool) {
	product = a * b
	if int64(int32(a)) == a && int64(int32(b)) == b {
		return product, true
	}
	return product, b == 0 || product/b == a && (a != math.MinInt64 || b != -1)
}
