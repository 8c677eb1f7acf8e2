package types

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Numeric is the exact decimal type.
var Numeric = Define(Type{
	OID: 1700, ArrayOID: 1231, Name: "numeric", Size: -1, Layout: Layout{Length: -1, Align: 'i', Storage: 'm'},
	Category: CategoryNumeric, Ordered: true,
	Parse: parseNumeric, AppendText: appendNumeric,
	DecodeBinary: decodeNumeric, AppendBinary: appendNumericBinary,
	AppendJSON: func(env *Env, dst []byte, v Value) []byte {
		if _, _, compact := v.CompactNumeric(); !compact && v.Numeric().Form != apd.Finite {
			return append(appendNumeric(env, append(dst, '"'), v), '"')
		}
		return appendNumeric(env, dst, v)
	},
	Modifiers: &Modifiers{
		Pack: packNumericModifier,
		Format: func(mod Modifier) string {
			precision, scale := unpackNumericModifier(mod)
			return fmt.Sprintf("numeric(%d,%d)", precision, scale)
		},
		Apply: applyNumericModifier,
	},
})

const (
	maxNumericPrecision = 1000
	// modifierOffset is added to the modifiers of numeric and varchar.
	modifierOffset = 4
)

func parseNumeric(_ *Env, text string) (Value, error) {
	number := strings.ToLower(trimBlanks(text))
	unsigned, negative := cutSign(number)
	switch {
	case number == "nan":
		return NewNumeric(decimal.NaN()), nil
	case unsigned == "inf" || unsigned == "infinity":
		return NewNumeric(decimal.Infinity(negative)), nil
	}
	var (
		digits string
		scale  int
		ok     bool
	)
	unsigned, base := cutRadix(unsigned)
	if base == 10 {
		digits, scale, ok = splitDecimal(unsigned)
	} else {
		digits, ok = plainDigits(unsigned, base)
	}
	if !ok {
		return Null, InvalidInput("numeric", text)
	}
	return numericFromDigits(digits, base, scale, negative)
}

// splitDecimal reads an unsigned number with an optional point and exponent.
func splitDecimal(text string) (digits string, scale int, ok bool) {
	mantissa, exponentText, hasExponent := strings.Cut(text, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, ok = plainDigits(whole+fraction, 10)
	if !ok || strings.HasSuffix(whole, "_") || strings.HasPrefix(fraction, "_") {
		return "", 0, false
	}
	scale = len(fraction) - strings.Count(fraction, "_")
	if !hasExponent {
		return digits, scale, true
	}
	exponentText, negative := cutSign(exponentText)
	exponentText, ok = plainDigits(exponentText, 10)
	exponent, _ := strconv.ParseInt(exponentText, 10, 32) // saturates, and then overflows the numeric
	if negative {
		exponent = -exponent
	}
	return digits, scale - int(exponent), ok
}

// numericFromDigits checks the size first, as reading digits is quadratic.
func numericFromDigits(digits string, base, scale int, negative bool) (Value, error) {
	mostDigits := decimal.MaxIntegerDigits
	if base < 10 {
		mostDigits *= 4
	}
	if digits = strings.TrimLeft(digits, "0"); digits == "" {
		digits, scale = "0", max(scale, 0)
	}
	if scale > decimal.MaxScale || len(digits)-scale > mostDigits {
		return Null, decimal.ErrOverflow
	}
	if n, err := strconv.ParseInt(digits, base, 64); err == nil && scale >= 0 {
		if negative {
			n = -n
		}
		return NewCompactNumeric(n, int32(scale)), nil
	}
	n, _ := new(big.Int).SetString(digits, base)
	if negative {
		n.Neg(n)
	}
	d, err := decimal.Checked(decimal.New(n, scale))
	if err != nil {
		return Null, err
	}
	return NewNumeric(d), nil
}

func appendNumeric(_ *Env, dst []byte, v Value) []byte {
	n, scale, compact := v.CompactNumeric()
	if !compact {
		return v.Numeric().Append(dst, 'f')
	}
	size := uint64(n)
	if n < 0 {
		dst = append(dst, '-')
		size = -size
	}
	start := len(dst)
	dst = strconv.AppendUint(dst, size, 10)
	if scale == 0 {
		return dst
	}
	if missing := int(scale) + 1 - (len(dst) - start); missing > 0 {
		dst = slices.Insert(dst, start, bytes.Repeat([]byte{'0'}, missing)...)
	}
	return slices.Insert(dst, len(dst)-int(scale), '.')
}

func packNumericModifier(args []int32) (Modifier, error) {
	if len(args) != 1 && len(args) != 2 {
		return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue, "invalid NUMERIC type modifier")
	}
	precision, scale := args[0], int32(0)
	if len(args) == 2 {
		scale = args[1]
	}
	if precision < 1 || precision > maxNumericPrecision {
		return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue,
			"NUMERIC precision %d must be between 1 and %d", precision, maxNumericPrecision)
	}
	if scale < -maxNumericPrecision || scale > maxNumericPrecision {
		return NoModifier, sqlerr.New(sqlerr.InvalidParameterValue,
			"NUMERIC scale %d must be between %d and %d", scale, -maxNumericPrecision, maxNumericPrecision)
	}
	return Modifier(precision<<16|scale&0x7ff) + modifierOffset, nil
}

// unpackNumericModifier reads the scale from the low 11 bits, which are signed.
func unpackNumericModifier(mod Modifier) (precision, scale int) {
	mod -= modifierOffset
	return int(mod >> 16), int(mod << 21 >> 21)
}

func applyNumericModifier(v Value, mod Modifier, _ bool) (Value, error) {
	if mod == NoModifier {
		return v, nil
	}
	precision, scale := unpackNumericModifier(mod)
	if n, has, compact := v.CompactNumeric(); compact && int(has) == scale {
		var digits [20]byte
		if len(strconv.AppendInt(digits[:0], n, 10)) <= precision {
			return v, nil
		}
	}
	d := decimal.Round(v.Numeric(), scale, decimal.HalfAwayFromZero)
	var rule string
	switch fits := d.Form == apd.NaN || d.IsZero() || decimal.IntegerDigits(d) <= precision-scale; {
	case d.Form == apd.Infinite:
		rule = "cannot hold an infinite value"
	case fits:
		return NewNumeric(d), nil
	case precision == scale:
		rule = "must round to an absolute value less than 1"
	default:
		rule = fmt.Sprintf("must round to an absolute value less than 10^%d", precision-scale)
	}
	return Null, sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", precision, scale, rule)
}
