package btreegist

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/types"
)

// Add adds <->, which takes the lesser of two values from the greater.
func Add(r *functions.Registry) {
	for _, t := range typed.Takes(
		types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.ByName("money"),
		types.Date, types.Time, types.Timestamp, types.TimestampTZ, types.Interval,
	) {
		minus := typed.Must(r.ResolveOperator("-", t, t))
		distance := func(ctx *functions.Context, args []types.Value) (types.Value, error) {
			if t.Order.Compare(args[0], args[1]) < 0 {
				args = []types.Value{args[1], args[0]}
			}
			return minus.Scalar(ctx, args)
		}
		r.Add(functions.Function{Name: "<->", Args: typed.Takes(t, t), Result: minus.Result, Scalar: distance})
	}
}
