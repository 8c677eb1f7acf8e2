package functions

import (
	"context"
	"iter"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The functions that compare the items of arrays.
func init() {
	array, item, both := types.AnyCompatibleArray, types.AnyCompatible, takes(types.AnyArray, types.AnyArray)
	for _, f := range []Function{
		pure("@>", both, types.Bool, func(_ *Context, args []types.Value) (types.Value, error) { return holdsAll(args[0], args[1]), nil }),
		pure("<@", both, types.Bool, func(_ *Context, args []types.Value) (types.Value, error) { return holdsAll(args[1], args[0]), nil }),
		pure("&&", both, types.Bool, func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NewBool(slices.ContainsFunc(args[1].List().Items, membership(args[0], args[1]))), nil
		}),
		onNull(pure("array_position", takes(array, item), types.Int4, firstPosition)),
		onNull(pure("array_position", takes(array, item, types.Int4), types.Int4, firstPosition)),
		onNull(pure("array_positions", takes(array, item), types.Int4.Array, allPositions)),
		onNull(pure("array_remove", takes(array, item), array, removeItems)),
		onNull(pure("array_replace", takes(array, item, item), array, replaceItems)),
		aggregateOf("min", takes(types.AnyArray), types.AnyArray, folding(lesserValue)),
		aggregateOf("max", takes(types.AnyArray), types.AnyArray, folding(greaterValue)),
	} {
		f.Specialize = requireOrderedItems
		register(f)
	}
	for symbol, comparison := range listComparisons {
		register(Function{Name: symbol, Args: both, Result: types.Bool, Comparison: comparison, Specialize: requireOrderedItems})
	}
}

var listComparisons = map[string]Comparison{"=": Equal, "<>": NotEqual, "<": Less, "<=": LessOrEqual, ">": Greater, ">=": GreaterOrEqual}

func requireOrderedItems(f *Function) error { return requireEquality(f.Args[0].Element) }

func requireEquality(t *types.Type) error {
	if t.Ordered {
		return nil
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "could not identify an equality operator for type %s", t)
}

// membership returns a test for being an item of an array, fit for use on each
// item of another. NULL is never one.
func membership(array, probes types.Value) func(types.Value) bool {
	const fewProbes = 8
	items := array.List().Items
	if min(len(items), len(probes.List().Items)) <= fewProbes {
		return func(v types.Value) bool { return !v.IsNull() && slices.ContainsFunc(items, equalTo(v)) }
	}
	sorted := slices.SortedFunc(slices.Values(items), types.Compare)
	return func(v types.Value) bool {
		_, found := slices.BinarySearchFunc(sorted, v, types.Compare)
		return found && !v.IsNull()
	}
}

// equalTo takes NULL as equal to itself.
func equalTo(v types.Value) func(types.Value) bool {
	return func(item types.Value) bool { return types.Compare(item, v) == 0 }
}

func holdsAll(whole, part types.Value) types.Value {
	has := membership(whole, part)
	return types.NewBool(!slices.ContainsFunc(part.List().Items, func(v types.Value) bool { return !has(v) }))
}

var errSearchInMatrix = sqlerr.New(sqlerr.FeatureNotSupported, "searching for elements in multidimensional arrays is not supported")

// positionsOf yields the subscripts at which an array of one dimension has a value.
func positionsOf(l types.List, v types.Value) iter.Seq[types.Value] {
	return func(yield func(types.Value) bool) {
		for i, item := range l.Items {
			if types.Compare(item, v) == 0 && !yield(types.NewInt(int64(l.Dims[0].Lower)+int64(i))) {
				return
			}
		}
	}
}

func firstPosition(_ *Context, args []types.Value) (types.Value, error) {
	l := listOrEmpty(args[0])
	if len(l.Dims) > 1 {
		return types.Null, errSearchInMatrix
	}
	if len(args) == 3 && args[2].IsNull() && len(l.Items) > 0 {
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "initial position must not be null")
	}
	for position := range positionsOf(l, args[1]) {
		if len(args) == 2 || position.Int() >= args[2].Int() {
			return position, nil
		}
	}
	return types.Null, nil
}

func allPositions(_ *Context, args []types.Value) (types.Value, error) {
	switch {
	case args[0].IsNull():
		return types.Null, nil
	case len(args[0].List().Dims) > 1:
		return types.Null, errSearchInMatrix
	}
	return types.NewArray(slices.Collect(positionsOf(args[0].List(), args[1]))), nil
}

func removeItems(_ *Context, args []types.Value) (types.Value, error) {
	l := listOrEmpty(args[0])
	switch {
	case args[0].IsNull():
		return types.Null, nil
	case len(l.Dims) > 1:
		return types.Null, sqlerr.New(sqlerr.FeatureNotSupported, "removing elements from multidimensional arrays is not supported")
	}
	return withItems(l, slices.DeleteFunc(slices.Clone(l.Items), equalTo(args[1])))
}

func replaceItems(_ *Context, args []types.Value) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	items := slices.Clone(args[0].List().Items)
	for i, item := range items {
		if types.Compare(item, args[1]) == 0 {
			items[i] = args[2]
		}
	}
	return types.NewShapedArray(items, args[0].List().Dims)
}

// Quantified returns a boolean operator under ANY or ALL: its right operand is an array.
func Quantified(operator *Function, array *types.Type, all bool) *Function {
	f := &Function{
		Name: operator.Name + " any", Args: takes(operator.Args[0], array), Result: types.Bool,
		Volatility: operator.Volatility, CalledOnNull: true, Quantifier: &Quantifier{operator, all},
	}
	if all {
		f.Name = operator.Name + " all"
	}
	if operator.ASCII != nil {
		f.ASCII = Quantified(operator.ASCII, array, all)
	}
	test := operator.Scalar
	if operator.Comparison != 0 {
		test = func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NewBool(operator.Comparison.Holds(types.Compare(args[0], args[1]))), nil
		}
	}
	f.Scalar = func(ctx *Context, args []types.Value) (result types.Value, err error) {
		if args[1].IsNull() {
			return types.Null, nil
		}
		result, operands := types.NewBool(all), [2]types.Value{args[0]}
		for _, operands[1] = range args[1].List().Items {
			if operator.Comparison == 0 && ctx.Cancel.Err() != nil {
				return types.Null, context.Cause(ctx.Cancel)
			}
			var outcome types.Value
			if !operands[0].IsNull() && !operands[1].IsNull() {
				outcome, err = test(ctx, operands[:])
			}
			if err != nil || !outcome.IsNull() && outcome.Bool() != all {
				return outcome, err
			}
			if outcome.IsNull() {
				result = types.Null
			}
		}
		return result, nil
	}
	return f
}
