package bitstring

import (
	"math"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Add is the package's module.
func Add(r *functions.Registry) {
	r.AddType(Bit.Type)
	r.AddType(Varying.Type)
	r.AddCasts(functions.Cast{From: Bit.Type, To: Varying.Type}, functions.Cast{From: Varying.Type, To: Bit.Type})
	for _, integer := range []typed.Type[int64]{typed.Int4, typed.Int8} {
		toBits := typed.Cast(integer, Bit, functions.Explicit, func(n int64) string { return ofInteger(n, 1) })
		toBits.ConvertTo = func(length types.Modifier, _ bool) functions.Scalar {
			return typed.Unary("", integer, Bit, func(n int64) string { return ofInteger(n, max(int(length), 1)) }).Scalar
		}
		r.AddCasts(toBits, typed.Cast(Bit, integer, functions.Explicit, func(digits string) int64 {
			return toInteger(digits, integer.Type)
		}))
	}
	for _, operation := range []struct {
		symbol, name string
		combine      func(a, b byte) byte
	}{
		{"&", "AND", func(a, b byte) byte { return a & b }},
		{"|", "OR", func(a, b byte) byte { return a | b }},
		{"#", "XOR", func(a, b byte) byte { return a ^ b | '0' }},
	} {
		combine := func(a, b string) string { return bitwise(operation.name, a, b, operation.combine) }
		r.Add(typed.Binary(operation.symbol, Bit, Bit, Bit, combine), typed.Fold("bit_"+strings.ToLower(operation.name), Bit, combine))
	}
	length := func(digits string) int64 { return int64(len(digits)) }
	r.AddAs(typed.Unary("length", Bit, typed.Int4, length), "bit_length")
	r.Add(
		typed.Binary("||", Varying, Varying, Varying, func(a, b string) string { return a + b }),
		typed.Unary("~", Bit, Bit, func(s string) string { return bitwise("", s, s, func(a, _ byte) byte { return a ^ 1 }) }),
		typed.Binary("<<", Bit, typed.Int4, Bit, shiftLeft),
		typed.Binary(">>", Bit, typed.Int4, Bit, func(digits string, by int64) string { return shiftLeft(digits, -by) }),
		typed.Unary("octet_length", Bit, typed.Int4, func(digits string) int64 { return (length(digits) + 7) / 8 }),
		typed.Unary("bit_count", Bit, typed.Int8, func(digits string) int64 { return int64(strings.Count(digits, "1")) }),
		typed.Binary("position", Bit, Bit, typed.Int4, func(digits, part string) int64 {
			return min(length(digits), int64(strings.Index(digits, part)+1))
		}),
		typed.Ternary("substring", Bit, typed.Int4, typed.Int4, Bit, substring),
		typed.Binary("substring", Bit, typed.Int4, Bit, func(s string, from int64) string { return substring(s, from, math.MaxUint32) }),
		typed.Ternary("overlay", Bit, Bit, typed.Int4, Bit, func(s, part string, at int64) string {
			return overlay(s, part, at, length(part))
		}),
		typed.Function("overlay", typed.Takes(Bit.Type, Bit.Type, types.Int4, types.Int4), Bit,
			func(_ *functions.Context, args []types.Value) string {
				return overlay(args[0].Str(), args[1].Str(), args[2].Int(), args[3].Int())
			}),
		typed.Binary("get_bit", Bit, typed.Int4, typed.Int4, func(s string, i int64) int64 { return int64(s[checkIndex(s, i)] - '0') }),
		typed.Ternary("set_bit", Bit, typed.Int4, typed.Int4, Bit, setBit),
	)
}

// ofInteger extends a negative number with ones.
func ofInteger(n int64, length int) string {
	extension := strings.Repeat(string(appendDigits(nil, uint64(n)>>63, 1)), max(length-64, 0))
	return extension + string(appendDigits(nil, uint64(n), min(length, 64)))
}

func toInteger(digits string, t *types.Type) int64 {
	width := 8 * int(t.Size)
	if len(digits) > width {
		typed.Fail(sqlerr.NumericValueOutOfRange, "%s out of range", t)
	}
	n, _ := strconv.ParseUint("0"+digits, 2, 64) // it fits
	return int64(n) << (64 - width) >> (64 - width)
}

func bitwise(name, a, b string, combine func(a, b byte) byte) string {
	if len(a) != len(b) {
		typed.Fail(sqlerr.StringDataLengthMismatch, "cannot %s bit strings of different sizes", name)
	}
	digits := []byte(a)
	for i := range digits {
		digits[i] = combine(a[i], b[i])
	}
	return string(digits)
}

func shiftLeft(digits string, by int64) string {
	count := int(min(max(by, -by), int64(len(digits))))
	if by < 0 {
		return zeros(count) + digits[:len(digits)-count]
	}
	return digits[count:] + zeros(count)
}

func substring(digits string, from, count int64) string {
	if count < 0 {
		typed.Fail(sqlerr.SubstringError, "negative substring length not allowed")
	}
	within := func(position int64) int64 { return min(max(position-1, 0), int64(len(digits))) }
	return digits[within(from):within(from+count)]
}

func overlay(digits, part string, at, count int64) string {
	return substring(digits, 1, at-1) + part + substring(digits, at+count, math.MaxUint32)
}

func checkIndex(digits string, i int64) int64 {
	if i < 0 || i >= int64(len(digits)) {
		typed.Fail(sqlerr.ArraySubscriptError, "bit index %d out of valid range (0..%d)", i, len(digits)-1)
	}
	return i
}

func setBit(digits string, i, bit int64) string {
	checkIndex(digits, i)
	if bit != 0 && bit != 1 {
		typed.Fail(sqlerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	return digits[:i] + strconv.FormatInt(bit, 10) + digits[i+1:]
}
