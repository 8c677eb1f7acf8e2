package datetime

import (
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// AddDays leaves the infinities as they are.
func (d Date) AddDays(days int64) (Date, error) {
	if !d.Finite() {
		return d, nil
	}
	return dateOfDay(int64(d) + days)
}

// Sub returns the days from earlier to d.
func (d Date) Sub(earlier Date) (int64, error) {
	if !d.Finite() || !earlier.Finite() {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite dates")
	}
	return int64(d) - int64(earlier), nil
}

// Add moves the calendar in zone by the months and then by the days, keeping the
// time of day, and then lets the time pass. A day past a month's end becomes its last.
func (t Timestamp) Add(i Interval, zone *time.Location) (_ Timestamp, err error) {
	if !t.Finite() {
		return t, nil
	}
	if i.Months != 0 {
		reading := t.reading(zone)
		year, month, day := reading.Time().Date()
		month += time.Month(i.Months)
		t, err = instantOf(dayOf(year, month, min(day, daysIn(year, month))), reading.clock(), zone)
		if err != nil {
			return 0, err
		}
	}
	if i.Days != 0 {
		reading := t.reading(zone)
		t, err = instantOf(int64(reading.Date())+int64(i.Days), reading.clock(), zone)
		if err != nil {
			return 0, err
		}
	}
	var c checked
	if t = Timestamp(c.add(int64(t), i.Micros)); c.overflowed || !t.inRange() {
		return 0, errTimestampRange
	}
	return t, nil
}

// Sub returns the time from earlier to t, with each 24 hours as a day.
func (t Timestamp) Sub(earlier Timestamp) (Interval, error) {
	if !t.Finite() || !earlier.Finite() {
		return Interval{}, sqlerr.New(sqlerr.DatetimeFieldOverflow, "cannot subtract infinite timestamps")
	}
	var c checked
	micros := c.sub(int64(t), int64(earlier))
	return c.interval(0, micros/Day, micros%Day)
}

// Age returns the months, days and time by which the calendar in zone moved
// from birth to t. A month that is borrowed has the length of the earlier date's.
func (t Timestamp) Age(birth Timestamp, zone *time.Location) (Interval, error) {
	if !t.Finite() || !birth.Finite() {
		return Interval{}, errTimestampRange
	}
	if t < birth {
		age, err := birth.Age(t, zone)
		if err != nil {
			return Interval{}, err
		}
		return age.Negate()
	}
	from, to := birth.reading(zone), t.reading(zone)
	fromYear, fromMonth, fromDay := from.Time().Date()
	toYear, toMonth, toDay := to.Time().Date()
	months := (toYear-fromYear)*monthsPerYear + int(toMonth-fromMonth)
	days, micros := toDay-fromDay, to.clock()-from.clock()
	if micros < 0 {
		days = days - 1
		micros = micros + Day
	}
	if days < 0 {
		months, days = months-1, days+daysIn(fromYear, fromMonth)
	}
	return Interval{Months: int32(months), Days: int32(days), Micros: micros}, nil
}

// Bin returns the last time not after t that is a whole number of strides from origin.
func (t Timestamp) Bin(stride Interval, origin Timestamp) (Timestamp, error) {
	var c checked
	step := c.add(c.scale(int64(stride.Days), Day), stride.Micros)
	switch {
	case !t.Finite():
		return t, nil
	case !origin.Finite():
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "origin out of range")
	case stride.Months != 0:
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "timestamps cannot be binned into intervals containing months or years")
	case step <= 0 && !c.overflowed:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "stride must be greater than zero")
	}
	distance := c.sub(int64(t), int64(origin))
	if c.overflowed {
		return 0, errIntervalRange
	}
	if t = Timestamp(c.sub(int64(t), floorMod(distance, step))); c.overflowed || !t.inRange() {
		return 0, errTimestampRange
	}
	return t, nil
}
