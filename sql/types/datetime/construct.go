package datetime

import (
	"errors"
	"math"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// MakeDate takes a negative year to be BC.
func MakeDate(year, month, day int) (Date, error) {
	astronomical := year
	if year < 0 {
		astronomical++
	}
	if year == 0 || month < 1 || month > monthsPerYear || day < 1 || day > daysIn(astronomical, time.Month(month)) {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", year, month, day)
	}
	date, err := dateOfDay(dayOf(astronomical, time.Month(month), day))
	if err != nil {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range: %d-%02d-%02d", year, month, day)
	}
	return date, nil
}

// At returns the instant of a time of day in zone, on the finite date d.
func (d Date) At(hour, minute int, second float64, zone *time.Location) (Timestamp, error) {
	micros := math.RoundToEven(second * 1e6)
	clock := clockTime{hours: int64(hour), minutes: int64(minute), micros: int64(micros)}
	if secondFits := micros >= 0 && micros <= float64(Minute); !secondFits || hour < 0 || minute < 0 || !clock.isTimeOfDay() {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "time field value out of range: %d:%02d:%02.6g", hour, minute, second)
	}
	t, err := instantOf(int64(d), clock.total(), zone)
	if err != nil {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range: %s %d:%02d:%02.6g", d.Append(nil, DateStyle{}), hour,
			minute, second)
	}
	return t, nil
}

// LookupISOZone is LookupZoneIn, except that a bare offset is positive to the east.
func LookupISOZone(name string, year int) (*time.Location, error) {
	switch {
	case startsWith(name, isDigit):
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Begin a numeric time zone with "-" or "+".`)
	case !startsWith(name, isSign):
		return LookupZoneIn(name, year)
	}
	zone, err := parseOffset(name)
	switch {
	case errors.Is(err, errOffsetRange):
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `numeric time zone "%s" out of range`, name)
	case err != nil:
		return nil, errUnknownZone(name)
	}
	return zone, nil
}
