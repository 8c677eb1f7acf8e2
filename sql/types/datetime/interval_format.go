package datetime

import (
	"bytes"
	"fmt"
	"strconv"
)

// Append writes i in a style.
func (i Interval) Append(dst []byte, style IntervalStyle) []byte {
	switch style {
	case VerboseInterval:
		return i.appendVerbose(dst)
	case StandardInterval:
		return i.appendStandard(dst)
	case ISOInterval:
		return i.appendISO(dst)
	}
	return i.appendPostgres(dst)
}

// appendPostgres writes i as in "1 year 2 mons -3 days +04:05:06".
func (i Interval) appendPostgres(dst []byte) []byte {
	var previous int64 // the last part written
	begin := func(n int64) {
		if previous != 0 {
			dst = append(dst, ' ')
		}
		if n < 0 {
			dst = append(dst, '-')
		} else if previous < 0 {
			dst = append(dst, '+')
		}
		previous = n
	}
	names := [...]string{" year", " mon", " day"}
	for part, n := range [...]int32{i.Months / monthsPerYear, i.Months % monthsPerYear, i.Days} {
		if n == 0 {
			continue
		}
		begin(int64(n))
		dst = append(strconv.AppendUint(dst, magnitude(int64(n)), 10), names[part]...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	if i.Micros != 0 || previous == 0 {
		begin(i.Micros)
		dst = appendClock(dst, i.Micros)
	}
	return dst
}

// intervalPart is a count of one unit. Its amount is in millionths, so that seconds are like the rest.
type intervalPart struct {
	millionths int64
	name       string
	designator byte
}

func (i Interval) parts() [6]intervalPart {
	return [...]intervalPart{
		{int64(i.Months/monthsPerYear) * Second, "year", 'Y'},
		{int64(i.Months%monthsPerYear) * Second, "mon", 'M'},
		{int64(i.Days) * Second, "day", 'D'},
		{i.Micros / Hour * Second, "hour", 'H'},
		{i.Micros % Hour / Minute * Second, "min", 'M'},
		{i.Micros % Minute, "sec", 'S'},
	}
}

func appendMillionths(dst []byte, n int64) []byte {
	if n < 0 {
		dst = append(dst, '-')
	}
	return appendFraction(appendPadded(dst, n/Second, 1), n)
}

// appendVerbose writes i as in "@ 1 year -3 days 4 hours ago". The first part's sign becomes the "ago".
func (i Interval) appendVerbose(dst []byte) []byte {
	if i == (Interval{}) {
		return append(dst, "@ 0"...)
	}
	dst = append(dst, '@')
	var direction int64
	for _, part := range i.parts() {
		if part.millionths == 0 {
			continue
		}
		if direction == 0 {
			direction = max(-1, min(part.millionths, 1))
		}
		amount := direction * part.millionths
		dst = appendMillionths(append(dst, ' '), amount)
		dst = append(append(dst, ' '), part.name...)
		isSingular := amount == Second || amount == -Second && part.name == "sec"
		if !isSingular {
			dst = append(dst, 's')
		}
	}
	if direction < 0 {
		dst = append(dst, " ago"...)
	}
	return dst
}

// appendISO writes i as ISO 8601 does with designators, each part with its own sign.
func (i Interval) appendISO(dst []byte) []byte {
	if i == (Interval{}) {
		return append(dst, "PT0S"...)
	}
	dst = append(dst, 'P')
	for _, part := range i.parts() {
		if part.designator == 'H' && i.Micros != 0 {
			dst = append(dst, 'T')
		}
		if part.millionths != 0 {
			dst = append(appendMillionths(dst, part.millionths), part.designator)
		}
	}
	return dst
}

// appendStandard writes i as the SQL standard does, in months or in days and time, under one sign.
// An interval that the standard cannot express gets all three parts, each with a sign.
func (i Interval) appendStandard(dst []byte) []byte {
	months := magnitude(int64(i.Months))
	days := magnitude(int64(i.Days))
	clock := bytes.TrimPrefix(appendClock(nil, i.Micros), []byte("0"))
	negative := i.Months < 0 || i.Days < 0 || i.Micros < 0
	positive := i.Months > 0 || i.Days > 0 || i.Micros > 0
	switch {
	case !negative && !positive:
		return append(dst, '0')
	case negative && positive, months != 0 && (days != 0 || i.Micros != 0):
		return fmt.Appendf(dst, "%c%d-%d %c%d %c%s",
			signOf(int64(i.Months)), months/monthsPerYear, months%monthsPerYear, signOf(int64(i.Days)), days, signOf(i.Micros), clock)
	case negative:
		dst = append(dst, '-')
	}
	switch {
	case months != 0:
		return fmt.Appendf(dst, "%d-%d", months/monthsPerYear, months%monthsPerYear)
	case days != 0:
		return fmt.Appendf(dst, "%d %s", days, clock)
	}
	return append(dst, clock...)
}
