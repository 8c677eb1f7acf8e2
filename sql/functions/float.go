package functions

import (
	"math"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/libm"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var (
	errFloatOverflow  = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	errFloatUnderflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")
)

func addFloatFunctions(r *Registry) {
	double := types.Float8
	one, two := takes(double), takes(double, double)
	addFloatArithmetic[float32](r, takes(types.Float4, types.Float4), types.Float4)
	for _, args := range append(mixedFloats, two) {
		addFloatArithmetic[float64](r, args, double)
	}
	for _, t := range takes(types.Float4, double) {
		r.Add(
			pure("+", takes(t), t, firstArgument),
			pure("-", takes(t), t, totalFloat(func(x float64) float64 { return -x })),
		)
		r.AddAs(pure("@", takes(t), t, totalFloat(math.Abs)), "abs")
	}
	r.AddAs(pure("ceil", one, double, totalFloat(math.Ceil)), "ceiling")
	r.AddAs(pure("sqrt", one, double, partialFloat(floatSqrt)), "|/")
	r.AddAs(pure("cbrt", one, double, totalFloat(libm.Cbrt)), "||/")
	r.AddAs(pure("log", one, double, partialFloat(floatLogarithm(libm.Log10))), "log10")
	r.AddAs(pure("^", two, double, binaryFloat[float64](floatPower)), "power", "pow")
	r.Add(
		pure("floor", one, double, totalFloat(math.Floor)),
		pure("round", one, double, totalFloat(math.RoundToEven)),
		pure("trunc", one, double, totalFloat(math.Trunc)),
		pure("sign", one, double, totalFloat(floatSign)),
		pure("exp", one, double, partialFloat(floatExp)),
		pure("ln", one, double, partialFloat(floatLogarithm(libm.Log))),
		pure("pi", nil, double, func(*Context, []types.Value) (types.Value, error) { return types.NewFloat(math.Pi), nil }),
	)
}

type float interface{ float32 | float64 }

func addFloatArithmetic[T float](r *Registry, args []*types.Type, result *types.Type) {
	r.Add(
		pure("+", args, result, binaryFloat(addFloats[T])),
		pure("-", args, result, binaryFloat(func(a, b T) (T, error) { return addFloats(a, -b) })),
		pure("*", args, result, binaryFloat(multiplyFloats[T])),
		pure("/", args, result, binaryFloat(divideFloats[T])),
	)
}

func binaryFloat[T float](op func(a, b T) (T, error)) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		x, err := op(T(args[0].Float()), T(args[1].Float()))
		return types.NewFloat(float64(x)), err
	}
}

func totalFloat(op func(float64) float64) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		return types.NewFloat(op(args[0].Float())), nil
	}
}

func partialFloat(op func(float64) (float64, error)) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		x, err := op(args[0].Float())
		return types.NewFloat(x), err
	}
}

func isInfinite[T float](x T) bool { return math.IsInf(float64(x), 0) }

// inFloatRange refuses an infinity or a zero that is only a result of rounding.
func inFloatRange[T float](x T, mayBeInfinite, mayBeZero bool) (T, error) {
	switch {
	case isInfinite(x) && !mayBeInfinite:
		return 0, errFloatOverflow
	case x == 0 && !mayBeZero:
		return 0, errFloatUnderflow
	}
	return x, nil
}

func addFloats[T float](a, b T) (T, error) {
	return inFloatRange(a+b, isInfinite(a) || isInfinite(b), true)
}

func multiplyFloats[T float](a, b T) (T, error) {
	return inFloatRange(a*b, isInfinite(a) || isInfinite(b), a == 0 || b == 0)
}

func divideFloats[T float](a, b T) (T, error) {
	if b == 0 && !math.IsNaN(float64(a)) {
		return 0, decimal.ErrDivisionByZero
	}
	return inFloatRange(a/b, isInfinite(a), a == 0 || isInfinite(b))
}

func floatSign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return 0
	}
	return math.Copysign(1, x)
}

func floatSqrt(x float64) (float64, error) {
	if x < 0 {
		return 0, decimal.ErrNegativeSquareRoot
	}
	return math.Sqrt(x), nil
}

func floatExp(x float64) (float64, error) {
	if isInfinite(x) || math.IsNaN(x) {
		return math.Exp(x), nil
	}
	return inFloatRange(libm.Exp(x), false, false)
}

func floatLogarithm(log func(float64) float64) func(float64) (float64, error) {
	return func(x float64) (float64, error) {
		switch {
		case x == 0:
			return 0, decimal.ErrLogarithmOfZero
		case x < 0:
			return 0, decimal.ErrNegativeLogarithm
		case isInfinite(x) || math.IsNaN(x):
			return x, nil
		}
		return log(x), nil
	}
}

func floatPower(x, y float64) (float64, error) {
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return math.Pow(x, y), nil
	case x == 0 && y < 0:
		return 0, decimal.ErrZeroToNegativePower
	case x < 0 && math.Floor(y) != y:
		return 0, decimal.ErrComplexPower
	case x == 0 || isInfinite(x) || isInfinite(y):
		return math.Pow(x, y), nil
	}
	return inFloatRange(libm.Pow(x, y), false, false)
}
