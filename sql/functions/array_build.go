package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// addArrayBuildFunctions adds the functions that make longer arrays.
func addArrayBuildFunctions(r *Registry) {
	array := types.AnyCompatibleArray
	item := types.AnyCompatible
	integers := types.Int4.Array
	r.AddAs(onNull(pure("array_cat", takes(array, array), array, concatenateArrays)), "||")
	r.AddAs(onNull(pure("array_append", takes(array, item), array, appendItem)), "||")
	r.AddAs(onNull(pure("array_prepend", takes(item, array), array, prependItem)), "||")
	r.Add(
		onNull(pure("array_fill", takes(types.AnyElement, integers), types.AnyArray, fillArray)),
		onNull(pure("array_fill", takes(types.AnyElement, integers, integers), types.AnyArray, fillArray)),
		onNull(aggregateOf("array_agg", takes(types.AnyNonArray), types.AnyArray, func() Accumulator { return new(itemCollector) })),
		onNull(aggregateOf("array_agg", takes(types.AnyArray), types.AnyArray, func() Accumulator { return new(arrayCollector) })),
	)
}

// onNull returns f, to be called with NULL arguments too.
func onNull(f Function) Function {
	f.CalledOnNull = true
	return f
}

// listOrEmpty takes a NULL array as one without items.
func listOrEmpty(v types.Value) types.List {
	if v.IsNull() {
		return types.List{}
	}
	return v.List()
}

// arrayFrom returns an array of one dimension, and takes ownership of items.
func arrayFrom(lower int32, items []types.Value) (types.Value, error) {
	return types.NewShapedArray(items, []types.Dimension{{Length: int32(len(items)), Lower: lower}})
}

// withItems returns other items with the lower bound of l, which has at most one dimension.
func withItems(l types.List, items []types.Value) (types.Value, error) {
	switch len(l.Dims) {
	case 0:
		return arrayFrom(1, items)
	case 1:
		return arrayFrom(l.Dims[0].Lower, items)
	}
	return types.Null, sqlerr.New(sqlerr.DataException, "argument must be empty or one-dimensional array")
}

// stacked returns the dimensions of an array of count arrays.
func stacked(count int, inner []types.Dimension) []types.Dimension {
	return append([]types.Dimension{{Length: int32(count), Lower: 1}}, inner...)
}

// ArrayConstructor returns ARRAY[...] for a type. Its arguments are items or, if nested, arrays.
func ArrayConstructor(t *types.Type, nested bool) *Function {
	f := &Function{Name: "array", Result: t, CalledOnNull: true, ListsItems: !nested, Scalar: stackArrays}
	if !nested {
		f.Scalar = func(_ *Context, args []types.Value) (types.Value, error) { return arrayFrom(1, slices.Clone(args)) }
	}
	return f
}

func stackArrays(_ *Context, args []types.Value) (types.Value, error) {
	inner := listOrEmpty(args[0]).Dims
	dims := stacked(len(args), inner)
	count, err := types.CountItems(dims)
	if err != nil {
		return types.Null, err
	}
	items := make([]types.Value, 0, count)
	for _, arg := range args {
		l := listOrEmpty(arg)
		if !slices.Equal(l.Dims, inner) {
			return types.Null, subscriptError("multidimensional arrays must have array expressions with matching dimensions")
		}
		items = append(items, l.Items...)
	}
	if len(items) == 0 {
		return types.NewArray(nil), nil
	}
	return types.NewShapedArray(items, dims)
}

func appendItem(_ *Context, args []types.Value) (types.Value, error) {
	l := listOrEmpty(args[0])
	return withItems(l, slices.Concat(l.Items, args[1:]))
}

func prependItem(_ *Context, args []types.Value) (types.Value, error) {
	l := listOrEmpty(args[1])
	return withItems(l, slices.Concat(args[:1], l.Items))
}

func concatenateArrays(_ *Context, args []types.Value) (types.Value, error) {
	a, b := listOrEmpty(args[0]), listOrEmpty(args[1])
	switch {
	case args[1].IsNull() || len(b.Items) == 0 && !args[0].IsNull():
		return args[0], nil
	case len(a.Items) == 0:
		return args[1], nil
	case len(a.Dims) == len(b.Dims)-1:
		a.Dims = stacked(1, a.Dims)
		a.Dims[0].Lower = b.Dims[0].Lower
	case len(a.Dims) == len(b.Dims)+1:
		b.Dims = stacked(1, b.Dims)
	}
	if !slices.Equal(a.Dims[1:], b.Dims[1:]) {
		return types.Null, subscriptError("cannot concatenate incompatible arrays").
			WithDetail("Arrays with differing dimensions are not compatible for concatenation.")
	}
	dims := slices.Clone(a.Dims)
	dims[0].Length += b.Dims[0].Length
	return types.NewShapedArray(slices.Concat(a.Items, b.Items), dims)
}

func fillArray(ctx *Context, args []types.Value) (types.Value, error) {
	for _, arg := range args[1:] {
		switch {
		case arg.IsNull():
			return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
		case len(arg.List().Dims) > 1 || len(arg.List().Items) != len(args[1].List().Items):
			return types.Null, errSubscriptCount
		case slices.ContainsFunc(arg.List().Items, types.Value.IsNull):
			return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "dimension values cannot be null")
		}
	}
	dims := make([]types.Dimension, len(args[1].List().Items))
	for i, length := range args[1].List().Items {
		dims[i] = types.Dimension{Length: int32(length.Int()), Lower: 1}
		if len(args) == 3 {
			dims[i].Lower = int32(args[2].List().Items[i].Int())
		}
	}
	count, err := types.CountItems(dims)
	if err == nil {
		err = ctx.checkListSize(count * args[0].Footprint())
	}
	if err != nil {
		return types.Null, err
	}
	return types.NewShapedArray(slices.Repeat(args[:1], count), dims)
}

// itemCollector only appends, so its results can share their items with it.
type itemCollector struct {
	items []types.Value
	size  int
}

func (c *itemCollector) Add(_ *Context, items []types.Value) error {
	for _, item := range items {
		c.size += item.Footprint()
	}
	c.items = append(c.items, items...)
	if len(c.items) > types.MaxArrayItems {
		return types.ErrArrayTooLarge
	}
	return types.CheckListSize(c.size)
}

func (c *itemCollector) Result(*Context) (types.Value, error) {
	if c.items == nil {
		return types.Null, nil
	}
	return types.NewArray(slices.Clip(c.items)), nil
}

// gather makes an array of what produce emits. Unlike an aggregate's, its items are not in the budget until it returns.
func gather(ctx *Context, produce func(emit func(types.Value) error) error) (types.Value, error) {
	var c itemCollector
	err := produce(func(item types.Value) error {
		if err := c.Add(ctx, []types.Value{item}); err != nil {
			return err
		}
		return ctx.checkRoom(c.size)
	})
	return types.NewArray(c.items), err
}

type arrayCollector struct {
	itemCollector
	inner []types.Dimension
	count int
}

func (c *arrayCollector) Add(ctx *Context, args []types.Value) error {
	l := listOrEmpty(args[0])
	switch {
	case args[0].IsNull():
		return sqlerr.New(sqlerr.NullValueNotAllowed, "cannot accumulate null arrays")
	case c.count > 0 && !slices.Equal(l.Dims, c.inner):
		return subscriptError("cannot accumulate arrays of different dimensionality")
	case len(l.Items) == 0:
		return subscriptError("cannot accumulate empty arrays")
	case len(l.Dims) == types.MaxArrayDimensions:
		return types.TooManyDimensions(len(l.Dims) + 1)
	}
	c.inner = l.Dims
	c.count++
	return c.itemCollector.Add(ctx, l.Items)
}

func (c *arrayCollector) Result(*Context) (types.Value, error) {
	if c.count == 0 {
		return types.Null, nil
	}
	return types.NewList(types.List{Items: slices.Clip(c.items), Dims: stacked(c.count, c.inner)}), nil
}
