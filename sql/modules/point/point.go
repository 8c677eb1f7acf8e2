package point

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/cmplx"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Type is point.
var Type = typed.Type[complex128]{
	Get: func(v types.Value) complex128 { return complex(v.List().Items[0].Float(), v.List().Items[1].Float()) },
	Put: func(p complex128) types.Value {
		return types.NewRecord([]types.Value{types.NewFloat(real(p)), types.NewFloat(imag(p))})
	},
}.Define(types.Type{OID: 600, ArrayOID: 1017, Name: "point", Size: 16, Category: types.CategoryGeometric}, typed.Forms[complex128]{
	Parse: parse,
	Format: func(env *types.Env, p complex128) string {
		return "(" + types.Float8.Text(env, types.NewFloat(real(p))) + "," + types.Float8.Text(env, types.NewFloat(imag(p))) + ")"
	},
	Decode: func(r *typed.Reader) complex128 {
		x := math.Float64frombits(r.Uint64())
		return complex(x, math.Float64frombits(r.Uint64()))
	},
	Encode: func(dst []byte, p complex128) []byte {
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, math.Float64bits(real(p))), math.Float64bits(imag(p)))
	},
})

func parse(env *types.Env, text string) complex128 {
	inner := strings.Trim(text, typed.Blanks)
	if strings.HasPrefix(inner, "(") && strings.HasSuffix(inner, ")") {
		inner = inner[1 : len(inner)-1]
	}
	coordinate := func(written string) float64 {
		v, err := types.Float8.Parse(env, written)
		if sqlerr.Is(err, sqlerr.InvalidTextRepresentation) {
			err = types.InvalidInput("point", text)
		}
		return typed.Must(v, err).Float()
	}
	x, y, _ := strings.Cut(inner, ",")
	return complex(coordinate(x), coordinate(y))
}

// Tolerance is the distance within which coordinates count as equal.
const Tolerance = 1e-6

func near(a, b float64) bool { return a == b || math.Abs(a-b) <= Tolerance }

func same(a, b complex128) bool {
	if hasNaN(a) || hasNaN(b) {
		return cmp.Compare(real(a), real(b)) == 0 && cmp.Compare(imag(a), imag(b)) == 0
	}
	return near(real(a), real(b)) && near(imag(a), imag(b))
}

func hasNaN(p complex128) bool { return math.IsNaN(real(p)) || math.IsNaN(imag(p)) }

// Add is the package's module.
func Add(r *functions.Registry) {
	r.AddType(Type.Type)
	test := func(name string, holds func(a, b complex128) bool) functions.Function {
		return typed.Binary(name, Type, Type, typed.Bool, holds)
	}
	left := test("<<", func(a, b complex128) bool { return real(a)+Tolerance < real(b) })
	below := test("<<|", func(a, b complex128) bool { return imag(a)+Tolerance < imag(b) })
	r.AddAs(below, "<^")
	r.AddAs(typed.Swapped("|>>", below), ">^")
	r.AddAs(test("?-", func(a, b complex128) bool { return near(imag(a), imag(b)) }), "ishorizontal")
	r.AddAs(test("?|", func(a, b complex128) bool { return near(real(a), real(b)) }), "isvertical")
	r.Add(
		left, typed.Swapped(">>", left), test("~=", same), test("<>", func(a, b complex128) bool { return !same(a, b) }),
		typed.Binary("point", typed.Float8, typed.Float8, Type, func(x, y float64) complex128 { return complex(x, y) }),
		typed.Binary("<->", Type, Type, typed.Float8, func(a, b complex128) float64 { return cmplx.Abs(a - b) }),
		typed.Binary("slope", Type, Type, typed.Float8, slope),
		arithmetic("+", func(a, b complex128) complex128 { return a + b }),
		arithmetic("-", func(a, b complex128) complex128 { return a - b }),
		arithmetic("*", func(a, b complex128) complex128 { return a * b }),
		arithmetic("/", divide),
	)
	r.AddSubscripts(Type.Type, functions.Subscripts{
		Read: typed.Binary("[]", Type, typed.Int4, typed.Raw(types.Float8), func(p complex128, i int64) types.Value {
			if i != 0 && i != 1 {
				return types.Null
			}
			return Type.Put(p).List().Items[i]
		}),
		Assign: typed.Ternary("[]=", Type, typed.Int4, typed.Float8, Type, withCoordinate),
	})
}

func arithmetic(name string, operation func(a, b complex128) complex128) functions.Function {
	return typed.Binary(name, Type, Type, Type, func(a, b complex128) complex128 {
		result := operation(a, b)
		if cmplx.IsInf(result) && !cmplx.IsInf(a) && !cmplx.IsInf(b) {
			typed.Fail(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
		}
		return result
	})
}

func divide(a, b complex128) complex128 {
	norm := real(b)*real(b) + imag(b)*imag(b)
	if norm == 0 {
		typed.Fail(sqlerr.DivisionByZero, "division by zero")
	}
	product := a * cmplx.Conj(b)
	return complex(real(product)/norm, imag(product)/norm)
}

func slope(a, b complex128) float64 {
	switch {
	case near(real(a), real(b)):
		return math.Inf(1)
	case near(imag(a), imag(b)):
		return 0
	}
	return imag(a-b) / real(a-b)
}

func withCoordinate(p complex128, i int64, coordinate float64) complex128 {
	if i == 0 {
		return complex(coordinate, imag(p))
	}
	if i != 1 {
		typed.Fail(sqlerr.ArraySubscriptError, "array subscript out of range")
	}
	return complex(real(p), coordinate)
}
