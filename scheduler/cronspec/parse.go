package cronspec

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

const (
	// MaxBytes bounds an expression's length. One that lists every value of
	// every field takes under 400.
	MaxBytes = 1024

	formatHint = "Write minute, hour, day of month, month and day of week, as in '30 2 * * mon-fri', " +
		"or one of @hourly, @daily, @weekly, @monthly and @yearly."
)

type field struct {
	name, values string
	option       cron.ParseOption
}

var fields = []field{
	{"minute", "0 to 59", cron.Minute},
	{"hour", "0 to 23", cron.Hour},
	{"day of month", "1 to 31", cron.Dom},
	{"month", "1 to 12, or jan to dec", cron.Month},
	{"day of week", "0 to 7, or sun to sat", cron.Dow},
}

// listItem captures an item's first value, last value and step. The library
// alone would let "*-5" and empty items through.
var listItem = regexp.MustCompile(`^(?:[*?]|(\d+|[a-z]+)(?:-(\d+|[a-z]+))?)(?:/(\d+))?$`)

// Parse reads five fields or a descriptor such as @daily. An empty zone is UTC.
// If both day fields are restricted, a day that matches either one fires.
func Parse(spec, zone string) (*Spec, error) {
	if len(spec) > MaxBytes {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cron expression is longer than %d bytes", MaxBytes)
	}
	readings, err := parseReadings(spec)
	if err != nil {
		return nil, err
	}
	if readings.Next(time.Unix(0, 0).UTC()).IsZero() { // the search covers 1972, a leap year
		return nil, invalid(spec, "it can never fire").WithDetail("None of its months has any of its days.")
	}
	location := time.UTC
	if zone != "" {
		if location, _, err = types.LoadZone(zone); err != nil {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, zone).
				WithHint("Use a name such as 'America/New_York'.")
		}
	}
	return &Spec{readings: readings, zone: location}, nil
}

func parseReadings(spec string) (cron.Schedule, error) {
	words := strings.Fields(strings.ToLower(spec))
	switch text := strings.Join(words, " "); {
	case strings.HasPrefix(text, "tz="), strings.HasPrefix(text, "cron_tz="):
		return nil, invalid(spec, "it cannot name a time zone").WithHint("Write CRON '...' TIME ZONE 'zone'.")
	case strings.HasPrefix(text, "@every"):
		return nil, invalid(spec, "@every is not supported").WithHint("Use EVERY, as in EVERY 90 SECONDS, in place of CRON.")
	case strings.HasPrefix(text, "@"):
		readings, err := cron.ParseStandard(text)
		if err != nil {
			return nil, invalid(spec, "unknown descriptor").WithHint(formatHint)
		}
		return readings, nil
	case len(words) != len(fields):
		return nil, invalid(spec, "expected %d fields, found %d", len(fields), len(words)).WithHint(formatHint)
	}
	for i, f := range fields {
		items := strings.Split(words[i], ",")
		for j, item := range items {
			var ok bool
			if items[j], ok = f.normalize(item); !ok {
				return nil, invalid(spec, `"%s" is not a valid %s`, item, f.name).
					WithHint("Values are %s. A range goes from low to high, and a step is at least 1.", f.values)
			}
		}
		words[i] = strings.Join(items, ",")
	}
	return cron.ParseStandard(strings.Join(words, " "))
}

// normalize checks one item of a list, and words it as the library needs.
func (f field) normalize(item string) (normalized string, ok bool) {
	parts := listItem.FindStringSubmatch(item)
	if parts == nil {
		return "", false
	}
	if f.option == cron.Dow && parts[1] != "" {
		if item, ok = listWeekdays(parts[1], parts[2], parts[3]); !ok {
			return "", false
		}
	}
	_, err := cron.NewParser(f.option).Parse(item)
	return item, err == nil
}

// listWeekdays spells out first[-last][/step], because the library knows Sunday
// only as 0, where it cannot end a range.
func listWeekdays(first, last, step string) (list string, ok bool) {
	const saturday, lateSunday = 6, 7
	from, to, stride := weekday(first), weekday(last), 1
	if step != "" {
		var err error
		if stride, err = strconv.Atoi(step); err != nil {
			return "", false
		}
	}
	if from == lateSunday && to != lateSunday {
		from = 0
	}
	switch {
	case last == "" && step == "":
		to = from
	case last == "":
		to = saturday
	case to == 0 && from > 0:
		to = lateSunday
	}
	if from < 0 || from > to || to > lateSunday || stride == 0 {
		return "", false
	}
	var days []string
	for day := from; day <= to; day++ {
		if (day-from)%stride == 0 {
			days = append(days, strconv.Itoa(day%lateSunday))
		}
	}
	return strings.Join(days, ","), true
}

// weekday returns the number that word gives, or -1.
func weekday(word string) int {
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	return slices.Index([]string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}, word)
}

func invalid(spec, format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `invalid cron expression "%s": %s`, spec, fmt.Sprintf(format, args...))
}
