package functions

import "github.com/eddydb/eddy/sql/types"

func addComparisons(r *Registry) {
	r.AddComparisons(types.Bool, types.Text,
		types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric)

	for name, null := range map[string]bool{"num_nulls": true, "num_nonnulls": false} {
		r.Add(Function{
			Name: name, Args: takes(types.Any), Variadic: true, Result: types.Int4, CalledOnNull: true,
			Scalar: countNulls(null),
		})
	}

	// These draw a real and any other number to double precision. Without them
	// the other number would be rounded to a real.
	for symbol, comparison := range comparisons {
		for _, args := range mixedFloats {
			r.Add(Function{Name: symbol, Args: args, Result: types.Bool, Comparison: comparison, Specialize: widenToDouble})
		}
	}
}

func countNulls(null bool) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		return types.NewInt(int64(len(filter(args, func(v types.Value) bool { return v.IsNull() == null })))), nil
	}
}

var mixedFloats = [][]*types.Type{{types.Float4, types.Float8}, {types.Float8, types.Float4}}

func widenToDouble(f *Function) error {
	f.Args = takes(types.Float8, types.Float8)
	return nil
}
