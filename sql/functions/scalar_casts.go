package functions

import (
	"math"
	"strconv"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addScalarCasts(r *Registry) {
	addIntegerCasts[int16](r, types.Int2)
	addIntegerCasts[int32](r, types.Int4)
	addIntegerCasts[int64](r, types.Int8)
	r.AddCasts(
		Cast{From: types.Float4, To: types.Float8},
		Cast{From: types.Float8, To: types.Float4, Coercion: Assignment, Convert: partialFloat(func(x float64) (float64, error) {
			return inFloatRange(float64(float32(x)), isInfinite(x), x == 0)
		})},
		Cast{From: types.Float4, To: types.Numeric, Coercion: Assignment, Convert: floatToNumeric(6)},
		Cast{From: types.Float8, To: types.Numeric, Coercion: Assignment, Convert: floatToNumeric(15)},
		Cast{From: types.Numeric, To: types.Float4, Convert: numericToFloat(types.Float4)},
		Cast{From: types.Numeric, To: types.Float8, Convert: numericToFloat(types.Float8)},

		Cast{From: types.Int4, To: types.Bool, Coercion: Explicit, Convert: converting(func(v types.Value) types.Value {
			return types.NewBool(v.Int() != 0)
		})},
		Cast{From: types.Bool, To: types.Int4, Coercion: Explicit, Convert: converting(func(v types.Value) types.Value {
			if v.Bool() {
				return types.NewInt(1)
			}
			return types.NewInt(0)
		})},

		Cast{From: types.Varchar, To: types.Text},
		Cast{From: types.Text, To: types.Varchar},
	)
	for _, to := range takes(types.Text, types.Varchar, types.Bpchar) {
		r.AddCasts(Cast{
			From: types.Bool, To: to, Coercion: Assignment,
			Convert: func(ctx *Context, args []types.Value) (types.Value, error) {
				return to.Parse(&ctx.Env, strconv.FormatBool(args[0].Bool()))
			},
		})
	}
}

func converting(convert func(types.Value) types.Value) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) { return convert(args[0]), nil }
}

// addIntegerCasts adds the casts between t and the other numbers.
func addIntegerCasts[T integer](r *Registry, t *types.Type) {
	overflow := integerOutOfRange(t)
	narrow := func(n int64, exact bool) (types.Value, error) {
		if !exact || int64(T(n)) != n {
			return types.Null, overflow
		}
		return types.NewInt(n), nil
	}
	fromInteger := func(_ *Context, args []types.Value) (types.Value, error) { return narrow(args[0].Int(), true) }
	fromFloat := func(_ *Context, args []types.Value) (types.Value, error) {
		x := math.RoundToEven(args[0].Float())
		return narrow(int64(x), x >= math.MinInt64 && x < -math.MinInt64)
	}
	fromNumeric := func(_ *Context, args []types.Value) (types.Value, error) {
		d := decimal.Round(args[0].Numeric(), 0, decimal.HalfAwayFromZero)
		switch d.Form {
		case apd.NaN:
			return types.Null, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert NaN to %s", t)
		case apd.Infinite:
			return types.Null, sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert infinity to %s", t)
		}
		n, err := d.Int64()
		return narrow(n, err == nil)
	}
	for _, wider := range takes(types.Int4, types.Int8) {
		if wider.Size > t.Size {
			r.AddCasts(Cast{From: t, To: wider}, Cast{From: wider, To: t, Coercion: Assignment, Convert: fromInteger})
		}
	}
	r.AddCasts(
		Cast{From: types.Float4, To: t, Coercion: Assignment, Convert: fromFloat},
		Cast{From: types.Float8, To: t, Coercion: Assignment, Convert: fromFloat},
		Cast{From: types.Numeric, To: t, Coercion: Assignment, Convert: fromNumeric},
		Cast{From: t, To: types.Float4, Convert: converting(integerToFloat[float32])},
		Cast{From: t, To: types.Float8, Convert: converting(integerToFloat[float64])},
		Cast{From: t, To: types.Numeric, Convert: converting(integerToNumeric)},
	)
}

func integerToFloat[T float](v types.Value) types.Value { return types.NewFloat(float64(T(v.Int()))) }

func integerToNumeric(v types.Value) types.Value { return types.NewCompactNumeric(v.Int(), 0) }

// floatToNumeric keeps only the digits that the float is sure of.
func floatToNumeric(digits int) Scalar {
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		return types.Numeric.Parse(&ctx.Env, strconv.FormatFloat(args[0].Float(), 'g', digits, 64))
	}
}

func numericToFloat(to *types.Type) Scalar {
	// Two numbers that a double holds exactly have a correctly rounded quotient.
	const exactCoefficient, exactScale = 1 << 53, 22
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		n, scale, compact := args[0].CompactNumeric()
		if compact && to == types.Float8 && -exactCoefficient < n && n < exactCoefficient && scale <= exactScale {
			return types.NewFloat(float64(n) / math.Pow10(int(scale))), nil
		}
		return to.Parse(&ctx.Env, types.Numeric.Text(&ctx.Env, args[0]))
	}
}
