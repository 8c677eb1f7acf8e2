package datetime

import (
	_ "embed" // zones.txt
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for hosts without a zone database

	"github.com/eddydb/eddy/sql/sqlerr"
)

// zoneNames lists the IANA zones, which the time package can load only by their
// exact spelling and cannot enumerate.
//
//go:embed zones.txt
var zoneNames string

// ZoneNames returns the names of all time zones.
func ZoneNames() []string { return strings.Fields(zoneNames) }

// ianaZones maps lower-case names to loaders that run once. The list bounds
// this cache, and keeps users' text away from the file system.
var ianaZones = sync.OnceValue(func() map[string]func() (*time.Location, error) {
	zones := map[string]func() (*time.Location, error){}
	for name := range strings.FieldsSeq(zoneNames) {
		zones[strings.ToLower(name)] = sync.OnceValues(func() (*time.Location, error) {
			return time.LoadLocation(name)
		})
	}
	return zones
})

const (
	maxZoneName   = 255
	maxZoneOffset = 7*secondsPerDay - 1
)

// posixZone matches a name, hours, minutes and seconds west of Greenwich, and
// the daylight-saving part.
var posixZone = regexp.MustCompile(
	`^(?:<[^>]*>|[^<\d,+-][^\d,+-]*|)([+-]?)(\d+)(?::(\d+)(?::(\d+))?)?([A-Z<].*)?$`)

var decimalHours = regexp.MustCompile(`^\s*[+-]?(\d+\.?\d*|\.\d+)$`)

// SessionZone reads a value of the TimeZone setting. The name of the result
// reads as the same zone again.
func SessionZone(setting string) (*time.Location, error) {
	zone, err := sessionZone(setting)
	if err != nil && !sqlerr.Is(err, sqlerr.FeatureNotSupported) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "TimeZone": "%s"`, setting)
	}
	return zone, err
}

func sessionZone(setting string) (*time.Location, error) {
	if quoted, ok := strings.CutPrefix(strings.ToLower(setting), "interval "); ok {
		offset, err := ParseInterval(strings.Trim(quoted, " '"), AllFields, PostgresInterval)
		if err != nil {
			return nil, err
		}
		return OffsetZone(offset)
	}
	if decimalHours.MatchString(setting) {
		hours, err := strconv.ParseFloat(strings.TrimSpace(setting), 64)
		if err != nil || !fitsInt64(hours*3600) {
			return nil, errUnknownZone(setting)
		}
		return fixedZone(int64(hours * 3600))
	}
	return namedZone(setting)
}

// OffsetZone returns the zone that is always this far east of Greenwich.
func OffsetZone(offset Interval) (*time.Location, error) {
	if offset.Months != 0 || offset.Days != 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue,
			`interval time zone "%s" must not include months or days`, offset.Append(nil, PostgresInterval))
	}
	return fixedZone(offset.Micros / Second)
}

// fixedZone names an offset in the POSIX way, where west is positive: <-08>+08.
func fixedZone(secondsEast int64) (*time.Location, error) {
	if magnitude(secondsEast) > maxZoneOffset {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "UTC timezone offset is out of range")
	}
	east := appendOffset(nil, secondsEast*Second, false)
	west := '-'
	if secondsEast < 0 {
		west = '+'
	}
	return time.FixedZone(fmt.Sprintf("<%s>%c%s", east, west, east[1:]), int(secondsEast)), nil
}

func namedZone(name string) (*time.Location, error) {
	if len(name) > maxZoneName {
		return nil, errUnknownZone(name)
	}
	if load, ok := ianaZones()[strings.ToLower(name)]; ok {
		return load()
	}
	canonical := strings.ToUpper(name)
	match := posixZone.FindStringSubmatch(canonical)
	if match == nil {
		return nil, errUnknownZone(name)
	}
	hours := smallNumber(match[2])
	minutes := smallNumber(match[3])
	seconds := smallNumber(match[4])
	west := (int64(hours)*60+int64(minutes))*60 + int64(seconds)
	switch {
	case minutes > 59 || seconds > 60 || west > maxZoneOffset:
		return nil, errUnknownZone(name)
	case match[5] != "":
		return nil, sqlerr.Unsupported(`POSIX time zone "%s" with daylight-saving time`, name).
			WithHint("Use a zone name such as Europe/Paris.")
	case match[1] == "-":
		return time.FixedZone(canonical, int(west)), nil
	}
	return time.FixedZone(canonical, int(-west)), nil
}

func errUnknownZone(name string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}

// parseOffset reads an ISO 8601 offset, where east is positive: -8, +0530, +05:30:00.
func parseOffset(text string) (*time.Location, error) {
	digits, rest := cutRun(text[1:], isDigit)
	hours := smallNumber(digits)
	minutes := 0
	seconds := 0
	if rest == "" && len(digits) > 2 {
		hours, minutes = hours/100, hours%100
	}
	for _, part := range []*int{&minutes, &seconds} {
		if strings.HasPrefix(rest, ":") {
			digits, rest = cutRun(rest[1:], isDigit)
			*part = smallNumber(digits)
		}
	}
	switch {
	case hours > 15 || minutes > 59 || seconds > 59:
		return nil, errOffsetRange
	case rest != "":
		return nil, errSyntax
	}
	east := (hours*60+minutes)*60 + seconds
	if text[0] == '-' {
		east = -east
	}
	return time.FixedZone("", east), nil
}
