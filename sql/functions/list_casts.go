package functions

import "github.com/eddydb/eddy/sql/types"

// castOfArrays casts each element, or is nil.
func castOfArrays(from, to *types.Type) *Cast {
	if from.Element == nil || to.Element == nil {
		return nil
	}
	element := FindCast(from.Element, to.Element, Explicit)
	if element == nil {
		return nil
	}
	cast := &Cast{From: from, To: to, Coercion: element.Coercion, Volatility: element.Volatility}
	if element.Convert != nil {
		cast.Convert = func(ctx *Context, args []types.Value) (types.Value, error) {
			var arg [1]types.Value
			return args[0].List().Map(func(item types.Value) (types.Value, error) {
				arg[0] = item
				return element.Convert(ctx, arg[:])
			})
		}
	}
	return cast
}
