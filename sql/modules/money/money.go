package money

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var money = typed.Integer(nil).Define(
	types.Type{OID: 790, ArrayOID: 791, Name: "money", Size: 8, Category: types.CategoryNumeric, Ordered: true, RoutinePrefix: "cash_"},
	typed.Forms[int64]{
		Parse:  func(_ *types.Env, text string) int64 { return parse(text) },
		Format: func(_ *types.Env, cents int64) string { return format(cents) },
		Decode: func(r *typed.Reader) int64 { return int64(r.Uint64()) },
		Encode: func(dst []byte, cents int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(cents)) },
	})

// layout has the sign before, the units, the fraction, and what may follow.
var layout = regexp.MustCompile(`^\s*\$?\s*([-+(]?)\s*\$?\s*([\d,]*)(?:\.(\d*))?([-+)$\s]*)$`)

func parse(text string) int64 {
	parts := layout.FindStringSubmatch(text)
	if parts == nil {
		sqlerr.Abort(types.InvalidInput("money", text))
	}
	fraction := parts[3] + "000"
	cents, err := strconv.ParseUint(strings.ReplaceAll(parts[2], ",", "")+fraction[:2], 10, 64)
	if fraction[2] >= '5' && cents < math.MaxUint64 {
		cents++
	}
	negative := parts[1] == "-" || parts[1] == "(" || strings.Contains(parts[4], "-")
	if err != nil || cents > 1<<63 || cents == 1<<63 && !negative {
		typed.Fail(sqlerr.NumericValueOutOfRange, "value \"%s\" is out of range for type money", text)
	}
	if negative {
		return -int64(cents)
	}
	return int64(cents)
}

func magnitude(cents int64) uint64 { return uint64(max(cents, -cents)) }

func format(cents int64) string {
	digits := fmt.Sprintf("%03d", magnitude(cents))
	units := len(digits) - 2
	text := "." + digits[units:]
	for ; units > 3; units -= 3 {
		text = "," + digits[units-3:units] + text
	}
	text = "$" + digits[:units] + text
	if cents < 0 {
		return "-" + text
	}
	return text
}

// Add is the package's module.
func Add(r *functions.Registry) {
	r.AddType(money.Type)
	r.AddMinMax(money.Type)
	add := exactly((*big.Int).Add)
	times := exactly((*big.Int).Mul)
	r.AddCasts(
		typed.Cast(typed.Int4, money, functions.Assignment, func(units int64) int64 { return times(units, 100) }),
		typed.Cast(typed.Int8, money, functions.Assignment, func(units int64) int64 { return times(units, 100) }),
		typed.Cast(typed.Numeric, money, functions.Assignment, ofNumeric),
		typed.Cast(money, typed.Numeric, functions.Assignment, func(cents int64) *apd.Decimal { return apd.New(cents, -2) }),
	)
	r.Add(
		typed.Binary("+", money, money, money, add),
		typed.Binary("-", money, money, money, exactly((*big.Int).Sub)),
		typed.Binary("/", money, money, typed.Float8, func(a, b int64) float64 { return float64(a) / float64(divisor(b)) }),
		typed.Fold("sum", money, add),
		typed.Binary("cashlarger", money, money, money, func(a, b int64) int64 { return max(a, b) }),
		typed.Binary("cashsmaller", money, money, money, func(a, b int64) int64 { return min(a, b) }),
	)
	for _, t := range []typed.Type[int64]{typed.Int2, typed.Int4, typed.Int8} {
		product := typed.Binary("*", money, t, money, times)
		quotient := func(cents, n int64) int64 { return exactly((*big.Int).Quo)(cents, divisor(n)) }
		r.Add(product, typed.Swapped("*", product), typed.Binary("/", money, t, money, quotient))
	}
	for _, t := range []typed.Type[float64]{typed.Float4, typed.Float8} {
		product := typed.Binary("*", money, t, money, func(cents int64, f float64) int64 { return rounded(float64(cents) * f) })
		quotient := func(cents int64, f float64) int64 { return rounded(float64(cents) / divisor(f)) }
		r.Add(product, typed.Swapped("*", product), typed.Binary("/", money, t, money, quotient))
	}
}

func checkRange(fits bool) {
	if !fits {
		typed.Fail(sqlerr.NumericValueOutOfRange, "money out of range")
	}
}

func exactly(operation func(result, a, b *big.Int) *big.Int) func(a, b int64) int64 {
	return func(a, b int64) int64 {
		result := operation(new(big.Int), big.NewInt(a), big.NewInt(b))
		checkRange(result.IsInt64())
		return result.Int64()
	}
}

func divisor[T int64 | float64](n T) T {
	if n == 0 {
		typed.Fail(sqlerr.DivisionByZero, "division by zero")
	}
	return n
}

func rounded(cents float64) int64 {
	cents = math.RoundToEven(cents)
	checkRange(cents >= math.MinInt64 && cents < -math.MinInt64)
	return int64(cents)
}

func ofNumeric(units *apd.Decimal) int64 {
	cents, err := decimal.Round(typed.Must(decimal.Multiply(units, apd.New(100, 0))), 0, decimal.HalfAwayFromZero).Int64()
	checkRange(err == nil)
	return cents
}
