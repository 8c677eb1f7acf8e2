package functions

import (
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

func addClockFunctions(r *Registry) {
	r.Add(
		Function{Name: "now", Result: types.TimestampTZ, Volatility: Stable, ReadsClock: true, Scalar: transactionTimestamp},
		Function{
			Name: "transaction_timestamp", Result: types.TimestampTZ, Volatility: Stable, ReadsClock: true,
			Scalar: transactionTimestamp,
		},
		Function{Name: "statement_timestamp", Result: types.TimestampTZ, Volatility: Stable, ReadsClock: true, Scalar: statementTimestamp},
		Function{Name: "clock_timestamp", Result: types.TimestampTZ, Volatility: Volatile, Scalar: clockTimestamp},
		Function{
			Name: "timeofday", Result: types.Text, Volatility: Volatile,
			Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
				return types.NewString(ctx.Session.WallClock().In(ctx.Zone).Format("Mon Jan 02 15:04:05.000000 2006 MST")), nil
			},
		},
		Function{
			Name: "pg_sleep_for", Args: takes(types.Interval), Result: types.Void, Volatility: Volatile,
			Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
				return types.NewString(""), ctx.Session.Sleep(ctx.Cancel, args[0].Interval().Span())
			},
		},
		Function{
			Name: "pg_sleep_until", Args: takes(types.TimestampTZ), Result: types.Void, Volatility: Volatile,
			Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
				return types.NewString(""), ctx.Session.Sleep(ctx.Cancel, args[0].Time().Sub(ctx.Session.WallClock()))
			},
		},
		Function{Name: "localtimestamp", Result: types.Timestamp, Volatility: Stable, ReadsClock: true, Scalar: localTimestamp},
		Function{
			Name: "current_date", Result: types.Date, Volatility: Stable, ReadsClock: true,
			Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
				return timeResult(currentDate(ctx))
			},
		},
	)
}

func transactionTimestamp(ctx *Context, _ []types.Value) (types.Value, error) {
	return types.NewTime(ctx.Now()), nil
}

func statementTimestamp(ctx *Context, _ []types.Value) (types.Value, error) {
	ctx.ClockRead = true
	return types.NewTime(ctx.StatementTime), nil
}

func clockTimestamp(ctx *Context, _ []types.Value) (types.Value, error) {
	return types.NewTime(ctx.Session.WallClock()), nil
}

func localTimestamp(ctx *Context, _ []types.Value) (types.Value, error) {
	return timeResult(datetime.FromTime(ctx.Now()).Local(ctx.Zone))
}

func currentDate(ctx *Context) (datetime.Date, error) {
	return datetime.FromTime(ctx.Now()).LocalDate(ctx.Zone)
}
