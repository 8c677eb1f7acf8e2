package datetime

import (
	"cmp"
	"math"
	"time"
)

// Field is the exact value of an extracted field, Whole + Part/Per. Per is 0 for
// an integer, Millisecond or Second for a decimal, and Day for a Julian date.
type Field struct {
	Whole, Part, Per int64
	// Infinite is the sign of a field that grows without bound, at infinity.
	Infinite int
	// Undefined marks a field that cycles, at infinity.
	Undefined bool
}

// Extract returns the named field of d.
func (d Date) Extract(name string) (Field, error) {
	switch u := unitNamed(name); {
	case u < unitDay || u.isZone():
		return Field{}, unitError(name, u != 0, "date")
	case !d.Finite():
		return fieldAtInfinity(u, cmp.Compare(d, 0)), nil
	default:
		return Field{Whole: d.field(u)}, nil
	}
}

// Extract returns the named field of t in zone, or of the reading t if zone is nil.
func (t Timestamp) Extract(name string, zone *time.Location) (Field, error) {
	u := unitNamed(name)
	switch {
	case u != 0 && !t.Finite():
		return fieldAtInfinity(u, cmp.Compare(t, 0)), nil
	case u == 0, u.isZone() && zone == nil:
		return Field{}, unitError(name, u != 0, timestampTypeName(zone))
	}
	reading := t.reading(cmp.Or(zone, time.UTC))
	switch offset := int64(reading - t); {
	case u < unitDay:
		return clockField(reading.clock(), u), nil
	case u == unitEpoch:
		return t.sinceUnixEpoch(), nil
	case u == unitJulian:
		return Field{Whole: reading.Date().field(u), Part: reading.clock(), Per: Day}, nil
	case u == unitZone:
		return Field{Whole: offset / Second}, nil
	case u == unitZoneHour:
		return Field{Whole: offset / Hour}, nil
	case u == unitZoneMinute:
		return Field{Whole: offset % Hour / Minute}, nil
	}
	return Field{Whole: reading.Date().field(u)}, nil
}

// Extract returns the named field of i. Its epoch has years of 365.25 days.
func (i Interval) Extract(name string) (Field, error) {
	years, months := int64(i.Months/monthsPerYear), int64(i.Months%monthsPerYear)
	switch u := unitNamed(name); {
	case u == unitEpoch:
		seconds := years*(365.25*secondsPerDay) + (months*daysPerMonth+int64(i.Days))*secondsPerDay
		return Field{Whole: seconds, Part: i.Micros, Per: Second}, nil
	case !u.isLength() || u == unitWeek:
		return Field{}, unitError(name, u != 0, "interval")
	case u < unitDay:
		return clockField(i.Micros, u), nil
	case u == unitDay:
		return Field{Whole: int64(i.Days)}, nil
	case u == unitMonth:
		return Field{Whole: months}, nil
	case u == unitQuarter:
		return Field{Whole: months/3 + 1}, nil
	default:
		return Field{Whole: int64(i.Months / unitLengths[u].Months)}, nil
	}
}

func fieldAtInfinity(u unit, sign int) Field {
	switch u {
	case unitYear, unitDecade, unitCentury, unitMillennium, unitEpoch, unitJulian, unitISOYear:
		return Field{Infinite: sign}
	default:
		return Field{Undefined: true}
	}
}

// sinceUnixEpoch uses Part alone while it can, so that a float is rounded once.
func (t Timestamp) sinceUnixEpoch() Field {
	if int64(t) > math.MaxInt64+unixEpochDay*Day {
		return Field{Whole: -unixEpochDay * secondsPerDay, Part: int64(t), Per: Second}
	}
	return Field{Part: int64(t) - unixEpochDay*Day, Per: Second}
}

func clockField(micros int64, u unit) Field {
	switch u {
	case unitHour:
		return Field{Whole: micros / Hour}
	case unitMinute:
		return Field{Whole: micros % Hour / Minute}
	case unitSecond:
		return Field{Whole: micros % Minute / Second, Part: micros % Second, Per: Second}
	case unitMillisecond:
		return Field{Whole: micros % Minute / Second * 1000, Part: micros % Second, Per: Millisecond}
	default:
		return Field{Whole: micros % Minute}
	}
}

func (d Date) field(u unit) int64 {
	t := d.time()
	switch u {
	case unitDay:
		return int64(t.Day())
	case unitDayOfYear:
		return int64(t.YearDay())
	case unitWeekday:
		return int64(t.Weekday())
	case unitISOWeekday:
		return d.isoWeekday()
	case unitWeek:
		_, week := t.ISOWeek()
		return int64(week)
	case unitISOYear:
		year, _ := t.ISOWeek()
		return int64(eraYear(year))
	case unitMonth:
		return int64(t.Month())
	case unitQuarter:
		return int64(t.Month()+2) / 3
	case unitDecade:
		return floorDiv(int64(t.Year()), 10)
	case unitEpoch:
		return t.Unix()
	case unitJulian:
		return int64(d) - julianEpochDay
	default: // years, centuries and millennia, none of which has a number 0
		years := int64(unitLengths[u].Months / monthsPerYear)
		return int64(eraYear(int(floorDiv(int64(t.Year())-1, years) + 1)))
	}
}
