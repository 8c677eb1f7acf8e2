package scheduler

import (
	"fmt"
	"strings"
	"time"

	"github.com/eddydb/eddy/scheduler/cronspec"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// MaxDelay bounds the time in EVERY and ONCE AFTER.
const MaxDelay = 100 * 365 * 24 * time.Hour

var units = map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}

// Schedule says when a task runs. It is stored, so its tags are part of the data format.
type Schedule struct {
	// Text is the schedule as SQL.
	Text string `json:"text"`

	Every time.Duration `json:"every,omitempty"`
	Delay time.Duration `json:"delay,omitempty"`
	Cron  string        `json:"cron,omitempty"`
	Zone  string        `json:"zone,omitempty"`

	// tables is kept in the task's watch.
	tables []schema.TableRef
}

// Every returns a schedule with a fixed period.
func Every(count int64, unit string) (Schedule, error) {
	period, text, err := span(count, 1, unit)
	return Schedule{Text: "EVERY " + text, Every: period}, err
}

// OnceAfter returns a schedule that fires once.
func OnceAfter(count int64, unit string) (Schedule, error) {
	delay, text, err := span(count, 0, unit)
	return Schedule{Text: "ONCE AFTER " + text, Delay: delay}, err
}

func span(count, least int64, unit string) (time.Duration, string, error) {
	most := int64(MaxDelay / units[unit])
	if count < least || count > most {
		return 0, "", sqlerr.New(sqlerr.InvalidParameterValue, "the number of %ss must be between %d and %d", unit, least, most)
	}
	text := fmt.Sprintf("%d %s", count, strings.ToUpper(unit))
	if count != 1 {
		text += "S"
	}
	return time.Duration(count) * units[unit], text, nil
}

// Cron returns a schedule that follows a cron specification in a zone, or in UTC if that is empty.
func Cron(spec, zone string) (Schedule, error) {
	s := Schedule{Text: "CRON " + parser.QuoteLiteral(spec), Cron: spec, Zone: zone}
	if zone != "" {
		s.Text += " TIME ZONE " + parser.QuoteLiteral(zone)
	}
	_, err := cronspec.Parse(spec, zone)
	return s, err
}

// OnChange returns a schedule that fires when the rows of any of tables change.
func OnChange(tables []schema.TableRef) Schedule {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = parser.QuoteIdentifier(table.Name.Name)
	}
	return Schedule{Text: "ON CHANGE OF " + strings.Join(names, ", "), tables: tables}
}

func (s Schedule) repeats() bool { return s.Every != 0 || s.Cron != "" }

// first returns the time of the first run of a task made at now, or zero.
func (s Schedule) first(now time.Time) (time.Time, error) {
	if s.repeats() || s.tables != nil {
		return s.next(now, now)
	}
	return now.Add(s.Delay), nil
}

// next returns the first time after now, or zero. A period counts from the time planned.
func (s Schedule) next(planned, now time.Time) (time.Time, error) {
	switch {
	case s.Every != 0:
		return planned.Add(now.Sub(planned).Truncate(s.Every) + s.Every), nil
	case s.Cron != "":
		spec, err := cronspec.Parse(s.Cron, s.Zone)
		if err != nil {
			return time.Time{}, err
		}
		return spec.Next(now), nil
	}
	return time.Time{}, nil
}
