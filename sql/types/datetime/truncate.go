package datetime

import (
	"cmp"
	"time"
)

// Truncate returns the start of the named unit in which t falls: in zone, or of
// the reading t if zone is nil.
func (t Timestamp) Truncate(unitName string, zone *time.Location) (Timestamp, error) {
	if !t.Finite() {
		return t, nil
	}
	to := unitNamed(unitName)
	if !to.isLength() {
		return 0, unitError(unitName, to.isZone(), timestampTypeName(zone))
	}
	zone = cmp.Or(zone, time.UTC)
	reading := t.reading(zone)
	if to < unitDay {
		// The offset stays, so each pass through a repeated hour is its own unit.
		return (t - Timestamp(reading.clock()%unitLengths[to].Micros)).Check()
	}
	return instantOf(reading.Date().firstDayOf(to), 0, zone)
}

func (d Date) firstDayOf(u unit) int64 {
	switch u {
	case unitDay:
		return int64(d)
	case unitWeek:
		return int64(d) - d.isoWeekday() + 1
	}
	year, month, _ := d.time().Date()
	months := int64(year)*monthsPerYear + int64(month-time.January)
	var origin int64
	if u >= unitCentury {
		origin = monthsPerYear // centuries begin with their year 1, but decades with their year 0
	}
	months -= floorMod(months-origin, int64(unitLengths[u].Months))
	return dayOf(0, time.January+time.Month(months), 1)
}

// isoWeekday counts from Monday as 1.
func (d Date) isoWeekday() int64 { return floorMod(int64(d)-julianEpochDay, 7) + 1 }

// Truncate drops what is less than the named unit.
func (i Interval) Truncate(unitName string) (Interval, error) {
	switch to := unitNamed(unitName); {
	case to == unitWeek:
		return Interval{}, unitError(unitName, true, "interval").WithDetail("Months usually have fractional weeks.")
	case !to.isLength():
		return Interval{}, unitError(unitName, to.isZone(), "interval")
	default:
		return i.truncate(to), nil
	}
}

// truncate drops what is less than a length other than the week.
func (i Interval) truncate(to unit) Interval {
	switch length := unitLengths[to]; {
	case length.Months != 0:
		return Interval{Months: i.Months - i.Months%length.Months}
	case length.Days != 0:
		return Interval{Months: i.Months, Days: i.Days}
	default:
		return Interval{Months: i.Months, Days: i.Days, Micros: i.Micros - i.Micros%length.Micros}
	}
}
