package functions

import (
	"math"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// addCharacterFunctions adds the casts and comparisons of char(n), name and "char". Nearly every function
// takes them as text.
func addCharacterFunctions(r *Registry) {
	text := types.Text
	varchar := types.Varchar
	bpchar := types.Bpchar
	name := types.Name
	char := types.Char
	trimmed := func(v types.Value) string { return strings.TrimRight(v.Str(), " ") }
	pad := converting(func(v types.Value) types.Value { return types.NewPadded(v.Str()) })
	for _, t := range takes(text, varchar) {
		r.AddCasts(
			Cast{From: t, To: bpchar, Convert: pad},
			Cast{From: bpchar, To: t, Convert: converting(func(v types.Value) types.Value { return types.NewString(trimmed(v)) })},
			Cast{From: t, To: name, Convert: converting(func(v types.Value) types.Value { return types.NewName(v.Str()) })},
		)
	}
	r.AddCasts(
		Cast{From: name, To: text},
		Cast{From: bpchar, To: name, Convert: converting(func(v types.Value) types.Value {
			return types.NewString(trimmed(types.NewName(v.Str())))
		})},
		Cast{From: char, To: text, Convert: castThroughText(char, text).Convert},
		Cast{From: char, To: types.Int4, Coercion: Explicit, Convert: converting(func(v types.Value) types.Value {
			return types.NewInt(int64(int8(v.Int())))
		})},
		Cast{From: types.Int4, To: char, Coercion: Explicit, Convert: integerToChar},
	)
	for _, t := range takes(text, varchar, bpchar) {
		r.AddCasts(Cast{From: t, To: char, Coercion: Assignment, Convert: castThroughText(t, char).Convert})
	}

	r.AddComparisons(bpchar, name, char)
	r.AddMinMax(bpchar)
	r.Add(pure("octet_length", takes(bpchar), types.Int4, measuring(byteCount)))
	for symbol, comparison := range comparisons {
		// Without these, a varchar would be cut to the size of the name that it is compared with.
		for _, args := range [][]*types.Type{{name, text}, {text, name}} {
			r.Add(Function{Name: symbol, Args: args, Result: types.Bool, Comparison: comparison, Specialize: widenToText})
		}
		if comparison != Equal && comparison != NotEqual {
			for _, t := range takes(text, bpchar) {
				r.Add(Function{Name: "~" + symbol + "~", Args: takes(t, t), Result: types.Bool, Comparison: comparison, Bytewise: true})
			}
		}
	}
}

func widenToText(f *Function) error {
	f.Args = takes(types.Text, types.Text)
	return nil
}

func byteCount(s string) int { return len(s) }

func integerToChar(_ *Context, args []types.Value) (types.Value, error) {
	if n := args[0].Int(); n < math.MinInt8 || n > math.MaxInt8 {
		return types.Null, sqlerr.New(sqlerr.NumericValueOutOfRange, `"char" out of range`)
	}
	return types.NewInt(int64(byte(args[0].Int()))), nil
}

// NameByte reads a name as an array of "char" that starts at 0 and is padded with zeros.
var NameByte = &Function{Name: "[]", Result: types.Char, Scalar: func(_ *Context, args []types.Value) (types.Value, error) {
	switch name, i := args[0].Str(), args[1].Int(); {
	case i < 0 || i > types.MaxNameSize:
		return types.Null, nil
	case i < int64(len(name)):
		return types.NewInt(int64(name[i])), nil
	}
	return types.NewInt(0), nil
}}

// NameByteAssignment refuses to undo NameByte, as the result might not be text.
var NameByteAssignment = &Function{
	Name: "[]=", Result: types.Name, CalledOnNull: true,
	Scalar: func(*Context, []types.Value) (types.Value, error) {
		return types.Null, sqlerr.Unsupported("assigning to a byte of a name")
	},
}
