package functions

import (
	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/types"
)

func addNumericFunctions(r *Registry) {
	numeric := types.Numeric
	one := takes(numeric)
	two := takes(numeric, numeric)
	withScale := takes(numeric, types.Int4)
	r.Add(
		pure("+", two, numeric, binaryValue(addNumerics)),
		pure("-", two, numeric, binaryValue(subtractNumerics)),
		pure("*", two, numeric, binaryValue(multiplyNumerics)),
		pure("/", two, numeric, binaryDecimal(decimal.Divide)),
		pure("div", two, numeric, binaryDecimal(decimal.DivideWhole)),
		pure("+", one, numeric, firstArgument),
		pure("-", one, numeric, unaryDecimal(func(d *apd.Decimal) (*apd.Decimal, error) { return decimal.Negate(d), nil })),
		pure("sign", one, numeric, unaryDecimal(decimalSign)),
		pure("floor", one, numeric, roundNumeric(decimal.Floor)),
		pure("round", one, numeric, roundNumeric(decimal.HalfAwayFromZero)),
		pure("round", withScale, numeric, roundNumeric(decimal.HalfAwayFromZero)),
		pure("trunc", one, numeric, roundNumeric(decimal.TowardZero)),
		pure("trunc", withScale, numeric, roundNumeric(decimal.TowardZero)),
		pure("sqrt", one, numeric, unaryDecimal(decimal.Sqrt)),
		pure("exp", one, numeric, unaryDecimal(decimal.Exp)),
		pure("ln", one, numeric, unaryDecimal(decimal.Ln)),
		pure("log", two, numeric, binaryDecimal(decimal.Log)),
	)
	r.AddAs(pure("%", two, numeric, binaryDecimal(decimal.Modulo)), "mod")
	r.AddAs(pure("^", two, numeric, binaryDecimal(decimal.Power)), "power", "pow")
	r.AddAs(pure("ceil", one, numeric, roundNumeric(decimal.Ceiling)), "ceiling")
	r.AddAs(pure("@", one, numeric, unaryDecimal(func(d *apd.Decimal) (*apd.Decimal, error) {
		return new(apd.Decimal).Abs(d), nil
	})), "abs")
	r.AddAs(pure("log", one, numeric, unaryDecimal(func(d *apd.Decimal) (*apd.Decimal, error) {
		return decimal.Log(apd.New(10, 0), d)
	})), "log10")
}

func numericResult(d *apd.Decimal, err error) (types.Value, error) {
	if err != nil {
		return types.Null, err
	}
	return types.NewNumeric(d), nil
}

func unaryDecimal(op func(*apd.Decimal) (*apd.Decimal, error)) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) { return numericResult(op(args[0].Numeric())) }
}

func binaryDecimal(op func(a, b *apd.Decimal) (*apd.Decimal, error)) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		return numericResult(op(args[0].Numeric(), args[1].Numeric()))
	}
}

func binaryValue(op func(a, b types.Value) (types.Value, error)) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) { return op(args[0], args[1]) }
}

func addNumerics(a, b types.Value) (types.Value, error) {
	if x, y, scale, ok := alignCompact(a, b); ok {
		if sum, ok := addExact(x, y); ok {
			return types.NewCompactNumeric(sum, scale), nil
		}
	}
	return numericResult(decimal.Add(a.Numeric(), b.Numeric()))
}

func subtractNumerics(a, b types.Value) (types.Value, error) {
	if x, y, scale, ok := alignCompact(a, b); ok {
		if difference, ok := subtractExact(x, y); ok {
			return types.NewCompactNumeric(difference, scale), nil
		}
	}
	return numericResult(decimal.Subtract(a.Numeric(), b.Numeric()))
}

func multiplyNumerics(a, b types.Value) (types.Value, error) {
	x, xScale, xCompact := a.CompactNumeric()
	y, yScale, yCompact := b.CompactNumeric()
	if product, ok := multiplyExact(x, y); ok && xCompact && yCompact && xScale+yScale <= decimal.MaxScale {
		return types.NewCompactNumeric(product, xScale+yScale), nil
	}
	return numericResult(decimal.Multiply(a.Numeric(), b.Numeric()))
}

// alignCompact returns two coefficients at one scale, if they fit in 64 bits.
func alignCompact(a, b types.Value) (x, y int64, scale int32, ok bool) {
	x, xScale, xFits := a.CompactNumeric()
	y, yScale, yFits := b.CompactNumeric()
	for ; xFits && xScale < yScale; xScale++ {
		x, xFits = multiplyExact(x, 10)
	}
	for ; yFits && yScale < xScale; yScale++ {
		y, yFits = multiplyExact(y, 10)
	}
	return x, y, xScale, xFits && yFits
}

func decimalSign(d *apd.Decimal) (*apd.Decimal, error) {
	if d.Form == apd.NaN {
		return d, nil
	}
	return apd.New(int64(d.Sign()), 0), nil
}

// roundNumeric takes the scale from a second argument, if there is one.
func roundNumeric(rounding decimal.Rounding) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		scale := 0
		if len(args) == 2 {
			scale = min(max(int(args[1].Int()), -decimal.MaxIntegerDigits-1), decimal.MaxScale)
		}
		return numericResult(decimal.Checked(decimal.Round(args[0].Numeric(), scale, rounding)))
	}
}
