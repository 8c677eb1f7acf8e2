package datetime

import (
	"strings"
	"time"
)

// Local returns what a clock in zone reads at the instant t.
func (t Timestamp) Local(zone *time.Location) (Timestamp, error) {
	return t.reading(zone).Check()
}

// LocalDate returns the date in zone at the instant t.
func (t Timestamp) LocalDate(zone *time.Location) (Date, error) {
	return t.reading(zone).Date().Check()
}

// Instant returns when a clock in zone reads t. A reading that the clock skips
// keeps the offset from before the change, and one that it repeats takes the
// offset from after it.
func (t Timestamp) Instant(zone *time.Location) (Timestamp, error) {
	if !t.Finite() {
		return t, nil
	}
	return instantOf(int64(t.Date()), t.clock(), zone)
}

// reading is Local, but its result may lie just out of range.
func (t Timestamp) reading(zone *time.Location) Timestamp {
	if !t.Finite() {
		return t
	}
	return t + Timestamp(t.offset(zone))
}

// offset returns how many microseconds zone is ahead of UTC at the instant t.
func (t Timestamp) offset(zone *time.Location) int64 {
	if zone == time.UTC {
		return 0
	}
	_, seconds := t.Time().In(zone).Zone()
	return int64(seconds) * Second
}

// instantOf is Instant for any day and a clock of about a day at most.
func instantOf(day, clock int64, zone *time.Location) (Timestamp, error) {
	// No zone is further from UTC, and the sums below have this much room.
	const slack = 7
	if day < julianEpochDay-slack || day > lastClockDay+slack {
		return 0, errTimestampRange
	}
	reading := Timestamp(day*Day + clock)
	offset := (reading + Timestamp(Day)).offset(zone)
	if before := (reading - Timestamp(Day)).offset(zone); before != offset {
		if (reading - Timestamp(offset)).offset(zone) != offset {
			offset = before
		}
	}
	var c checked
	t := Timestamp(c.sub(int64(reading), offset))
	if c.overflowed || !t.inRange() {
		return 0, errTimestampRange
	}
	return t, nil
}

// abbreviation returns what zone is called at the instant t. A POSIX zone such as FOO+3 or <-08>+08 starts with that.
func (t Timestamp) abbreviation(zone *time.Location) string {
	name, _ := t.Time().In(zone).Zone()
	if name != zone.String() {
		return name
	}
	if quoted, isQuoted := strings.CutPrefix(name, "<"); isQuoted {
		name, _, _ = strings.Cut(quoted, ">")
		return name
	}
	name, _ = cutRun(name, func(c byte) bool { return !isDigit(c) && !isSign(c) })
	return name
}
