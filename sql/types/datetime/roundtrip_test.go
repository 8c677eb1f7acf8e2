package datetime_test

import (
	"bytes"
	"encoding/hex"
	"flag"
	"math"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/sql/types/datetime"
)

// TestMain fixes the seed, which -rapid.seed can still override.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var (
	instants = rapid.OneOf(
		rapid.Int64Range(-2451545*datetime.Day, 106751983*datetime.Day-1),
		rapid.Map(rapid.Int64Range(-1e6, 1e6), func(n int64) int64 { return n * 15 * datetime.Minute }))
	zoneNames = rapid.SampledFrom([]string{"UTC", "America/New_York", "Australia/Lord_Howe", "Europe/Dublin", "Pacific/Apia", "-9.5"})
)

func checkRoundTrip(t rapid.TB, env *types.Env, typ *types.Type, v types.Value) {
	t.Helper()
	same := func(form string, got types.Value, err error) {
		if err != nil || !bytes.Equal(types.AppendStored(nil, got), types.AppendStored(nil, v)) {
			t.Fatalf("%s %s came back from %s as %s", typ, typ.Text(env, v), form, outcome(env, typ, got, err))
		}
	}
	got, err := typ.Parse(env, typ.Text(env, v))
	same("text", got, err)
	got, err = typ.Parse(env, strings.Trim(string(typ.AppendJSON(env, nil, v)), `"`))
	same("JSON", got, err)
	got, err = typ.DecodeBinary(typ.AppendBinary(nil, v))
	same("binary", got, err)
}

func TestValuesSurviveEveryForm(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		env := envIn(t, zoneNames.Draw(r, "zone"))
		instant := types.NewInt(instants.Draw(r, "instant"))
		checkRoundTrip(r, env, types.Timestamp, instant)
		checkRoundTrip(r, env, types.TimestampTZ, instant)
		checkRoundTrip(r, env, types.Date, types.NewInt(rapid.Int64Range(-2451545, 2145031948).Draw(r, "date")))
		checkRoundTrip(r, env, types.Interval, types.NewInterval(types.Duration{
			Months: rapid.Int32().Draw(r, "months"), Days: rapid.Int32().Draw(r, "days"), Micros: rapid.Int64().Draw(r, "micros"),
		}))
		if got := types.NewTime(instant.Time()); got.Int() != instant.Int() {
			r.Fatalf("%d came back from time.Time as %d", instant.Int(), got.Int())
		}
	})
}

func TestInstantOfAReadingShowsThatReading(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		zone := envIn(t, zoneNames.Draw(r, "zone")).Zone
		first := datetime.Timestamp(instants.Draw(r, "instant"))
		reading, err := first.Local(zone)
		if err != nil {
			r.Skip("at the edge of the range")
		}
		last, err := reading.Instant(zone)
		if again, _ := last.Local(zone); err != nil || again != reading || last < first {
			r.Fatalf("%d reads %d, which is %d (%v)", first, reading, last, err)
		}
	})
}

func TestJustifyKeepsTheLength(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		part := rapid.Int32Range(math.MinInt32/2, math.MaxInt32/2)
		before := datetime.Interval{Months: part.Draw(r, "months"), Days: part.Draw(r, "days"), Micros: rapid.Int64().Draw(r, "micros")}
		for _, justify := range []func() (datetime.Interval, error){before.Justify, before.JustifyDays, before.JustifyHours} {
			after, err := justify()
			order := types.Interval.Order.Compare(types.NewInterval(types.Duration(before)), types.NewInterval(types.Duration(after)))
			if err != nil || order != 0 {
				r.Fatalf("%+v became %+v (%v)", before, after, err)
			}
		}
	})
}

func TestBinaryInput(t *testing.T) {
	env := envIn(t, "UTC")
	for _, c := range []struct {
		typ       *types.Type
		hex, want string
	}{
		{types.Date, "ffffffff", "1999-12-31"},
		{types.Date, "7fffffff", "infinity"},
		{types.Date, "7ffffffe", "22008"},
		{types.Date, "0000000000", "22P03"},
		{types.TimestampTZ, "00000000000f4240", "2000-01-01 00:00:01+00"},
		{types.Timestamp, "8000000000000000", "-infinity"},
		{types.Timestamp, "8000000000000001", "22008"},
		{types.Interval, "00000000000f42400000000200000003", "3 mons 2 days 00:00:01"},
	} {
		data, _ := hex.DecodeString(c.hex)
		v, err := c.typ.DecodeBinary(data)
		if got := outcome(env, c.typ, v, err); got != c.want {
			t.Errorf("%s %s = %s, want %s", c.typ, c.hex, got, c.want)
		}
	}
}

// FuzzInput wants every text to be refused with a proper error, or to give a
// value that survives every form.
func FuzzInput(f *testing.F) {
	for _, seed := range []string{
		"2024-01-02T03:04:05.678+09:00", "Jan 8, 99 BC 4:05 pm PST", "J2451187.5", "1999.008 040506-08", "tomorrow utc+3",
		"@ 1.5 years -2 days +3:04:05 ago", "1-2 3 4:05", "P1Y2M3DT4H5M6.5S", "P0001-02-03T040506", "<+05:30>-05:30", "5.5",
	} {
		f.Add(seed)
	}
	env := envIn(f, "America/New_York")
	f.Fuzz(func(t *testing.T, text string) {
		for _, typ := range []*types.Type{types.Date, types.Timestamp, types.TimestampTZ, types.Interval} {
			if v, err := typ.Parse(env, text); err == nil {
				checkRoundTrip(t, env, typ, v)
			} else if sqlerr.Is(err, sqlerr.InternalError) {
				t.Fatalf("%s: %v", typ, err)
			}
		}
		if zone, canonical, err := types.LoadZone(text); err == nil {
			first := types.TimestampTZ.Text(new(types.NewEnv(zone)), types.NewInt(0))
			again := types.TimestampTZ.Text(envIn(t, canonical), types.NewInt(0))
			if first != again {
				t.Fatalf("%q shows %s, but %q shows %s", text, first, canonical, again)
			}
		}
	})
}
