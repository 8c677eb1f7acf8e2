package functions

import (
	"time"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

func addDateFunctions(r *Registry) {
	date, integer := types.Date, types.Int4
	r.AddComparisons(date)
	r.AddMinMax(date)
	addShifts(r, date, types.Timestamp, Immutable, shiftDate)
	r.Add(
		pure("+", takes(date, integer), date, func(_ *Context, args []types.Value) (types.Value, error) {
			return timeResult(asDate(args[0]).AddDays(args[1].Int()))
		}),
		pure("+", takes(integer, date), date, func(_ *Context, args []types.Value) (types.Value, error) {
			return timeResult(asDate(args[1]).AddDays(args[0].Int()))
		}),
		pure("-", takes(date, integer), date, func(_ *Context, args []types.Value) (types.Value, error) {
			return timeResult(asDate(args[0]).AddDays(-args[1].Int()))
		}),
		pure("-", takes(date, date), integer, func(_ *Context, args []types.Value) (types.Value, error) {
			return timeResult(asDate(args[0]).Sub(asDate(args[1])))
		}),
		pure("isfinite", takes(date), types.Bool, func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NewBool(asDate(args[0]).Finite()), nil
		}),
	)
}

func shiftDate(_ *Context, date types.Value, by datetime.Interval) (types.Value, error) {
	midnight, err := asDate(date).Midnight(time.UTC)
	if err != nil {
		return types.Null, err
	}
	return timeResult(midnight.Add(by, time.UTC))
}

func asDate(v types.Value) datetime.Date { return datetime.Date(v.Int()) }
