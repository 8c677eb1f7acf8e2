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
	{"day of month", "1 to 31, or L for the last", cron.Dom},
	{"month", "1 to 12, or jan to dec", cron.Month},
	{"day of week", "0 to 7, or sun to sat", cron.Dow},
}

// listItem captures an item's first value, last value and step. The library
// alone would let "*-5" and empty items through.
var listItem = regexp.MustCompile(`^(?:[*?]|(\d+|[a-z]+)(?:-(\d+|[a-z]+))?)(?:/(\d+))?$`)

// Parse reads five fields or a descriptor such as @daily. An empty zone is UTC.
// A day must match both day fields if one begins with a star, and otherwise either.
func Parse(spec, zone string) (*Spec, error) {
	if len(spec) > MaxBytes {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "cron expression is longer than %d bytes", MaxBytes)
	}
	words, err := splitFields(spec)
	if err != nil {
		return nil, err
	}
	s, err := compile(spec, words)
	if err != nil {
		return nil, err
	}
	if s.nextReading(time.Unix(0, 0).UTC()).IsZero() {
		return nil, invalid(spec, "it can never fire").WithDetail("None of its months has any of its days.")
	}
	s.zone = time.UTC
	if zone != "" {
		s.zone, _, err = types.LoadZone(zone)
		if err != nil {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, zone).
				WithHint("Use a name such as 'America/New_York'.")
		}
	}
	return s, nil
}

var descriptors = map[string]string{
	"@hourly":   "0 * * * *",
	"@daily":    "0 0 * * *",
	"@midnight": "0 0 * * *",
	"@weekly":   "0 0 * * 0",
	"@monthly":  "0 0 1 * *",
	"@yearly":   "0 0 1 1 *",
	"@annually": "0 0 1 1 *",
}

// splitFields returns the five fields, in lower case.
func splitFields(spec string) ([]string, error) {
	words := strings.Fields(strings.ToLower(spec))
	switch text := strings.Join(words, " "); {
	case strings.HasPrefix(text, "tz="), strings.HasPrefix(text, "cron_tz="):
		return nil, invalid(spec, "it cannot name a time zone").WithHint("Write CRON '...' TIME ZONE 'zone'.")
	case strings.HasPrefix(text, "@every"):
		return nil, invalid(spec, "@every is not supported").WithHint("Use EVERY, as in EVERY 90 SECONDS, in place of CRON.")
	case descriptors[text] != "":
		return strings.Fields(descriptors[text]), nil
	case strings.HasPrefix(text, "@"):
		return nil, invalid(spec, "unknown descriptor").WithHint(formatHint)
	case len(words) != len(fields):
		return nil, invalid(spec, "expected %d fields, found %d", len(fields), len(words)).WithHint(formatHint)
	}
	return words, nil
}

func compile(spec string, words []string) (*Spec, error) {
	minute := words[0]
	hour := words[1]
	dayOfMonth := words[2]
	dayOfWeek := words[4]
	s := &Spec{followsClock: isStar(minute) || isStar(hour)}
	s.days.either = !isStar(dayOfMonth) && !isStar(dayOfWeek)
	for i, f := range fields {
		for item := range strings.SplitSeq(words[i], ",") {
			if !s.add(f.option, item) {
				return nil, invalid(spec, `"%s" is not a valid %s`, item, f.name).
					WithHint("Values are %s. A range goes from low to high, and a step is at least 1.", f.values)
			}
		}
	}
	return s, nil
}

// add takes one item of a field's list, and reports whether it is valid.
func (s *Spec) add(field cron.ParseOption, item string) bool {
	if field == cron.Dom && isLastDay(item) {
		s.days.lastOfMonth = true
		return true
	}
	values := parseItem(field, item)
	if values == nil {
		return false
	}
	switch field {
	case cron.Minute:
		s.minutes |= values.Minute
	case cron.Hour:
		s.hours |= values.Hour
	case cron.Dom:
		s.days.ofMonth |= values.Dom
	case cron.Month:
		s.months |= values.Month
	case cron.Dow:
		s.days.ofWeek |= values.Dow
	}
	return true
}

// parseItem returns a schedule with the values of one field, or nil.
func parseItem(field cron.ParseOption, item string) *cron.SpecSchedule {
	parts := listItem.FindStringSubmatch(item)
	if parts == nil {
		return nil
	}
	if field == cron.Dow && parts[1] != "" {
		var ok bool
		item, ok = listWeekdays(parts[1], parts[2], parts[3])
		if !ok {
			return nil
		}
	}
	parsed, err := cron.NewParser(field).Parse(item)
	if err != nil {
		return nil
	}
	return parsed.(*cron.SpecSchedule)
}

// listWeekdays spells out first[-last][/step], because the library knows Sunday
// only as 0, where it cannot end a range.
func listWeekdays(first, last, step string) (list string, ok bool) {
	const saturday, lateSunday = 6, 7
	from := weekday(first)
	to := weekday(last)
	stride := 1
	if step != "" {
		var err error
		stride, err = strconv.Atoi(step)
		if err != nil {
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
