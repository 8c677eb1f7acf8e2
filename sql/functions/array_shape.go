package functions

import (
	"math/rand/v2"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// addArrayShapeFunctions adds the functions that read an array's dimensions, or take it apart along them.
func addArrayShapeFunctions(r *Registry) {
	array, integer := types.AnyArray, types.Int4
	r.Add(
		pure("cardinality", takes(array), integer, func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NewInt(int64(len(args[0].List().Items))), nil
		}),
		pure("array_dims", takes(array), types.Text, func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NullIfEmpty(string(args[0].List().AppendBounds(nil))), nil
		}),
		pure("array_ndims", takes(array), integer, countDimensions),
		dimensionMeasure("array_length", func(d types.Dimension) int64 { return int64(d.Length) }),
		dimensionMeasure("array_lower", func(d types.Dimension) int64 { return int64(d.Lower) }),
		dimensionMeasure("array_upper", types.Dimension.Upper),
		pure("trim_array", takes(array, integer), array, trimArray),
		Function{Name: "array_shuffle", Args: takes(array), Result: array, Volatility: Volatile, Scalar: sampleArray},
		Function{Name: "array_sample", Args: takes(array, integer), Result: array, Volatility: Volatile, Scalar: sampleArray},
		Function{Name: "unnest", Args: takes(array), Result: types.AnyElement, Generator: unnest},
		Function{Name: "generate_subscripts", Args: takes(array, integer), Result: integer, Generator: generateSubscripts},
		Function{Name: "generate_subscripts", Args: takes(array, integer, types.Bool), Result: integer, Generator: generateSubscripts},
	)
}

func countDimensions(_ *Context, args []types.Value) (types.Value, error) {
	if count := len(args[0].List().Dims); count > 0 {
		return types.NewInt(int64(count)), nil
	}
	return types.Null, nil
}

// dimensionOf returns a dimension by its number from 1, or a zero one.
func dimensionOf(array types.Value, number int64) types.Dimension {
	if dims := array.List().Dims; 1 <= number && number <= int64(len(dims)) {
		return dims[number-1]
	}
	return types.Dimension{}
}

func dimensionMeasure(name string, measure func(types.Dimension) int64) Function {
	return pure(name, takes(types.AnyArray, types.Int4), types.Int4, func(_ *Context, args []types.Value) (types.Value, error) {
		if d := dimensionOf(args[0], args[1].Int()); d.Length > 0 {
			return types.NewInt(measure(d)), nil
		}
		return types.Null, nil
	})
}

func trimArray(_ *Context, args []types.Value) (types.Value, error) {
	d, count := dimensionOf(args[0], 1), args[1].Int()
	if count < 0 || count > int64(d.Length) {
		return types.Null, subscriptError("number of elements to trim must be between 0 and %d", d.Length)
	}
	return sliceOf(args[0].List(), []types.Value{OpenLower, types.NewInt(d.Upper() - count)}), nil
}

// sampleArray draws along the first dimension: all of it, unless a count is given.
func sampleArray(_ *Context, args []types.Value) (types.Value, error) {
	l, first := args[0].List(), dimensionOf(args[0], 1)
	order := rand.Perm(int(first.Length))
	if len(args) == 2 {
		count := args[1].Int()
		if count < 0 || count > int64(first.Length) {
			return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "sample size must be between 0 and %d", first.Length)
		}
		order, first = order[:count], types.Dimension{Length: int32(count), Lower: 1}
	}
	if len(order) == 0 {
		return types.NewArray(nil), nil
	}
	items := make([]types.Value, 0, len(order)*l.Stride())
	for _, i := range order {
		items = append(items, l.Items[i*l.Stride():][:l.Stride()]...)
	}
	return types.NewShapedArray(items, slices.Concat([]types.Dimension{first}, l.Dims[1:]))
}

func unnest(_ *Context, args []types.Value, emit func(types.Value) error) error {
	for _, item := range args[0].List().Items {
		if err := emit(item); err != nil {
			return err
		}
	}
	return nil
}

func generateSubscripts(ctx *Context, args []types.Value, emit func(types.Value) error) error {
	d := dimensionOf(args[0], args[1].Int())
	first, last := types.NewInt(int64(d.Lower)), types.NewInt(d.Upper())
	if len(args) == 3 && args[2].Bool() {
		return integerSeries(ctx, []types.Value{last, first, types.NewInt(-1)}, emit)
	}
	return integerSeries(ctx, []types.Value{first, last}, emit)
}
