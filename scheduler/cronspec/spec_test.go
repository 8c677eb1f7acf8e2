package cronspec

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func mustParse(t *testing.T, spec, zone string) *Spec {
	t.Helper()
	s, err := Parse(spec, zone)
	if err != nil {
		t.Fatalf("Parse(%q, %q): %v", spec, zone, err)
	}
	return s
}

func TestNext(t *testing.T) {
	const layout = "2006-01-02T15:04Z07"
	// Each list is a start and the firings that follow it.
	for _, c := range []struct{ spec, zone, times string }{
		{"*/20 * * * *", "", "2026-01-01T23:20Z 2026-01-01T23:40Z 2026-01-02T00:00Z"},
		{" @DAILY\n", "", "2026-01-01T01:00+09 2026-01-01T00:00Z 2026-01-02T00:00Z"},
		{"@weekly", "Asia/Tokyo", "2026-01-01T00:00Z 2026-01-04T00:00+09"},
		{"0\t9  1 JAN,jul ?", "europe/paris", "2026-01-01T09:00+01 2026-07-01T09:00+02"},
		{"0 0 31 * *", "", "2026-01-31T00:00Z 2026-03-31T00:00Z 2026-05-31T00:00Z"},
		{"0 0 3 * fri", "", "2026-01-01T00:00Z 2026-01-02T00:00Z 2026-01-03T00:00Z 2026-01-09T00:00Z"},
		{"0 0 */2 * 1", "", "2026-01-01T00:00Z 2026-01-05T00:00Z 2026-01-19T00:00Z 2026-02-09T00:00Z"},
		{"0 0 1-31/2 * 1", "", "2026-01-10T00:00Z 2026-01-11T00:00Z 2026-01-12T00:00Z"},
		{"0 0 13 * */5", "", "2026-01-01T00:00Z 2026-02-13T00:00Z 2026-03-13T00:00Z 2026-09-13T00:00Z"},
		{"0 0 1,* * 1", "", "2026-01-01T00:00Z 2026-01-02T00:00Z"},
		{"0 0 29 2 */7", "", "2088-02-29T00:00Z 2128-02-29T00:00Z"},
		{"0 22 L * *", "", "2028-01-01T00:00Z 2028-01-31T22:00Z 2028-02-29T22:00Z 2028-03-31T22:00Z 2028-04-30T22:00Z"},
		{"0 22 15,$ 2 *", "Asia/Tokyo", "2026-01-01T00:00Z 2026-02-15T22:00+09 2026-02-28T22:00+09 2027-02-15T22:00+09"},
		{"0 0 l * fri", "", "2026-01-29T00:00Z 2026-01-30T00:00Z 2026-01-31T00:00Z 2026-02-06T00:00Z"},
		{
			"*/30 * * * *", "America/New_York",
			"2026-11-01T01:00-04 2026-11-01T01:30-04 2026-11-01T01:00-05 2026-11-01T01:30-05 2026-11-01T02:00-05",
		},
		{"*/30 1 * * *", "America/New_York", "2026-11-01T01:30-04 2026-11-01T01:00-05 2026-11-01T01:30-05 2026-11-02T01:00-05"},
		{"@hourly", "Europe/Berlin", "2026-10-25T01:00+02 2026-10-25T02:00+02 2026-10-25T02:00+01 2026-10-25T03:00+01"},
		{"0 0 30 2 mon", "", "2026-01-01T00:00Z 2026-02-02T00:00Z"},
		{"0 0 29 2 *", "", "2092-03-01T00:00Z 2096-02-29T00:00Z 2104-02-29T00:00Z 2108-02-29T00:00Z"},
		{"30 2 * * *", "America/New_York", "2026-03-07T02:30-05 2026-03-08T03:00-04 2026-03-09T02:30-04"},
		{"*/30 2,3 * * *", "America/New_York", "2026-03-08T01:00-05 2026-03-08T03:00-04 2026-03-08T03:30-04"},
		{"30 1 * * *", "America/New_York", "2026-10-31T01:30-04 2026-11-01T01:30-04 2026-11-02T01:30-05"},
		{"30 1 * * *", "America/New_York", "2026-11-01T01:10-05 2026-11-02T01:30-05"},
		{"0 12 * * *", "Pacific/Apia", "2011-12-29T12:00-10 2011-12-31T00:00+14 2011-12-31T12:00+14"},
		{"0 12 * * *", "America/New_York", "2040-12-30T12:00-05 2040-12-31T12:00-05 2041-01-01T12:00-05"},
	} {
		s := mustParse(t, c.spec, c.zone)
		var previous time.Time
		for i, text := range strings.Fields(c.times) {
			want, err := time.Parse(layout, text)
			if err != nil {
				t.Fatal(err)
			}
			if i > 0 {
				for _, after := range []time.Time{previous, want.Add(-time.Nanosecond)} {
					if got := s.Next(after); !got.Equal(want) {
						t.Errorf("%q in %q after %v: got %v, want %v", c.spec, c.zone, after, got, want.UTC())
					}
				}
			}
			previous = want
		}
	}
}

// The twin watches the clock minute by minute, and fires whenever its highest
// reading so far passes a match.
func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	zones := []string{
		"America/New_York", "Europe/Berlin", "Europe/Dublin", "Australia/Lord_Howe",
		"America/Havana", "America/Santiago", "Antarctica/Troll",
	}
	for _, zone := range zones {
		for _, hour := range []int{23, 0, 1, 2, 3} {
			s := mustParse(t, fmt.Sprintf("0-59/15 %d * * *", hour), zone)
			transition := time.Date(2026, 1, 1, 0, 0, 0, 0, s.zone)
			for range 2 {
				_, transition = transition.ZoneBounds()
				now := transition.Add(-4 * time.Hour)
				highest, next := readingAt(now), s.Next(now)
				for range 30 * 60 {
					now = now.Add(time.Minute)
					fires := false
					for highest.Before(readingAt(now)) {
						highest = highest.Add(time.Minute)
						fires = fires || highest.Hour() == hour && highest.Minute()%15 == 0
					}
					if fires != next.Equal(now) || next.Before(now) {
						t.Fatalf("hour %d in %s at %v: fires is %v, but Next gave %v", hour, zone, now, fires, next)
					}
					next = s.Next(now)
				}
			}
		}
	}
}

func TestWeekdays(t *testing.T) {
	for field, want := range map[string]string{
		"0": "0", "7": "0", "07": "0", "SUN": "0", "7-7": "0", "0-0": "0", "7-0": "0", "1,7": "01",
		"5-7": "056", "fri-sun": "056", "6-0": "06", "7-2": "012", "0-7": "0123456", "mon-fri": "12345",
		"1-7/2": "0135", "2-7/2": "246", "*/3": "036", "7/3": "036", "1/2": "135", "2,6-7": "026",
	} {
		s, got := mustParse(t, "0 12 * * "+field, ""), ""
		sunday := time.Date(2026, 1, 4, 0, 0, 0, 0, time.UTC)
		for at := s.Next(sunday); at.Before(sunday.AddDate(0, 0, 7)); at = s.Next(at) {
			got += fmt.Sprint(int(at.Weekday()))
		}
		if got != want {
			t.Errorf("%q fires on days %s, want %s", field, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ spec, zone, says string }{
		{"", "", "found 0"},
		{"0 0 0 * * *", "", "found 6"},
		{"@every 1h", "", "Use EVERY"},
		{"@reboot", "", "unknown descriptor"},
		{"TZ=UTC", "", "TIME ZONE"},
		{" CRON_TZ=Asia/Tokyo 0 0 * * *", "", "TIME ZONE"},
		{"0 0 30 2 *", "", "never fire"},
		{"0 0 31 apr,jun *", "", "never fire"},
		{"60 * * * *", "", `"60" is not a valid minute`},
		{", * * * *", "", `"" is not a valid minute`},
		{"*-5 * * * *", "", "valid minute"},
		{"*/0 * * * *", "", "valid minute"},
		{"0 22-2 * * *", "", "valid hour"},
		{"0 0 L-2 * *", "", "valid day of month"},
		{"0 0 * 13 *", "", "valid month"},
		{"0 0 * * 8", "", "0 to 7"},
		{"0 0 * * 5-8", "", "valid day of week"},
		{"0 0 * * 5-2", "", "valid day of week"},
		{"0 0 * * 1-7/0", "", "valid day of week"},
		{"0 0 * * mon-xyz", "", "valid day of week"},
		{strings.Repeat("1,", MaxBytes) + "1 * * * *", "", "longer than"},
		{"@daily", "Mars/Olympus", `time zone "Mars/Olympus"`},
	} {
		_, err := Parse(c.spec, c.zone)
		if !sqlerr.Is(err, sqlerr.InvalidParameterValue) || !strings.Contains(err.Error()+sqlerr.From(err).Hint, c.says) {
			t.Errorf("Parse(%.40q, %q) = %v, want 22023 with %q", c.spec, c.zone, err, c.says)
		}
	}
}
