package ranges

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Add is the package's module.
func Add(r *functions.Registry) {
	for _, f := range families {
		for _, t := range []typed.Type[Set]{f.single, f.multi} {
			r.AddType(t.Type)
			f.addAccessors(r, t)
			f.addTests(r, t, f.single)
			f.addTests(r, t, f.multi)
		}
		f.addConstructors(r)
		f.addOperations(r)
		f.addOperatorFunctions(r)
	}
}

func (f *family) addAccessors(r *functions.Registry, t typed.Type[Set]) {
	element := typed.Raw(f.subtype)
	bound := func(name string, of func(Span) Cut) functions.Function {
		return typed.Unary(name, t, element, func(s Set) types.Value {
			if len(s) == 0 {
				return types.Null
			}
			return of(s.Hull()).Value
		})
	}
	test := func(name string, holds func(Span) bool) functions.Function {
		return typed.Unary(name, t, typed.Bool, func(s Set) bool { return len(s) > 0 && holds(s.Hull()) })
	}
	has := typed.Binary("@>", t, element, typed.Bool, func(s Set, v types.Value) bool { return s.contains(Only(v)) })
	r.Add(
		has, typed.Swapped("<@", has),
		bound("lower", func(s Span) Cut { return s.Lower }),
		bound("upper", func(s Span) Cut { return s.Upper }),
		test("lower_inc", Span.hasLower),
		test("upper_inc", Span.hasUpper),
		test("lower_inf", func(s Span) bool { return s.Lower.Infinity != 0 }),
		test("upper_inf", func(s Span) bool { return s.Upper.Infinity != 0 }),
		typed.Unary("isempty", t, typed.Bool, func(s Set) bool { return len(s) == 0 }),
		typed.Fold("range_intersect_agg", t, Set.intersection),
	)
	gather := functions.Collecting("range_agg", t.Type, f.multi.Type, func(values []types.Value) types.Value {
		return putMultirange(normalized(slices.Concat(typed.Map(values, t.Get)...)))
	})
	r.Add(gather)
}

func (*family) addTests(r *functions.Registry, left, right typed.Type[Set]) {
	test := func(symbol string, holds func(a, b Set) bool) functions.Function {
		return typed.Binary(symbol, left, right, typed.Bool, holds)
	}
	contains := test("@>", Set.contains)
	precedes := test("<<", ofHulls(func(a, b Span) bool { return !b.Lower.before(a.Upper) }))
	r.Add(
		contains, typed.Swapped("<@", contains), precedes, typed.Swapped(">>", precedes), test("&&", Set.Overlaps),
		test("&<", ofHulls(func(a, b Span) bool { return !b.Upper.before(a.Upper) })),
		test("&>", ofHulls(func(a, b Span) bool { return !a.Lower.before(b.Lower) })),
		test("-|-", ofHulls(func(a, b Span) bool { return a.Upper.compare(b.Lower) == 0 || b.Upper.compare(a.Lower) == 0 })),
	)
}

func (f *family) addConstructors(r *functions.Registry) {
	construct := func(_ *functions.Context, args []types.Value) Set {
		flags := "[)"
		if len(args) > 2 && args[2].IsNull() {
			typed.Fail(sqlerr.DataException, "range constructor flags argument must not be null")
		}
		if len(args) > 2 {
			flags = args[2].Str()
		}
		if !slices.Contains([]string{"[]", "[)", "(]", "()"}, flags) {
			sqlerr.Abort(sqlerr.New(sqlerr.SyntaxError, "invalid range bound flags").
				WithHint(`Valid values are "[]", "[)", "(]", and "()".`))
		}
		return f.between(args[0], args[1], flags[0] == '[', flags[1] == ']')
	}
	join := typed.Function(f.multi.Name, typed.Takes(f.single.Type), f.multi, func(_ *functions.Context, args []types.Value) Set {
		return normalized(slices.Concat(typed.Map(args, getRange)...))
	})
	join.Variadic = true
	same := func(s Set) Set { return s }
	r.AddCasts(typed.Cast(f.single, f.multi, functions.Explicit, same))
	r.Add(
		typed.OnNull(typed.Function(f.single.Name, typed.Takes(f.subtype, f.subtype), f.single, construct)),
		typed.OnNull(typed.Function(f.single.Name, typed.Takes(f.subtype, f.subtype, types.Text), f.single, construct)),
		join, typed.Nullary(f.multi.Name, f.multi, func() Set { return nil }), typed.Unary("multirange", f.single, f.multi, same),
		typed.Set("unnest", typed.Takes(f.multi.Type), typed.Raw(f.single.Type),
			func(_ *functions.Context, args []types.Value) []types.Value {
				return args[0].List().Items
			}),
	)
}

func (f *family) addOperations(r *functions.Registry) {
	contiguous := func(name string, operation func(a, b Set) Set) func(a, b Set) Set {
		return func(a, b Set) Set {
			result := operation(a, b)
			if len(result) > 1 {
				typed.Fail(sqlerr.DataException, "result of range %s would not be contiguous", name)
			}
			return result
		}
	}
	r.Add(
		typed.Binary("+", f.single, f.single, f.single, contiguous("union", Set.union)),
		typed.Binary("-", f.single, f.single, f.single, contiguous("difference", Set.difference)),
		typed.Binary("*", f.single, f.single, f.single, Set.intersection),
		typed.Binary("+", f.multi, f.multi, f.multi, Set.union),
		typed.Binary("-", f.multi, f.multi, f.multi, Set.difference),
		typed.Binary("*", f.multi, f.multi, f.multi, Set.intersection),
		typed.Binary("range_merge", f.single, f.single, f.single, func(a, b Set) Set { return a.union(b).merged() }),
		typed.Unary("range_merge", f.multi, f.single, Set.merged),
	)
}

// addOperatorFunctions adds the names that PostgreSQL has for the functions behind the operators.
func (f *family) addOperatorFunctions(r *functions.Registry) {
	kinds := map[*types.Type]string{f.subtype: "elem", f.single.Type: "range", f.multi.Type: "multirange"}
	verbs := map[string]string{
		"@>": "contains", "<@": "contained_by", "&&": "overlaps", "<<": "before", ">>": "after", "&<": "overleft", "&>": "overright",
		"-|-": "adjacent", "+": "union", "-": "minus", "*": "intersect",
	}
	for symbol, verb := range verbs {
		for _, operator := range r.Overloads(symbol) {
			left, right := operator.Args[0], operator.Args[len(operator.Args)-1]
			if kinds[left] == "" || kinds[right] == "" || left == f.subtype && right == f.subtype {
				continue
			}
			named := *operator
			named.Name = kinds[left] + "_" + verb
			if bothRanges := left == f.single.Type && right == left; operator.Result == types.Bool && !bothRanges {
				named.Name += "_" + kinds[right]
			}
			r.Add(named)
		}
	}
}
