package functions

import (
	"slices"
	"time"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

func addMakeTimeFunctions(r *Registry) {
	day := takes(types.Int4, types.Int4, types.Int4)
	dayAndClock := slices.Concat(day, takes(types.Int4, types.Int4, types.Float8))
	for _, f := range timestampFlavors {
		r.Add(Function{Name: "make_" + f.Name, Args: dayAndClock, Result: f.Type, Volatility: f.calendar,
			Scalar: func(ctx *Context, args []types.Value) (types.Value, error) { return makeTimestamp(args, f.zone(ctx)) }})
	}
	parts := append(slices.Repeat(takes(types.Int4), 6), types.Float8)
	for given := range len(parts) + 1 {
		r.Add(pure("make_interval", parts[:given], types.Interval, makeInterval))
	}
	r.Add(
		pure("make_timestamptz", slices.Concat(dayAndClock, takes(types.Text)), types.TimestampTZ, makeTimestampInZone),
		pure("make_date", day, types.Date, func(_ *Context, args []types.Value) (types.Value, error) {
			return timeResult(makeDate(args))
		}),
		pure("to_timestamp", takes(types.Float8), types.TimestampTZ, func(_ *Context, args []types.Value) (types.Value, error) {
			return timeResult(datetime.FromUnix(args[0].Float()))
		}),
	)
	r.NameParameters("year month day", "make_date")
	r.NameParameters("year month mday hour min sec", "make_timestamp")
	r.NameParameters("year month mday hour min sec timezone", "make_timestamptz")
	r.NameParameters("years=0 months=0 weeks=0 days=0 hours=0 mins=0 secs=0", "make_interval")
}

func makeDate(args []types.Value) (datetime.Date, error) {
	return datetime.MakeDate(int(args[0].Int()), int(args[1].Int()), int(args[2].Int()))
}

func makeTimestamp(args []types.Value, zone *time.Location) (types.Value, error) {
	date, err := makeDate(args)
	if err != nil {
		return types.Null, err
	}
	return timeResult(date.At(int(args[3].Int()), int(args[4].Int()), args[5].Float(), zone))
}

func makeTimestampInZone(_ *Context, args []types.Value) (types.Value, error) {
	zone, err := datetime.LookupISOZone(args[6].Str(), int(args[0].Int()))
	if err != nil {
		return types.Null, err
	}
	return makeTimestamp(args, zone)
}

func makeInterval(_ *Context, args []types.Value) (types.Value, error) {
	var whole [6]int64
	var seconds float64
	for i, v := range args {
		if i < len(whole) {
			whole[i] = v.Int()
		} else {
			seconds = v.Float()
		}
	}
	return intervalResult(datetime.MakeInterval(whole, seconds))
}
