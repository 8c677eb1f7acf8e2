package functions

import (
	"context"
	"iter"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// addArraySearchFunctions adds the functions that compare the items of arrays.
func addArraySearchFunctions(r *Registry) {
	array, item := types.AnyCompatibleArray, types.AnyCompatible
	both := takes(types.AnyArray, types.AnyArray)
	r.Add(
		searching("@>", both, types.Bool, arraySearch.contains),
		searching("<@", both, types.Bool, arraySearch.isContained),
		searching("&&", both, types.Bool, arraySearch.overlaps),
		onNull(searching("array_position", takes(array, item), types.Int4, arraySearch.firstPosition)),
		onNull(searching("array_position", takes(array, item, types.Int4), types.Int4, arraySearch.firstPosition)),
		onNull(searching("array_positions", takes(array, item), types.Int4.Array, arraySearch.allPositions)),
		onNull(searching("array_remove", takes(array, item), array, arraySearch.remove)),
		onNull(searching("array_replace", takes(array, item, item), array, arraySearch.replace)),
	)
	r.AddMinMax(types.AnyArray)
	for symbol, comparison := range comparisons {
		r.Add(Function{Name: symbol, Args: both, Result: types.Bool, Comparison: comparison, Specialize: requireOrderedItems})
	}
}

// arraySearch looks for items by the order of their type.
type arraySearch struct{ types.Order }

// searching returns a function whose first argument is the array to search.
func searching(name string, args []*types.Type, result *types.Type, find func(arraySearch, []types.Value) (types.Value, error)) Function {
	specialize := func(f *Function) error {
		search := arraySearch{f.equalityOf(f.Args[0].Element)}
		f.Scalar = func(_ *Context, args []types.Value) (types.Value, error) { return find(search, args) }
		return requireOrderedItems(f)
	}
	return Function{Name: name, Args: args, Result: result, Collated: ForComparison, Specialize: specialize}
}

func requireOrderedItems(f *Function) error { return requireEquality(f.Args[0].Element) }

func requireEquality(t *types.Type) error {
	if t.Ordered {
		return nil
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "could not identify an equality operator for type %s", t)
}

// membership returns a test for being an item of an array, fit for use on each
// item of another. NULL is never one.
func (s arraySearch) membership(array, probes types.Value) func(types.Value) bool {
	const fewProbes = 8
	items := array.List().Items
	if min(len(items), len(probes.List().Items)) <= fewProbes {
		return func(v types.Value) bool { return !v.IsNull() && slices.ContainsFunc(items, s.equalTo(v)) }
	}
	sorted := slices.SortedFunc(slices.Values(items), s.Compare)
	return func(v types.Value) bool {
		_, found := slices.BinarySearchFunc(sorted, v, s.Compare)
		return found && !v.IsNull()
	}
}

// equalTo takes NULL as equal to itself.
func (s arraySearch) equalTo(v types.Value) func(types.Value) bool {
	return func(item types.Value) bool { return s.Compare(item, v) == 0 }
}

func (s arraySearch) contains(args []types.Value) (types.Value, error) {
	return s.holdsAll(args[0], args[1]), nil
}

func (s arraySearch) isContained(args []types.Value) (types.Value, error) {
	return s.holdsAll(args[1], args[0]), nil
}

func (s arraySearch) overlaps(args []types.Value) (types.Value, error) {
	return types.NewBool(slices.ContainsFunc(args[1].List().Items, s.membership(args[0], args[1]))), nil
}

func (s arraySearch) holdsAll(whole, part types.Value) types.Value {
	has := s.membership(whole, part)
	return types.NewBool(!slices.ContainsFunc(part.List().Items, func(v types.Value) bool { return !has(v) }))
}

var errSearchInMatrix = sqlerr.New(sqlerr.FeatureNotSupported, "searching for elements in multidimensional arrays is not supported")

// positionsOf yields the subscripts at which an array of one dimension has a value.
func (s arraySearch) positionsOf(l types.List, v types.Value) iter.Seq[types.Value] {
	return func(yield func(types.Value) bool) {
		for i, item := range l.Items {
			if s.Compare(item, v) == 0 && !yield(types.NewInt(int64(l.Dims[0].Lower)+int64(i))) {
				return
			}
		}
	}
}

func (s arraySearch) firstPosition(args []types.Value) (types.Value, error) {
	l := listOrEmpty(args[0])
	if len(l.Dims) > 1 {
		return types.Null, errSearchInMatrix
	}
	if len(args) == 3 && args[2].IsNull() && len(l.Items) > 0 {
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "initial position must not be null")
	}
	for position := range s.positionsOf(l, args[1]) {
		if len(args) == 2 || position.Int() >= args[2].Int() {
			return position, nil
		}
	}
	return types.Null, nil
}

func (s arraySearch) allPositions(args []types.Value) (types.Value, error) {
	switch {
	case args[0].IsNull():
		return types.Null, nil
	case len(args[0].List().Dims) > 1:
		return types.Null, errSearchInMatrix
	}
	return types.NewArray(slices.Collect(s.positionsOf(args[0].List(), args[1]))), nil
}

func (s arraySearch) remove(args []types.Value) (types.Value, error) {
	l := listOrEmpty(args[0])
	switch {
	case args[0].IsNull():
		return types.Null, nil
	case len(l.Dims) > 1:
		return types.Null, sqlerr.New(sqlerr.FeatureNotSupported, "removing elements from multidimensional arrays is not supported")
	}
	return withItems(l, slices.DeleteFunc(slices.Clone(l.Items), s.equalTo(args[1])))
}

func (s arraySearch) replace(args []types.Value) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	items := slices.Clone(args[0].List().Items)
	for i, item := range items {
		if s.Compare(item, args[1]) == 0 {
			items[i] = args[2]
		}
	}
	return types.NewShapedArray(items, args[0].List().Dims)
}

// Quantified returns a boolean operator under ANY or ALL: its right operand is an array.
func Quantified(operator *Function, array *types.Type, all bool) *Function {
	f := Function{
		Name: operator.Name + " any", Args: takes(operator.Args[0], array), Result: types.Bool,
		Volatility: operator.Volatility, CalledOnNull: true,
	}
	if all {
		f.Name = operator.Name + " all"
	}
	return new(wrapping(f, operator, func(operator, f *Function) {
		f.Quantifier = &Quantifier{operator, all}
		f.Scalar = f.Quantifier.scalar()
	}))
}

func (q *Quantifier) scalar() Scalar {
	operator, all := q.Operator, q.All
	test := operator.asScalar()
	return func(ctx *Context, args []types.Value) (result types.Value, err error) {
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
}

// Order returns that by which the Operator goes, which must be a comparison.
func (q *Quantifier) Order() types.Order { return q.Operator.Args[0].OrderIn(q.Operator.collation) }
