package functions

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// addNumberTheoryFunctions adds the functions on a number's divisors and digits.
func addNumberTheoryFunctions(r *Registry) {
	numeric, integer := types.Numeric, types.Int4
	for _, t := range takes(integer, types.Int8, numeric) {
		r.Add(
			pure("gcd", takes(t, t), t, throughNumeric(t, greatestCommonDivisor)),
			pure("lcm", takes(t, t), t, throughNumeric(t, leastCommonMultiple)),
		)
	}
	hexadecimal := func(mask uint64) Scalar {
		return converting(func(v types.Value) types.Value { return types.NewString(strconv.FormatUint(uint64(v.Int())&mask, 16)) })
	}
	r.Add(
		pure("to_hex", takes(integer), types.Text, hexadecimal(1<<32-1)),
		pure("to_hex", takes(types.Int8), types.Text, hexadecimal(1<<64-1)),
		pure("factorial", takes(types.Int8), numeric, factorial),
		pure("scale", takes(numeric), integer, scaleOfFinite(decimal.Scale)),
		pure("min_scale", takes(numeric), integer, scaleOfFinite(leastScale)),
		pure("trim_scale", takes(numeric), numeric, unaryDecimal(func(d *apd.Decimal) (*apd.Decimal, error) {
			return decimal.Round(d, leastScale(d), decimal.TowardZero), nil
		})),
	)
}

// throughNumeric applies op to two numbers of type t, and returns another.
func throughNumeric(t *types.Type, op func(a, b *apd.Decimal) (*apd.Decimal, error)) Scalar {
	if t == types.Numeric {
		return binaryDecimal(op)
	}
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		result, err := numericResult(op(apd.New(args[0].Int(), 0), apd.New(args[1].Int(), 0)))
		if err != nil {
			return types.Null, err
		}
		return Builtin().FindCast(types.Numeric, t, Assignment).Convert(ctx, []types.Value{result})
	}
}

// onMagnitudes applies op to the digits of a and b at their common scale.
func onMagnitudes(a, b *apd.Decimal, op func(x, y *big.Int) *big.Int) (*apd.Decimal, error) {
	if a.Form != apd.Finite || b.Form != apd.Finite {
		return decimal.NaN(), nil
	}
	scale := max(decimal.Scale(a), decimal.Scale(b))
	digits := func(d *apd.Decimal) *big.Int { return decimal.Round(d, scale, decimal.TowardZero).Coeff.MathBigInt() }
	return decimal.Checked(decimal.New(op(digits(a), digits(b)), scale))
}

func greatestCommonDivisor(a, b *apd.Decimal) (*apd.Decimal, error) {
	return onMagnitudes(a, b, func(x, y *big.Int) *big.Int { return new(big.Int).GCD(nil, nil, x, y) })
}

func leastCommonMultiple(a, b *apd.Decimal) (*apd.Decimal, error) {
	return onMagnitudes(a, b, func(x, y *big.Int) *big.Int {
		multiple := new(big.Int).GCD(nil, nil, x, y)
		if multiple.Sign() == 0 {
			return multiple
		}
		return multiple.Mul(multiple.Quo(x, multiple), y)
	})
}

func factorial(_ *Context, args []types.Value) (types.Value, error) {
	const largest = 32177 // the next has more than decimal.MaxIntegerDigits
	switch n := args[0].Int(); {
	case n < 0:
		return types.Null, sqlerr.New(sqlerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > largest:
		return types.Null, sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
	default:
		return types.NewNumeric(decimal.New(new(big.Int).MulRange(1, n), 0)), nil
	}
}

func scaleOfFinite(scale func(*apd.Decimal) int) Scalar {
	return converting(func(v types.Value) types.Value {
		if d := v.Numeric(); d.Form == apd.Finite {
			return types.NewInt(int64(scale(d)))
		}
		return types.Null
	})
}

func leastScale(d *apd.Decimal) int {
	if d.Coeff.Sign() == 0 {
		return 0
	}
	digits := d.Coeff.String()
	return max(decimal.Scale(d)-(len(digits)-len(strings.TrimRight(digits, "0"))), 0)
}
