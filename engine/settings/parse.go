package settings

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

func errInvalid(name, value string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for parameter \"%s\": \"%s\"", name, value)
}

func choice(choices ...string) applier {
	return func(_ *Values, name, value string) (string, error) {
		if lower := strings.ToLower(value); slices.Contains(choices, lower) {
			return lower, nil
		}
		return "", errInvalid(name, value).WithHint("Available values: %s.", strings.Join(choices, ", "))
	}
}

var isolationNames = []string{
	storage.ReadCommitted: "read committed", storage.RepeatableRead: "repeatable read", storage.Serializable: "serializable",
}

// ParseIsolation reads an isolation level. As in PostgreSQL, none is below READ COMMITTED.
func ParseIsolation(name, value string) (storage.Isolation, error) {
	level, err := choice(append([]string{"read uncommitted"}, isolationNames...)...)(nil, name, value)
	return storage.Isolation(max(0, slices.Index(isolationNames, level))), err
}

// FormatIsolation names an isolation level.
func FormatIsolation(level storage.Isolation) string { return isolationNames[level] }

// ParseBool reads the value of a boolean setting.
func ParseBool(name, value string) (bool, error) {
	on, err := types.Bool.Parse(nil, value)
	if err != nil {
		return false, sqlerr.New(sqlerr.InvalidParameterValue, "parameter \"%s\" requires a Boolean value", name)
	}
	return on.Bool(), nil
}

// FormatBool writes the value of a boolean setting.
func FormatBool(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func boolean(set func(*Values, bool)) applier {
	return func(v *Values, name, value string) (string, error) {
		on, err := ParseBool(name, value)
		if set != nil {
			set(v, on)
		}
		return FormatBool(on), err
	}
}

func parseInteger(name, value string, least, most int) (n int, canonical string, err error) {
	n, err = strconv.Atoi(strings.TrimSpace(value))
	if err != nil {
		return 0, "", errInvalid(name, value)
	}
	if n < least || n > most {
		return 0, "", sqlerr.New(sqlerr.InvalidParameterValue,
			"%d is outside the valid range for parameter \"%s\" (%d .. %d)", n, name, least, most)
	}
	return n, strconv.Itoa(n), nil
}

type timeUnit struct {
	name string
	size time.Duration
}

var timeUnits = []timeUnit{
	{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}, {"ms", time.Millisecond},
	{"us", time.Microsecond}, {"", time.Millisecond},
}

// timeout reads whole milliseconds, and writes them in the largest unit that fits.
func timeout(set func(*Values, time.Duration)) applier {
	return func(v *Values, name, value string) (string, error) {
		trimmed := strings.TrimSpace(value)
		number := strings.TrimRight(trimmed, "dhimnsu")
		count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		unit := slices.IndexFunc(timeUnits, func(u timeUnit) bool { return u.name == trimmed[len(number):] })
		if err != nil || unit < 0 {
			return "", errInvalid(name, value)
		}
		ms := math.RoundToEven(count * float64(timeUnits[unit].size) / float64(time.Millisecond))
		if !(ms >= 0 && ms <= math.MaxInt32) {
			return "", sqlerr.New(sqlerr.InvalidParameterValue,
				"%.0f ms is outside the valid range for parameter \"%s\" (0 .. %d)", ms, name, math.MaxInt32)
		}
		d := time.Duration(ms) * time.Millisecond
		set(v, d)
		if d == 0 {
			return "0", nil
		}
		largest := timeUnits[slices.IndexFunc(timeUnits, func(u timeUnit) bool { return d%u.size == 0 })]
		return strconv.FormatInt(int64(d/largest.size), 10) + largest.name, nil
	}
}
