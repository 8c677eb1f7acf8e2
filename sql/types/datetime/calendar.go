package datetime

import (
	"math"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Date counts days since 2000-01-01.
type Date int32

// Timestamp counts microseconds since 2000-01-01 00:00:00.
type Timestamp int64

// Lengths of time in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

// The infinities sort before and after every finite value.
const (
	PastDate        Date      = math.MinInt32
	FutureDate      Date      = math.MaxInt32
	PastTimestamp   Timestamp = math.MinInt64
	FutureTimestamp Timestamp = math.MaxInt64
)

const (
	secondsPerDay = 24 * 60 * 60
	daysPerMonth  = 30 // of an interval, which has no date to count from
	monthsPerYear = 12

	unixEpochDay   = -10957   // 1970-01-01
	julianEpochDay = -2451545 // 4714-11-24 BC, the first date and timestamp
	lastDay        = 2145031948
	lastClockDay   = 106751982 // 294276-12-31, the last day that has timestamps
)

var (
	errDateRange      = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range")
	errTimestampRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp out of range")
	errIntervalRange  = sqlerr.New(sqlerr.DatetimeFieldOverflow, "interval out of range")
)

// Finite reports whether d is neither infinity.
func (d Date) Finite() bool { return d != PastDate && d != FutureDate }

// Finite reports whether t is neither infinity.
func (t Timestamp) Finite() bool { return t != PastTimestamp && t != FutureTimestamp }

// Check refuses a date that is neither in range nor infinite.
func (d Date) Check() (Date, error) {
	if !d.Finite() {
		return d, nil
	}
	return dateOfDay(int64(d))
}

// Check refuses a timestamp that is neither in range nor infinite.
func (t Timestamp) Check() (Timestamp, error) {
	if t.Finite() && !t.inRange() {
		return 0, errTimestampRange
	}
	return t, nil
}

func (t Timestamp) inRange() bool {
	return int64(t) >= julianEpochDay*Day && int64(t) < (lastClockDay+1)*Day
}

// FromTime returns the instant t, which is in range, without its nanoseconds.
func FromTime(t time.Time) Timestamp {
	return Timestamp((t.Unix()+unixEpochDay*secondsPerDay)*Second + int64(t.Nanosecond()/1000))
}

// FromUnix returns the instant that many seconds after 1970 began.
func FromUnix(seconds float64) (Timestamp, error) {
	switch {
	case math.IsNaN(seconds):
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "timestamp cannot be NaN")
	case math.IsInf(seconds, 1):
		return FutureTimestamp, nil
	case math.IsInf(seconds, -1):
		return PastTimestamp, nil
	}
	micros := math.RoundToEven((seconds + unixEpochDay*secondsPerDay) * 1e6)
	if !fitsInt64(micros) || !Timestamp(micros).inRange() {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, `timestamp out of range: "%.6g"`, seconds)
	}
	return Timestamp(micros), nil
}

// Time returns a finite timestamp as a time in UTC.
func (t Timestamp) Time() time.Time {
	return time.Unix(int64(t)/Second-unixEpochDay*secondsPerDay, int64(t)%Second*1000).UTC()
}

// Date returns the day on which t falls.
func (t Timestamp) Date() Date {
	switch t {
	case PastTimestamp:
		return PastDate
	case FutureTimestamp:
		return FutureDate
	}
	return Date(floorDiv(int64(t), Day))
}

// clock returns the microseconds since midnight.
func (t Timestamp) clock() int64 { return floorMod(int64(t), Day) }

// Midnight returns the instant at which d begins in zone.
func (d Date) Midnight(zone *time.Location) (Timestamp, error) {
	switch d {
	case PastDate:
		return PastTimestamp, nil
	case FutureDate:
		return FutureTimestamp, nil
	}
	t, err := instantOf(int64(d), 0, zone)
	if err != nil {
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "date out of range for timestamp")
	}
	return t, nil
}

func (d Date) time() time.Time { return time.Unix((int64(d)-unixEpochDay)*secondsPerDay, 0).UTC() }

func dateOfDay(day int64) (Date, error) {
	if day < julianEpochDay || day > lastDay {
		return 0, errDateRange
	}
	return Date(day), nil
}

// dayOf numbers a day as Date does. Months and days past their range carry over.
func dayOf(year int, month time.Month, day int) int64 {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay + unixEpochDay
}

func daysIn(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// eraYear turns an astronomical year into one that goes from -1 (1 BC) to 1.
func eraYear(year int) int {
	if year <= 0 {
		return year - 1
	}
	return year
}
