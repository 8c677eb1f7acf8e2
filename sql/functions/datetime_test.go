package functions_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func zonedContext(t *testing.T, zoneName string) *functions.Context {
	t.Helper()
	zone, _, err := types.LoadZone(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	return &functions.Context{Env: types.NewEnv(zone), Cancel: t.Context()}
}

// timeCall evaluates "name | type text | type text". An aggregate takes each
// argument as a row. The result is text, or an error's code and message.
func timeCall(ctx *functions.Context, call string) string {
	results, err := timeCallResults(ctx, strings.Split(call, " | "))
	if err != nil {
		return string(sqlerr.From(err).Code) + " " + err.Error()
	}
	return strings.Join(results, ", ")
}

func timeCallResults(ctx *functions.Context, call []string) (results []string, err error) {
	name, args, argTypes := call[0], []types.Value{}, []*types.Type{}
	for _, literal := range call[1:] {
		typeName, text, _ := strings.Cut(literal, " ")
		v, err := types.ByName(typeName).Parse(&ctx.Env, text)
		if err != nil {
			return nil, err
		}
		args, argTypes = append(args, v), append(argTypes, types.ByName(typeName))
	}
	if name == "sum" || name == "avg" || name == "min" || name == "max" {
		argTypes = argTypes[:1]
	}
	f, err := functions.Builtin().Resolve(name, argTypes)
	if err != nil {
		return nil, err
	}
	emit := func(v types.Value) error {
		if v.IsNull() {
			results = append(results, "NULL")
		} else {
			results = append(results, f.Result.Text(&ctx.Env, v))
		}
		return nil
	}
	var v types.Value
	switch {
	case f.Generator != nil:
		err = f.Generator(ctx, args, emit)
		return results, err
	case f.Aggregate != nil:
		state := f.Aggregate()
		for i := range args {
			if err = state.Add(ctx, args[i:i+1]); err != nil {
				return nil, err
			}
		}
		v, err = state.Result(ctx)
	default:
		v, err = f.Scalar(ctx, args)
	}
	if err == nil {
		err = emit(v)
	}
	return results, err
}

func TestDatetimeFunctions(t *testing.T) {
	script, err := os.ReadFile("testdata/datetime.txt")
	if err != nil {
		t.Fatal(err)
	}
	var ctx *functions.Context
	for line := range strings.SplitSeq(string(script), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		if zone, ok := strings.CutPrefix(line, "zone "); ok {
			ctx = zonedContext(t, zone)
			continue
		}
		call, want, _ := strings.Cut(line, " => ")
		if got := timeCall(ctx, call); got != want {
			t.Errorf("in %s, %s = %s, want %s", ctx.Zone, call, got, want)
		}
	}
}

type stoppedWallClock struct {
	functions.Session
	at time.Time
}

func (c stoppedWallClock) WallClock() time.Time { return c.at }

func TestClockFunctions(t *testing.T) {
	begin := time.Date(2024, 3, 1, 2, 30, 0, 123456789, time.UTC)
	for _, c := range []struct {
		call, want string
		ticks      bool
	}{
		{"now", "2024-02-29 21:30:00.123456-05", true},
		{"transaction_timestamp", "2024-02-29 21:30:00.123456-05", true},
		{"statement_timestamp", "2024-02-29 21:31:00.123456-05", true},
		{"clock_timestamp", "2024-02-29 21:32:00.123456-05", false},
		{"localtimestamp", "2024-02-29 21:30:00.123456", true},
		{"current_date", "2024-02-29", true},
		{"age | timestamp 2000-01-31", "24 years 29 days", true},
		{"age | timestamptz 2024-02-28 12:00", "12:00:00", true},
		{"date | timestamptz 2024-02-28 12:00", "2024-02-28", false},
	} {
		ctx := zonedContext(t, "America/New_York")
		ctx.TransactionTime, ctx.StatementTime = begin, begin.Add(time.Minute)
		ctx.Session = stoppedWallClock{at: begin.Add(2 * time.Minute)}
		if got := timeCall(ctx, c.call); got != c.want || ctx.ClockRead != c.ticks {
			t.Errorf("%s = %s with ClockRead %v, want %s with %v", c.call, got, ctx.ClockRead, c.want, c.ticks)
		}
	}
}

func TestDatetimeCastLevels(t *testing.T) {
	for _, want := range []functions.Cast{
		{From: types.Date, To: types.Timestamp, Coercion: functions.Implicit, Volatility: functions.Immutable},
		{From: types.Date, To: types.TimestampTZ, Coercion: functions.Implicit, Volatility: functions.Stable},
		{From: types.Timestamp, To: types.TimestampTZ, Coercion: functions.Implicit, Volatility: functions.Stable},
		{From: types.Timestamp, To: types.Date, Coercion: functions.Assignment, Volatility: functions.Immutable},
		{From: types.TimestampTZ, To: types.Date, Coercion: functions.Assignment, Volatility: functions.Stable},
		{From: types.TimestampTZ, To: types.Timestamp, Coercion: functions.Assignment, Volatility: functions.Stable},
	} {
		got := functions.Builtin().FindCast(want.From, want.To, functions.Explicit)
		if got.Coercion != want.Coercion || got.Volatility != want.Volatility {
			t.Errorf("cast is %+v, want %+v", *got, want)
		}
	}
}

func TestEndlessTimestampSeriesCanBeCancelled(t *testing.T) {
	ctx := zonedContext(t, "UTC")
	cancelled, cancel := context.WithCancelCause(t.Context())
	cancel(sqlerr.New(sqlerr.QueryCanceled, "stop"))
	ctx.Cancel = cancelled
	if got := timeCall(ctx, "generate_series | timestamp infinity | timestamp infinity | interval 1 day"); got != "57014 stop" {
		t.Errorf("got %s", got)
	}
}
