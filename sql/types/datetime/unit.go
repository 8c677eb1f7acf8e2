package datetime

import (
	"strings"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// unit is a length of time, or another field that can be extracted.
type unit uint8

// The lengths come first, from the shortest.
const (
	unitMicrosecond unit = iota + 1
	unitMillisecond
	unitSecond
	unitMinute
	unitHour
	unitDay
	unitWeek
	unitMonth
	unitQuarter
	unitYear
	unitDecade
	unitCentury
	unitMillennium

	unitZone
	unitZoneHour
	unitZoneMinute

	unitEpoch
	unitJulian
	unitWeekday
	unitISOWeekday
	unitDayOfYear
	unitISOYear
)

// significantLetters is how much of a unit's name counts.
const significantLetters = 10

// unitNames is in the order of the constants.
var unitNames = numbered(
	"us usec usecs usecond useconds microsecon",
	"ms msec msecs msecond mseconds millisecon",
	"s sec secs second seconds",
	"m min mins minute minutes",
	"h hr hrs hour hours",
	"d day days",
	"w week weeks",
	"mon mons month months",
	"qtr quarter",
	"y yr yrs year years",
	"dec decs decade decades",
	"c cent century centuries",
	"mil mils millennia millennium",
	"timezone", "timezone_h", "timezone_m",
	"epoch", "j jd julian", "dow", "isodow", "doy", "isoyear",
)

// unitNamed returns 0 for an unknown name.
func unitNamed(name string) unit {
	return unit(unitNames[strings.ToLower(name[:min(len(name), significantLetters)])])
}

// unitLengths has each length in the one part of an interval that holds it.
var unitLengths = [...]Interval{
	unitMicrosecond: {Micros: 1},
	unitMillisecond: {Micros: Millisecond},
	unitSecond:      {Micros: Second},
	unitMinute:      {Micros: Minute},
	unitHour:        {Micros: Hour},
	unitDay:         {Days: 1},
	unitWeek:        {Days: 7},
	unitMonth:       {Months: 1},
	unitQuarter:     {Months: 3},
	unitYear:        {Months: monthsPerYear},
	unitDecade:      {Months: 10 * monthsPerYear},
	unitCentury:     {Months: 100 * monthsPerYear},
	unitMillennium:  {Months: 1000 * monthsPerYear},
}

func (u unit) isLength() bool { return u >= unitMicrosecond && u <= unitMillennium }

func (u unit) isZone() bool { return u >= unitZone && u <= unitZoneMinute }

// unitError refuses a unit's name, as unknown or as meaningless for a type.
func unitError(name string, known bool, typeName string) *sqlerr.Error {
	if known {
		return sqlerr.New(sqlerr.FeatureNotSupported, `unit "%s" not supported for type %s`, strings.ToLower(name), typeName)
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, `unit "%s" not recognized for type %s`, strings.ToLower(name), typeName)
}

// timestampTypeName is for functions that take a nil zone to mean a reading.
func timestampTypeName(zone *time.Location) string {
	if zone == nil {
		return "timestamp without time zone"
	}
	return "timestamp with time zone"
}
