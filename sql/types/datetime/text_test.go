package datetime_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// The tests go through package types, which is how everything else reaches this one.

func envIn(t testing.TB, zoneName string) *types.Env {
	t.Helper()
	zone, _, err := types.LoadZone(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	return new(types.NewEnv(zone))
}

// outcome is a value's text, or an error's code.
func outcome(env *types.Env, typ *types.Type, v types.Value, err error) string {
	if err != nil {
		return string(sqlerr.From(err).Code)
	}
	return typ.Text(env, v)
}

func checkInput(t *testing.T, env *types.Env, typ *types.Type, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		v, err := typ.Parse(env, c[0])
		if got := outcome(env, typ, v, err); got != c[1] {
			t.Errorf("%s %q = %s (%v), want %s", typ, c[0], got, err, c[1])
		}
	}
}

func TestDateInput(t *testing.T) {
	checkInput(t, envIn(t, "UTC"), types.Date, [][2]string{
		{"1999-01-08", "1999-01-08"},
		{" 1999-1-8 ", "1999-01-08"},
		{"January 8, 1999", "1999-01-08"},
		{"8 jan 1999", "1999-01-08"},
		{"1999-Jan-08", "1999-01-08"},
		{"08-Jan-99", "1999-01-08"},
		{"1/8/1999", "1999-01-08"},
		{"01/02/03", "2003-01-02"},
		{"12/31/69", "2069-12-31"},
		{"1/1/70", "1970-01-01"},
		{"19990108", "1999-01-08"},
		{"990108", "1999-01-08"},
		{"1999.008", "1999-01-08"},
		{"J2451187", "1999-01-08"},
		{"January 8, 99 BC", "0099-01-08 BC"},
		{"2024-02-29T23:00:00-08:00", "2024-02-29"},
		{"4714-11-24 BC", "4714-11-24 BC"},
		{"5874897-12-31", "5874897-12-31"},
		{"epoch", "1970-01-01"},
		{"-Infinity", "-infinity"},
		{"4714-11-23 BC", "22008"},
		{"5874898-01-01", "22008"},
		{"2023-02-29", "22008"},
		{"18/1/1999", "22008"},
		{"0000-01-01", "22008"},
		{"99-Jan-08", "22008"},
		{"2024-01", "22007"},
		{"", "22007"},
		{"soon", "22007"},
	})
}

func TestTimestampInput(t *testing.T) {
	checkInput(t, envIn(t, "UTC"), types.Timestamp, [][2]string{
		{"2024-01-02T03:04:05.678+09:00", "2024-01-02 03:04:05.678"},
		{"2024-01-02 3:04 PM", "2024-01-02 15:04:00"},
		{"2024-01-02 12:00 am", "2024-01-02 00:00:00"},
		{"20240102T030405", "2024-01-02 03:04:05"},
		{"2024-01-02 24:00", "2024-01-03 00:00:00"},
		{"2024-12-31 23:59:60", "2025-01-01 00:00:00"},
		{"2024-01-02 03:04:05.9999996", "2024-01-02 03:04:06"},
		{"0001-01-01 12:00 BC", "0001-01-01 12:00:00 BC"},
		{"294276-12-31 23:59:59.999999", "294276-12-31 23:59:59.999999"},
		{"infinity", "infinity"},
		{"294277-01-01", "22008"},
		{"2024-01-02 24:00:01", "22008"},
		{"2024-01-02 13:00 pm", "22008"},
		{"2024-01-02 03:04 05:06", "22007"},
		{"epoch 03:04", "22007"}, // PostgreSQL 15 drops the time
	})
}

func TestTimestampTZInput(t *testing.T) {
	checkInput(t, envIn(t, "America/New_York"), types.TimestampTZ, [][2]string{
		{"2024-07-01 12:00", "2024-07-01 12:00:00-04"},
		{"2024-07-01T12:00:00Z", "2024-07-01 08:00:00-04"},
		{"2024-07-01 12:00+0530", "2024-07-01 02:30:00-04"},
		{"2024-07-01 12:00 -8", "2024-07-01 16:00:00-04"},
		{"2024-07-01 12:00 PST", "2024-07-01 16:00:00-04"},
		{"2024-07-01 12:00 MET DST", "2024-07-01 06:00:00-04"},
		{"2024-07-01 12:00 europe/paris", "2024-07-01 06:00:00-04"},
		{"2024-07-01 12:00 Japan", "2024-06-30 23:00:00-04"},
		{"2024-07-01 12:00 UTC+3", "2024-07-01 11:00:00-04"},
		{"2005-07-01 12:00 MSK", "2005-07-01 05:00:00-04"},
		{"2012-07-01 12:00 MSK", "2012-07-01 04:00:00-04"},
		{"20240701 120000-08", "2024-07-01 16:00:00-04"},
		{"2024-07-01 allballs", "2024-06-30 20:00:00-04"},
		{"Wed Dec 17 07:37:16 1997 PST", "1997-12-17 10:37:16-05"},
		{"Mon, 01 Jul 2024 12:00:00 GMT", "2024-07-01 08:00:00-04"},
		{"2024-03-10 02:30", "2024-03-10 03:30:00-04"},
		{"2024-11-03 01:30", "2024-11-03 01:30:00-05"},
		{"1800-01-01", "1800-01-01 00:00:00-04:56:02"},
		{"0044-03-15 12:00 BC", "0044-03-15 12:00:00-04:56:02 BC"},
		{"200000-07-01", "200000-07-01 00:00:00-04"},
		{"epoch", "1969-12-31 19:00:00-05"},
		{"2024-07-01 12:00:00 +0000 UTC", "22007"},
		{"2024-07-01 12:00+16", "22009"},
		{"2024-07-01 12:00 Mars/Olympus", "22023"},
		{"294276-12-31 23:00", "22008"},
	})
}

func TestIntervalInput(t *testing.T) {
	checkInput(t, envIn(t, "UTC"), types.Interval, [][2]string{
		{"1 year 2 months 3 days 4 hours 5 minutes 6.7 seconds", "1 year 2 mons 3 days 04:05:06.7"},
		{"@ 1 day 2 hours ago", "-1 days -02:00:00"},
		{"1h30m", "01:30:00"},
		{"90", "00:01:30"},
		{"0", "00:00:00"},
		{"1-2", "1 year 2 mons"},
		{"-1-2 +3 -4:05:06", "-1 years -2 mons +3 days -04:05:06"},
		{"3 4:05:06", "3 days 04:05:06"},
		{"1:02.5", "00:01:02.5"},
		{"100:00", "100:00:00"},
		{"1.5 years", "1 year 6 mons"},
		{"1.75 months", "1 mon 22 days 12:00:00"},
		{"1.5 weeks", "10 days 12:00:00"},
		{"-0.5 days", "-12:00:00"},
		{"2 decades 1 century", "120 years"},
		{"1 millisecond 5 us", "00:00:00.001005"},
		{"-1 mon 1 day", "-1 mons +1 day"},
		{"P1Y2M3DT4H5M6.5S", "1 year 2 mons 3 days 04:05:06.5"},
		{"P2W", "14 days"},
		{"PT-1.5H", "-01:30:00"},
		{"P0001-02-03T04:05:06", "1 year 2 mons 3 days 04:05:06"},
		{"P00010203T040506", "1 year 2 mons 3 days 04:05:06"},
		{"178956970 years 7 mons", "178956970 years 7 mons"},
		{"2562047788:00:54.775807", "2562047788:00:54.775807"},
		{"178956971 years", "22008"},
		{"2147483648 days", "22015"},
		{"1:60", "22015"},
		{"1-12", "22015"},
		{"1 day 2 days", "22007"},
		{"1 2", "22007"},
		{"1 fortnight", "22007"},
		{"P", "22007"},
		{"P1H", "22007"},
		{"", "22007"},
		{"01:00 1.5 days", "1 day 13:00:00"}, // PostgreSQL 15 drops the half day
		{strings.Repeat("0", 1000) + "1 day", "22007"},
	})
}

func TestInputRelativeToNow(t *testing.T) {
	for _, c := range [][2]string{
		{"now", "2024-11-03 01:30:00.5-04"}, // the first pass through a repeated hour
		{"today", "2024-11-03 00:00:00-04"},
		{"Tomorrow 9:00", "2024-11-04 09:00:00-05"},
		{"yesterday", "2024-11-02 00:00:00-04"},
	} {
		env := envIn(t, "America/New_York")
		env.TransactionTime = time.Date(2024, 11, 3, 5, 30, 0, 5e8, time.UTC)
		checkInput(t, env, types.TimestampTZ, [][2]string{{"epoch", "1969-12-31 19:00:00-05"}})
		if env.ClockRead {
			t.Error("a constant read the clock")
		}
		checkInput(t, env, types.TimestampTZ, [][2]string{c})
		if !env.ClockRead {
			t.Errorf("%s did not record that it read the clock", c[0])
		}
	}
}

func TestJSONForm(t *testing.T) {
	env := envIn(t, "America/New_York")
	for _, c := range []struct {
		typ        *types.Type
		text, want string
	}{
		{types.Date, "0044-03-15 BC", `"0044-03-15 BC"`},
		{types.Timestamp, "2024-07-01 12:00:00.5", `"2024-07-01T12:00:00.5"`},
		{types.TimestampTZ, "2024-07-01 12:00", `"2024-07-01T12:00:00-04:00"`},
		{types.TimestampTZ, "infinity", `"infinity"`},
		{types.Interval, "1 day 2 hours", `"1 day 02:00:00"`},
	} {
		v, err := c.typ.Parse(env, c.text)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(c.typ.AppendJSON(env, nil, v)); got != c.want {
			t.Errorf("%s %s = %s, want %s", c.typ, c.text, got, c.want)
		}
	}
}

func TestModifiers(t *testing.T) {
	const month, year, day, hour, minute, second, all = 2, 4, 8, 1024, 2048, 4096, 0x7fff
	env := envIn(t, "UTC")
	for _, c := range []struct {
		typ              *types.Type
		args             []int32
		name, text, want string
	}{
		{types.Timestamp, []int32{0}, "timestamp(0) without time zone", "2024-12-31 23:59:59.5", "2025-01-01 00:00:00"},
		{types.Timestamp, []int32{0}, "timestamp(0) without time zone", "1999-12-31 23:59:59.5", "1999-12-31 23:59:59"},
		{types.TimestampTZ, []int32{2}, "timestamp(2) with time zone", "2024-01-01 00:00:00.125", "2024-01-01 00:00:00.13+00"},
		{types.TimestampTZ, []int32{9}, "timestamp(6) with time zone", "infinity", "infinity"},
		{types.Interval, []int32{day}, "interval day", "30", "30 days"},
		{types.Interval, []int32{year}, "interval year", "23 mons 5 days", "1 year"},
		{types.Interval, []int32{year | month}, "interval year to month", "14", "1 year 2 mons"},
		{types.Interval, []int32{day | hour}, "interval day to hour", "1 2", "1 day 02:00:00"},
		{types.Interval, []int32{hour | minute}, "interval hour to minute", "1:02:03", "01:02:00"},
		{types.Interval, []int32{minute | second, 1}, "interval minute to second(1)", "1:02", "00:01:02"},
		{types.Interval, []int32{all, 1}, "interval(1)", "-1.25", "-00:00:01.3"},
	} {
		mod, err := c.typ.Modifiers.Pack(c.args)
		if err != nil {
			t.Fatal(err)
		}
		var v types.Value
		if c.typ == types.Interval {
			v, err = types.ParseInterval(c.text, mod, datetime.PostgresInterval)
		} else {
			v, err = c.typ.Parse(env, c.text)
		}
		if c.typ != types.Interval && err == nil {
			v, err = c.typ.Modifiers.Apply(v, mod, false)
		}
		name := c.typ.Modifiers.Format(mod)
		got := outcome(env, c.typ, v, err)
		if name != c.name || got != c.want {
			t.Errorf("%s %q = %s, want %s and %s", name, c.text, got, c.name, c.want)
		}
	}
	for typ, args := range map[*types.Type][]int32{types.Timestamp: {-1}, types.TimestampTZ: {1, 2}, types.Interval: {year | day}} {
		if _, err := typ.Modifiers.Pack(args); !sqlerr.Is(err, sqlerr.InvalidParameterValue) {
			t.Errorf("%s%v: %v", typ, args, err)
		}
	}
}

func TestSpan(t *testing.T) {
	for d, want := range map[types.Duration]time.Duration{
		{Months: 1, Days: -1, Micros: -1}: 29*24*time.Hour - time.Microsecond,
		{Micros: -1500}:                   -1500 * time.Microsecond,
		{Months: math.MaxInt32}:           math.MaxInt64,
		{Micros: math.MinInt64}:           math.MinInt64,
	} {
		if got := d.Span(); got != want {
			t.Errorf("%+v spans %v, want %v", d, got, want)
		}
	}
}
