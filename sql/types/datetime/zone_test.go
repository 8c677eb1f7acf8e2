package datetime_test

import (
	"os"
	"strings"
	"testing"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func TestLoadZone(t *testing.T) {
	for _, c := range []struct{ name, canonical, midnightUTC string }{
		{"utc", "UTC", "2000-01-01 00:00:00+00"},
		{"america/port-AU-prince", "America/Port-au-Prince", "1999-12-31 19:00:00-05"},
		{"-8", "<-08>+08", "1999-12-31 16:00:00-08"},
		{"5.5", "<+05:30>-05:30", "2000-01-01 05:30:00+05:30"},
		{"0", "<+00>-00", "2000-01-01 00:00:00+00"},
		{"INTERVAL '05:30:00'", "<+05:30>-05:30", "2000-01-01 05:30:00+05:30"},
		{"utc+3", "UTC+3", "1999-12-31 21:00:00-03"},
		{"+05:30", "+05:30", "1999-12-31 18:30:00-05:30"},
	} {
		for _, name := range []string{c.name, c.canonical} {
			_, canonical, err := types.LoadZone(name)
			if got := types.TimestampTZ.Text(envIn(t, name), types.NewInt(0)); canonical != c.canonical || got != c.midnightUTC {
				t.Errorf("%s is %s, showing %s (%v), want %+v", name, canonical, got, err, c)
			}
		}
	}
	for _, name := range []string{"", "Local", "PST", "Mars/Olympus", "../UTC", "168", "UTC+168", "UTC+1:60"} {
		if _, _, err := types.LoadZone(name); !sqlerr.Is(err, sqlerr.InvalidParameterValue) {
			t.Errorf("%q: %v", name, err)
		}
	}
	if _, _, err := types.LoadZone("CET-1CEST,M3.5.0,M10.5.0/3"); !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
		t.Errorf("POSIX rule: %v", err)
	}
}

func TestEveryListedZoneLoads(t *testing.T) {
	names, err := os.ReadFile("zones.txt")
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(names)) {
		if _, canonical, err := types.LoadZone(strings.ToUpper(name)); canonical != name {
			t.Errorf("%s loads as %q: %v", name, canonical, err)
		}
	}
}
