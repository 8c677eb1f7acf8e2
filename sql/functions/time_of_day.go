package functions

import (
	"cmp"
	"time"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// clockFlavor lets time and timetz share their functions, the former as if it were in UTC.
type clockFlavor struct{ *types.Type }

func (f clockFlavor) load(v types.Value) datetime.ZonedClock {
	if f.Type == types.Time {
		return datetime.Clock(v.Int()).In(0)
	}
	return datetime.ZonedClock(v.Int())
}

func (f clockFlavor) store(z datetime.ZonedClock, err error) (types.Value, error) {
	if f.Type == types.Time {
		c, _ := z.Parts()
		return types.NewInt(int64(c)), err
	}
	return types.NewInt(int64(z)), err
}

// at returns the time of day at an instant, which an infinity does not have.
func (f clockFlavor) at(t datetime.Timestamp, zone *time.Location) (types.Value, error) {
	if !t.Finite() {
		return types.Null, nil
	}
	return f.store(t.Clock(zone), nil)
}

func (f clockFlavor) addTo(r *Registry, now string, dated *types.Type) {
	r.AddComparisons(f.Type)
	r.AddMinMax(f.Type)
	addShifts(r, f.Type, f.Type, Immutable, func(_ *Context, v types.Value, by datetime.Interval) (types.Value, error) {
		c, east := f.load(v).Parts()
		return f.store(c.Add(by.Micros).In(east), nil)
	})
	field := func(_ *Context, args []types.Value) (datetime.Field, error) {
		return f.load(args[1]).Extract(args[0].Str(), f.Type == types.TimeTZ)
	}
	addExtraction(r, f.Type, Immutable, field, field)
	for date, args := range [][]*types.Type{{types.Date, f.Type}, {f.Type, types.Date}} {
		r.Add(pure("+", args, dated, func(_ *Context, args []types.Value) (types.Value, error) {
			return timeResult(f.load(args[1-date]).On(asDate(args[date])))
		}))
	}
	r.Add(Function{
		Name: now, Result: f.Type, Volatility: Stable, ReadsClock: true,
		Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
			return f.at(datetime.FromTime(ctx.Now()), ctx.Zone)
		},
	})
	r.AddCasts(Cast{
		From: types.TimestampTZ, To: f.Type, Coercion: Assignment, Volatility: Stable,
		Convert: func(ctx *Context, args []types.Value) (types.Value, error) {
			return f.at(asTimestamp(args[0]), ctx.Zone)
		},
	})
}

func addTimeOfDayFunctions(r *Registry) {
	plain, zoned := clockFlavor{types.Time}, clockFlavor{types.TimeTZ}
	plain.addTo(r, "localtime", types.Timestamp)
	zoned.addTo(r, "current_time", types.TimestampTZ)
	r.AddCasts(
		Cast{
			From: types.Time, To: types.TimeTZ, Coercion: Implicit, Volatility: Stable,
			Convert: func(ctx *Context, args []types.Value) (types.Value, error) {
				return zoned.store(datetime.ClockOf(args[0].Int(), offsetNow(ctx, ctx.Zone)))
			},
		},
		Cast{From: types.TimeTZ, To: types.Time, Coercion: Assignment, Convert: func(_ *Context, args []types.Value) (types.Value, error) {
			return plain.store(zoned.load(args[0]), nil)
		}},
		Cast{
			From: types.Timestamp, To: types.Time, Coercion: Assignment,
			Convert: func(_ *Context, args []types.Value) (types.Value, error) {
				return plain.at(asTimestamp(args[0]), time.UTC)
			},
		},
		Cast{From: types.Time, To: types.Interval, Coercion: Implicit, Convert: func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NewInterval(types.Duration{Micros: args[0].Int()}), nil
		}},
		Cast{
			From: types.Interval, To: types.Time, Coercion: Assignment,
			Convert: func(_ *Context, args []types.Value) (types.Value, error) {
				return types.NewInt(int64(datetime.Clock(0).Add(args[0].Interval().Micros))), nil
			},
		},
	)
	r.Add(
		pure("-", takes(types.Time, types.Time), types.Interval, func(_ *Context, args []types.Value) (types.Value, error) {
			return types.NewInterval(types.Duration{Micros: args[0].Int() - args[1].Int()}), nil
		}),
		pure("make_time", takes(types.Int4, types.Int4, types.Float8), types.Time, makeTime),
	)
	for _, zone := range takes(types.Text, types.Interval) {
		r.Add(Function{
			Name: "timezone", Args: takes(zone, types.TimeTZ), Result: types.TimeTZ, Volatility: Stable, ReadsClock: true,
			Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
				zone, err := zoneArgument(args[0], datetime.FromTime(ctx.Now()))
				if err != nil {
					return types.Null, err
				}
				return zoned.store(zoned.load(args[1]).Moved(offsetNow(ctx, zone)))
			},
		})
	}
	r.NameParameters("hour min sec", "make_time")
}

func makeTime(_ *Context, args []types.Value) (types.Value, error) {
	c, err := datetime.MakeClock(int(args[0].Int()), int(args[1].Int()), args[2].Float())
	return types.NewInt(int64(c)), err
}

func offsetNow(ctx *Context, zone *time.Location) int64 {
	_, east := datetime.FromTime(ctx.Now()).Clock(zone).Parts()
	return east
}

// rangeOrder is a RangeOrder whose edges do not go round the clock.
func (f clockFlavor) rangeOrder(_ *Context, value, base, offset types.Value, sign int) (int, error) {
	if offset.Interval().Micros < 0 {
		return 0, errInvalidRangeOffset
	}
	c, east := f.load(base).Parts()
	edge := c + datetime.Clock(int64(sign)*min(offset.Interval().Micros, 7*datetime.Day))
	return cmp.Compare(f.load(value), edge.In(east)), nil
}
