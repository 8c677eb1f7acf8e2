package functions

import (
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// timestampFlavor is one of the two timestamp types. They share their functions,
// and differ in whose calendar those use.
type timestampFlavor struct {
	*types.Type
	// calendar is the volatility of a function that uses the calendar.
	calendar Volatility
}

var timestampFlavors = []timestampFlavor{{types.Timestamp, Immutable}, {types.TimestampTZ, Stable}}

// zone returns the zone in which to do arithmetic.
func (f timestampFlavor) zone(ctx *Context) *time.Location {
	if f.Type == types.Timestamp {
		return time.UTC
	}
	return ctx.Zone
}

// shownZone returns nil for the type that has no zone.
func (f timestampFlavor) shownZone(ctx *Context) *time.Location {
	if f.Type == types.Timestamp {
		return nil
	}
	return ctx.Zone
}

func addTimestampFunctions(r *Registry) {
	for _, f := range timestampFlavors {
		t := f.Type
		r.AddComparisons(t)
		r.AddMinMax(t)
		addShifts(r, t, t, f.calendar, func(ctx *Context, v types.Value, by datetime.Interval) (types.Value, error) {
			return timeResult(asTimestamp(v).Add(by, f.zone(ctx)))
		})
		r.Add(
			pure("-", takes(t, t), types.Interval, subtractTimestamps),
			pure("isfinite", takes(t), types.Bool, isFiniteTimestamp),
			Function{Name: "age", Args: takes(t, t), Result: types.Interval, Volatility: f.calendar, Scalar: f.age},
			Function{Name: "age", Args: takes(t), Result: types.Interval, Volatility: Stable, ReadsClock: true, Scalar: f.ageToday},
			pure("date_bin", takes(types.Interval, t, t), t, binTimestamp),
			Function{Name: "date_trunc", Args: takes(types.Text, t), Result: t, Volatility: f.calendar, Scalar: f.truncate},
			Function{Name: "generate_series", Args: takes(t, t, types.Interval), Result: t, Volatility: f.calendar, Generator: f.series},
		)
	}
}

// shifter moves a value by an interval.
type shifter func(*Context, types.Value, datetime.Interval) (types.Value, error)

// addShifts defines t + interval, interval + t and t - interval.
func addShifts(r *Registry, t, result *types.Type, volatility Volatility, shift shifter) {
	operator := func(symbol string, args []*types.Type, scalar Scalar) {
		r.Add(Function{Name: symbol, Args: args, Result: result, Volatility: volatility, Scalar: scalar})
	}
	operator("+", takes(t, types.Interval), func(ctx *Context, args []types.Value) (types.Value, error) {
		return shift(ctx, args[0], asInterval(args[1]))
	})
	operator("+", takes(types.Interval, t), func(ctx *Context, args []types.Value) (types.Value, error) {
		return shift(ctx, args[1], asInterval(args[0]))
	})
	operator("-", takes(t, types.Interval), func(ctx *Context, args []types.Value) (types.Value, error) {
		backwards, err := asInterval(args[1]).Negate()
		if err != nil {
			return types.Null, err
		}
		return shift(ctx, args[0], backwards)
	})
}

func subtractTimestamps(_ *Context, args []types.Value) (types.Value, error) {
	return intervalResult(asTimestamp(args[0]).Sub(asTimestamp(args[1])))
}

func isFiniteTimestamp(_ *Context, args []types.Value) (types.Value, error) {
	return types.NewBool(asTimestamp(args[0]).Finite()), nil
}

func binTimestamp(_ *Context, args []types.Value) (types.Value, error) {
	return timeResult(asTimestamp(args[1]).Bin(asInterval(args[0]), asTimestamp(args[2])))
}

func (f timestampFlavor) truncate(ctx *Context, args []types.Value) (types.Value, error) {
	return timeResult(asTimestamp(args[1]).Truncate(args[0].Str(), f.shownZone(ctx)))
}

func (f timestampFlavor) age(ctx *Context, args []types.Value) (types.Value, error) {
	return intervalResult(asTimestamp(args[0]).Age(asTimestamp(args[1]), f.zone(ctx)))
}

func (f timestampFlavor) ageToday(ctx *Context, args []types.Value) (types.Value, error) {
	today, err := currentDate(ctx)
	if err != nil {
		return types.Null, err
	}
	midnight, err := today.Midnight(f.zone(ctx))
	if err != nil {
		return types.Null, err
	}
	return intervalResult(midnight.Age(asTimestamp(args[0]), f.zone(ctx)))
}

// series adds the step to each value in turn, so a day lost at the end of a
// short month stays lost.
func (f timestampFlavor) series(ctx *Context, args []types.Value, emit func(types.Value) error) (err error) {
	next := asTimestamp(args[0])
	stop := asTimestamp(args[1])
	step := asInterval(args[2])
	direction := types.Interval.Order.Compare(args[2], types.NewInterval(types.Duration{}))
	if direction == 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "step size cannot equal zero")
	}
	for row := 0; direction > 0 && next <= stop || direction < 0 && next >= stop; row++ {
		if err = ctx.pollCancel(row); err != nil {
			return err
		}
		if err = emit(types.NewInt(int64(next))); err != nil {
			return err
		}
		next, err = next.Add(step, f.zone(ctx))
		if err != nil {
			return err
		}
	}
	return nil
}

func asTimestamp(v types.Value) datetime.Timestamp { return datetime.Timestamp(v.Int()) }

func timeResult[T datetime.Date | datetime.Timestamp | int64](t T, err error) (types.Value, error) {
	if err != nil {
		return types.Null, err
	}
	return types.NewInt(int64(t)), nil
}
