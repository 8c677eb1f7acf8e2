package citext

import (
	"cmp"
	"github.com/eddydb/eddy/sql/modules/network"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/types"
)

var lower = ctype.Unicode.Lower

// Type is held as it was written.
var Type = typed.String(nil).Define(types.Type{
	OID: 4920, ArrayOID: 4921, Name: "citext", Category: types.CategoryString, RoutinePrefix: "citext",
	Ordered: true, OtherClasses: []string{"citext_pattern_ops"},
	Order: types.OrderBy(func(v types.Value) types.Value { return types.NewString(lower(v.Str())) }),
}, typed.Forms[string]{
	Parse:  func(_ *types.Env, text string) string { return text },
	Format: func(_ *types.Env, text string) string { return text },
	Decode: func(r *typed.Reader) string { return r.Text(r.Len()) },
	Encode: func(dst []byte, text string) []byte { return append(dst, text...) },
})

// Add adds the type, with forms of text's operators and functions that ignore case.
func Add(r *functions.Registry) {
	r.AddType(Type.Type)
	r.AddMinMax(Type.Type)
	inetAsText := r.FindCast(network.Inet.Type, types.Text, functions.Explicit).Convert
	r.AddCasts(
		functions.Cast{From: Type.Type, To: types.Text, Coercion: functions.Implicit},
		functions.Cast{From: Type.Type, To: types.Varchar, Coercion: functions.Implicit},
		typed.Cast(typed.String(types.Bpchar), Type, functions.Assignment, func(text string) string {
			return strings.TrimRight(text, " ")
		}),
		functions.Cast{From: network.Inet.Type, To: Type.Type, Coercion: functions.Assignment, Convert: inetAsText},
		typed.Cast(typed.Bool, Type, functions.Assignment, strconv.FormatBool),
	)
	addPatternOperators(r)
	addOrdering(r)
	for _, name := range []string{"regexp_match", "regexp_matches", "regexp_split_to_array", "regexp_split_to_table"} {
		addIgnoringCase(r, name, 2)
	}
	addIgnoringCase(r, "regexp_replace", 3)
	r.Add(
		typed.Binary("strpos", Type, Type, typed.Int4, func(text, part string) int64 {
			before, _, found := strings.Cut(lower(text), lower(part))
			if !found {
				return 0
			}
			return int64(utf8.RuneCountInString(before) + 1)
		}),
		typed.Ternary("replace", Type, Type, Type, typed.Text, func(text, from, to string) string {
			parts := split(text, from)
			typed.CheckSize(len(parts) * len(to))
			return strings.Join(parts, to)
		}),
		typed.Ternary("split_part", Type, Type, typed.Int4, typed.Raw(types.Text), splitPart),
		typed.Ternary("translate", Type, Type, typed.Text, typed.Text, translate),
	)
}

// addOrdering adds the operators that compare bytes whatever the collation, and the functions behind indexes.
func addOrdering(r *functions.Registry) {
	compare := func(a, b string) int { return strings.Compare(lower(a), lower(b)) }
	r.AddAs(typed.Binary("citext_cmp", Type, Type, typed.Int4, func(a, b string) int64 { return int64(compare(a, b)) }),
		"citext_pattern_cmp")
	for comparison, names := range map[functions.Comparison][2]string{
		functions.Less: {"~<~", "lt"}, functions.LessOrEqual: {"~<=~", "le"}, functions.Greater: {"~>~", "gt"},
		functions.GreaterOrEqual: {"~>=~", "ge"},
	} {
		holds := func(a, b string) bool { return comparison.Holds(compare(a, b)) }
		r.AddAs(typed.Binary(names[0], Type, Type, typed.Bool, holds), "citext_pattern_"+names[1])
	}
}

func addPatternOperators(r *functions.Registry) {
	for _, symbol := range []string{"~", "!~", "~~", "!~~"} {
		match := typed.Must(r.ResolveOperator(symbol+"*", types.Text, types.Text)).Scalar
		for _, pattern := range []*types.Type{Type.Type, types.Text} {
			r.AddAs(functions.Function{Name: symbol, Args: typed.Takes(Type.Type, pattern), Result: types.Bool, Scalar: match}, symbol+"*")
		}
	}
}

// addIgnoringCase adds the forms, with flags and without, of a function on so many texts. The flag c turns case on again.
func addIgnoringCase(r *functions.Registry, name string, texts int) {
	original := typed.Must(r.Resolve(name, slices.Repeat(typed.Takes(types.Text), texts+1)))
	withFlags := func(args []types.Value) []types.Value {
		flags := "i"
		if len(args) > texts {
			flags += args[texts].Str()
		}
		return append(slices.Clone(args[:texts]), types.NewString(flags))
	}
	f := functions.Function{Name: name, Result: original.Result}
	if original.Scalar != nil {
		f.Scalar = func(ctx *functions.Context, args []types.Value) (types.Value, error) {
			return original.Scalar(ctx, withFlags(args))
		}
	} else {
		f.Generator = func(ctx *functions.Context, args []types.Value, emit func(types.Value) error) error {
			return original.Generator(ctx, withFlags(args), emit)
		}
	}
	for count := texts; count <= texts+1; count++ {
		f.Args = typed.Takes(Type.Type, Type.Type, types.Text, types.Text)[:count]
		r.Add(f)
	}
}

// split cuts a text wherever it has a separator, in any case. Lowering keeps the number of characters, but not of bytes.
func split(text, separator string) (parts []string) {
	if separator == "" {
		return []string{text}
	}
	rest := []rune(text)
	gap := utf8.RuneCountInString(separator)
	for part := range strings.SplitSeq(lower(text), lower(separator)) {
		length := utf8.RuneCountInString(part)
		parts = append(parts, string(rest[:length]))
		rest = rest[min(length+gap, len(rest)):]
	}
	return parts
}

func splitPart(text, separator string, position int64) types.Value {
	parts := split(text, separator)
	if position < 1 || position > int64(len(parts)) {
		return types.Null
	}
	return types.NewString(parts[position-1])
}

func translate(text, from, to string) string {
	const dropped = -1
	replacements := map[rune]rune{}
	targets := []rune(to)
	for i, character := range slices.Backward([]rune(lower(from))) {
		replacements[character] = dropped
		if i < len(targets) {
			replacements[character] = targets[i]
		}
	}
	return strings.Map(func(character rune) rune { return cmp.Or(replacements[ctype.Unicode.ToLower(character)], character) }, text)
}
