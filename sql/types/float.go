package types

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The floating-point types.
var (
	Float4 = defineFloat(700, 1021, "float4", floatFormat{sqlName: "real", bits: 32, mantissaBits: 24, digits: 6})
	Float8 = defineFloat(701, 1022, "float8", floatFormat{sqlName: "double precision", bits: 64, mantissaBits: 53, digits: 15})
)

type floatFormat struct {
	sqlName            string
	bits, mantissaBits int
	digits             int // that always survive a trip through the type
}

func defineFloat(oid, arrayOID uint32, name string, f floatFormat) *Type {
	return Define(Type{
		OID: oid, ArrayOID: arrayOID, Name: name, SQLName: f.sqlName, Size: int16(f.bits / 8), RoutinePrefix: name,
		Category: CategoryNumeric, Preferred: f.bits == 64, Ordered: true,
		Parse: f.parse, AppendText: f.appendText,
		DecodeBinary: f.decodeBinary, AppendBinary: f.appendBinary,
		AppendJSON: func(env *Env, dst []byte, v Value) []byte {
			if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
				return append(f.appendText(env, append(dst, '"'), v), '"')
			}
			return f.appendText(env, dst, v)
		},
	})
}

// parse accepts what C's strtod does.
func (f floatFormat) parse(_ *Env, text string) (Value, error) {
	number := strings.ToLower(trimBlanks(text))
	unsigned, _ := cutSign(number)
	if unsigned == "nan" {
		return NewFloat(math.NaN()), nil
	}
	mantissa, _, _ := strings.Cut(unsigned, "e")
	if strings.HasPrefix(unsigned, "0x") {
		var hasExponent bool
		mantissa, _, hasExponent = strings.Cut(unsigned, "p")
		if !hasExponent {
			number += "p0"
		}
	}
	x, err := strconv.ParseFloat(number, f.bits)
	switch {
	case errors.Is(err, strconv.ErrSyntax) || strings.Contains(number, "_"):
		return Null, InvalidInput(f.sqlName, text)
	case err != nil || x == 0 && strings.Trim(mantissa, "0.x") != "":
		return Null, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, trimBlanks(text), f.sqlName)
	}
	return NewFloat(x), nil
}

func (f floatFormat) appendText(env *Env, dst []byte, v Value) []byte {
	x := v.Float()
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(x, -1):
		return append(dst, "-Infinity"...)
	case env.ExtraFloatDigits <= 0:
		return strconv.AppendFloat(dst, x, 'g', max(f.digits+env.ExtraFloatDigits, 1), f.bits)
	case size == 0 || size >= f.round(1e-4) && size < math.Pow10(f.digits):
		return strconv.AppendFloat(dst, x, 'f', -1, f.bits)
	case size < math.Ldexp(1, f.mantissaBits):
		return strconv.AppendFloat(dst, x, 'e', -1, f.bits)
	}
	return append(dst, f.formatLarge(x)...)
}

func (f floatFormat) round(x float64) float64 {
	if f.bits == 32 {
		return float64(float32(x))
	}
	return x
}

// formatLarge finds the shortest digits that are nearer to x than to any other
// float. Go's shortest form may lie exactly halfway, as 1e+23 does.
func (f floatFormat) formatLarge(x float64) string {
	text := strconv.FormatFloat(x, 'e', -1, f.bits)
	for precision := strings.IndexByte(text, 'e') - strings.IndexByte(text, '.'); f.isHalfway(text); precision++ {
		if !strings.Contains(text, ".") {
			precision = 1
		}
		text = strconv.FormatFloat(x, 'e', precision, f.bits)
	}
	return text
}

func (f floatFormat) isHalfway(text string) bool {
	const bitsOfLargestFloat = 1024
	exact, _, err := big.ParseFloat(text, 10, bitsOfLargestFloat, big.ToZero)
	return err == nil && int(exact.MinPrec()) == f.mantissaBits+1
}

func (f floatFormat) decodeBinary(data []byte) (Value, error) {
	n, err := decodeBigEndian(data, f.bits/8)
	if f.bits == 32 {
		return NewFloat(float64(math.Float32frombits(uint32(n)))), err
	}
	return NewFloat(math.Float64frombits(uint64(n))), err
}

func (f floatFormat) appendBinary(dst []byte, v Value) []byte {
	if f.bits == 32 {
		return appendBigEndian(dst, int64(math.Float32bits(float32(v.Float()))), 4)
	}
	return appendBigEndian(dst, int64(math.Float64bits(v.Float())), 8)
}
