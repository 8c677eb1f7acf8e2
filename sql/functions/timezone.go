package functions

import (
	"time"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// Conversions among dates, readings and instants: casts in the session's zone,
// and AT TIME ZONE in any other.
func addTimezoneFunctions(r *Registry) {
	date := types.Date
	reading := types.Timestamp
	instant := types.TimestampTZ
	for _, f := range timestampFlavors {
		r.AddCasts(Cast{
			From: date, To: f.Type, Coercion: Implicit, Volatility: f.calendar,
			Convert: func(ctx *Context, args []types.Value) (types.Value, error) {
				return timeResult(asDate(args[0]).Midnight(f.zone(ctx)))
			},
		})
		r.AddCasts(Cast{
			From: f.Type, To: date, Coercion: Assignment, Volatility: f.calendar,
			Convert: func(ctx *Context, args []types.Value) (types.Value, error) {
				return timeResult(asTimestamp(args[0]).LocalDate(f.zone(ctx)))
			},
		})
	}
	r.AddCasts(Cast{
		From: reading, To: instant, Coercion: Implicit, Volatility: Stable,
		Convert: func(ctx *Context, args []types.Value) (types.Value, error) {
			return timeResult(asTimestamp(args[0]).Instant(ctx.Zone))
		},
	})
	r.AddCasts(Cast{
		From: instant, To: reading, Coercion: Assignment, Volatility: Stable,
		Convert: func(ctx *Context, args []types.Value) (types.Value, error) {
			return timeResult(asTimestamp(args[0]).Local(ctx.Zone))
		},
	})
	for _, zone := range takes(types.Text, types.Interval) {
		r.Add(
			pure("timezone", takes(zone, reading), instant, atTimeZone(datetime.Timestamp.Instant)),
			pure("timezone", takes(zone, instant), reading, atTimeZone(datetime.Timestamp.Local)),
		)
	}
	r.Add(pure("date_trunc", takes(types.Text, instant, types.Text), instant, truncateInZone))
	for name, backwards := range map[string]bool{"date_add": false, "date_subtract": true} {
		r.Add(
			Function{Name: name, Args: takes(instant, types.Interval), Result: instant, Volatility: Stable, Scalar: shiftInZone(backwards)},
			pure(name, takes(instant, types.Interval, types.Text), instant, shiftInZone(backwards)),
		)
	}
}

// shiftInZone moves an instant by the calendar of the zone in a third argument, or else the session's.
func shiftInZone(backwards bool) Scalar {
	return func(ctx *Context, args []types.Value) (_ types.Value, err error) {
		zone, by := ctx.Zone, asInterval(args[1])
		if len(args) > 2 {
			zone, err = datetime.LookupZone(args[2].Str())
		}
		if err == nil && backwards {
			by, err = by.Negate()
		}
		if err != nil {
			return types.Null, err
		}
		return timeResult(asTimestamp(args[0]).Add(by, zone))
	}
}

func atTimeZone(convert func(datetime.Timestamp, *time.Location) (datetime.Timestamp, error)) Scalar {
	return func(_ *Context, args []types.Value) (types.Value, error) {
		zone, err := zoneArgument(args[0], asTimestamp(args[1]))
		if err != nil {
			return types.Null, err
		}
		return timeResult(convert(asTimestamp(args[1]), zone))
	}
}

func truncateInZone(_ *Context, args []types.Value) (types.Value, error) {
	zone, err := datetime.LookupZone(args[2].Str())
	if err != nil {
		return types.Null, err
	}
	return timeResult(asTimestamp(args[1]).Truncate(args[0].Str(), zone))
}

// zoneArgument reads a name or an interval as the zone to apply to t.
func zoneArgument(zone types.Value, t datetime.Timestamp) (*time.Location, error) {
	switch {
	case !t.Finite():
		return time.UTC, nil // infinity is the same everywhere
	case zone.Kind() == types.KindInterval:
		return datetime.OffsetZone(asInterval(zone))
	}
	return datetime.LookupZoneIn(zone.Str(), t.Time().Year())
}
