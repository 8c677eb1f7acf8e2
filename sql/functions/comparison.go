package functions

import "github.com/eddydb/eddy/sql/types"

func init() {
	registerComparisons(types.Bool, types.Text,
		types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric)

	// These draw a real and any other number to double precision. Without them
	// the other number would be rounded to a real.
	for symbol, comparison := range map[string]Comparison{
		"=": Equal, "<>": NotEqual, "<": Less, "<=": LessOrEqual, ">": Greater, ">=": GreaterOrEqual,
	} {
		for _, args := range mixedFloats {
			register(Function{Name: symbol, Args: args, Result: types.Bool, Comparison: comparison, Specialize: widenToDouble})
		}
	}
}

var mixedFloats = [][]*types.Type{{types.Float4, types.Float8}, {types.Float8, types.Float4}}

func widenToDouble(f *Function) error {
	f.Args = takes(types.Float8, types.Float8)
	return nil
}
