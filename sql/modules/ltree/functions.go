package ltree

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Add adds the types, with their functions and operators.
func Add(r *functions.Registry) {
	for _, t := range []*types.Type{Type.Type, patternType.Type, searchType.Type} {
		r.AddType(t)
	}
	addTest(r, "@>", "<@", Type, func(p Path, _ context.Context, tested Path) bool { return isAncestor(tested, p) })
	addTest(r, "<@", "@>", Type, func(p Path, _ context.Context, tested Path) bool { return isAncestor(p, tested) })
	addTest(r, "~", "~", patternType, pattern.matches)
	addTest(r, "@", "@", searchType, search.matches)
	addTest(r, "?", "?", listOf(patternType), func(patterns []pattern, cancel context.Context, tested Path) bool {
		return slices.ContainsFunc(patterns, func(p pattern) bool { return p.matches(cancel, tested) })
	})

	read := func(text string) Path { return parsePath(nil, text) }
	anyPath := typed.Raw(Type.Type)
	r.Add(
		typed.Binary("||", Type, Type, Type, func(a, b Path) Path { return append(a, b...) }),
		typed.Binary("||", Type, typed.Text, Type, func(a Path, b string) Path { return append(a, read(b)...) }),
		typed.Binary("||", typed.Text, Type, Type, func(a string, b Path) Path { return append(read(a), b...) }),
		typed.Unary("nlevel", Type, typed.Int4, func(p Path) int64 { return int64(len(p)) }),
		typed.Unary("text2ltree", typed.Text, Type, read),
		typed.Unary("ltree2text", Type, typed.Text, Path.String),
		typed.Ternary("subltree", Type, typed.Int4, typed.Int4, Type, between),
		typed.Ternary("subpath", Type, typed.Int4, typed.Int4, Type, subpath),
		typed.Binary("subpath", Type, typed.Int4, Type, func(p Path, start int64) Path { return subpath(p, start, MaxLabels) }),
		typed.Unary("lca", listOf(Type), anyPath, commonAncestor),
	)
	for _, args := range [][]*types.Type{{Type.Type, Type.Type}, {Type.Type, Type.Type, types.Int4}} {
		r.Add(typed.Function("index", args, typed.Int4, func(ctx *functions.Context, args []types.Value) int64 {
			start := int64(0)
			if len(args) == 3 {
				start = args[2].Int()
			}
			return index(ctx.Cancel, getPath(args[0]), getPath(args[1]), start)
		}))
	}
	const mostPaths = 8
	for count := 2; count <= mostPaths; count++ {
		r.Add(typed.Function("lca", slices.Repeat(typed.Takes(Type.Type), count), anyPath,
			func(_ *functions.Context, args []types.Value) types.Value {
				return commonAncestor(typed.Map(args, getPath))
			}))
	}
}

// listOf refuses an array that is no plain list.
func listOf[T any](item typed.Type[T]) typed.Type[[]T] {
	list := typed.ArrayOf(item)
	list.Get = func(array types.Value) []T {
		if len(array.List().Dims) > 1 {
			typed.Fail(sqlerr.ArraySubscriptError, "array must be one-dimensional")
		}
		if slices.ContainsFunc(array.List().Items, types.Value.IsNull) {
			typed.Fail(sqlerr.NullValueNotAllowed, "array must not contain nulls")
		}
		return typed.Map(array.List().Items, item.Get)
	}
	return list
}

// addTest adds an operator that tests a path, or any of an array. With a ? before it, it gives the first of the array that passes.
func addTest[T any](r *functions.Registry, symbol, commuted string, operand typed.Type[T], passes func(T, context.Context, Path) bool) {
	paths := listOf(Type)
	first := func(ctx *functions.Context, args []types.Value) types.Value {
		test := operand.Get(args[1])
		for _, path := range paths.Get(args[0]) {
			if passes(test, ctx.Cancel, path) {
				return putPath(path)
			}
		}
		return types.Null
	}
	one := typed.Function(symbol, typed.Takes(Type.Type, operand.Type), typed.Bool, func(ctx *functions.Context, args []types.Value) bool {
		return passes(operand.Get(args[1]), ctx.Cancel, getPath(args[0]))
	})
	some := typed.Function(symbol, typed.Takes(paths.Type, operand.Type), typed.Bool,
		func(ctx *functions.Context, args []types.Value) bool {
			return !first(ctx, args).IsNull()
		})
	r.Add(one, some, typed.Swapped(commuted, some))
	if operand.Type != Type.Type {
		r.Add(typed.Swapped(commuted, one))
	}
	if operand.Element == nil {
		r.Add(typed.Function("?"+symbol, some.Args, typed.Raw(Type.Type), first))
	}
}
