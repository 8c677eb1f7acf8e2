package datetime

import (
	"bytes"
	"fmt"
	"strconv"
	"time"
)

// Append writes d in a style.
func (d Date) Append(dst []byte, style DateStyle) []byte {
	if !d.Finite() {
		return appendInfinity(dst, d < 0)
	}
	dst, era := appendDay(dst, d, style)
	return append(dst, era...)
}

// Append writes the instant t as it is in zone, or the reading t if zone is nil.
func (t Timestamp) Append(dst []byte, zone *time.Location, style DateStyle) []byte {
	if !t.Finite() {
		return appendInfinity(dst, t < 0)
	}
	reading := t.readingIn(zone)
	var era string
	if style.Format == Postgres {
		dst, era = appendWithNames(dst, reading, style.Order)
	} else {
		dst, era = appendDay(dst, reading.Date(), style)
		dst = appendClock(append(dst, ' '), reading.clock())
	}
	switch {
	case zone == nil:
	case style.Format == ISO:
		dst = appendOffset(dst, int64(reading-t), false)
	default:
		const maxAbbreviation = 10
		dst = fmt.Appendf(dst, " %.*s", maxAbbreviation, t.abbreviation(zone))
	}
	return append(dst, era...)
}

// AppendJSON is Append for the one form that JSON has: 2001-02-03T04:05:06+07:00.
func (t Timestamp) AppendJSON(dst []byte, zone *time.Location) []byte {
	if !t.Finite() {
		return appendInfinity(dst, t < 0)
	}
	reading := t.readingIn(zone)
	dst, era := appendDay(dst, reading.Date(), DateStyle{})
	dst = appendClock(append(dst, 'T'), reading.clock())
	if zone != nil {
		dst = appendOffset(dst, int64(reading-t), true)
	}
	return append(dst, era...)
}

// readingIn is reading for a zone that may be nil.
func (t Timestamp) readingIn(zone *time.Location) Timestamp {
	if zone == nil {
		return t
	}
	return t.reading(zone)
}

// appendWithNames writes a reading as in "Wed Dec 17 07:37:16 1997". It returns the era as appendDay does.
func appendWithNames(dst []byte, reading Timestamp, order DateOrder) (_ []byte, era string) {
	layout := "Mon Jan 02 "
	if order == DMY {
		layout = "Mon 02 Jan "
	}
	day := reading.Date().time()
	dst = appendClock(day.AppendFormat(dst, layout), reading.clock())
	return appendPadded(append(dst, ' '), int64(eraYear(day.Year())), 4), eraOf(day.Year())
}

func eraOf(year int) string {
	if year <= 0 {
		return " BC"
	}
	return ""
}

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

// appendDay also returns the era, which goes at the very end of a value.
func appendDay(dst []byte, d Date, style DateStyle) (_ []byte, era string) {
	year, month, day := d.time().Date()
	if style.Format == ISO {
		dst = appendPadded(dst, int64(eraYear(year)), 4)
		dst = appendPadded(append(dst, '-'), int64(month), 2)
		return appendPadded(append(dst, '-'), int64(day), 2), eraOf(year)
	}
	first, second := int(month), day
	if style.Order == DMY || style.Format == German {
		first, second = second, first
	}
	separator := [...]byte{SQL: '/', Postgres: '-', German: '.'}[style.Format]
	dst = append(appendPadded(dst, int64(first), 2), separator)
	dst = append(appendPadded(dst, int64(second), 2), separator)
	return appendPadded(dst, int64(eraYear(year)), 4), eraOf(year)
}

// appendClock writes the magnitude of micros as hh:mm:ss[.f].
func appendClock(dst []byte, micros int64) []byte {
	dst = appendPadded(dst, micros/Hour, 2)
	dst = appendPadded(append(dst, ':'), micros%Hour/Minute, 2)
	dst = appendPadded(append(dst, ':'), micros%Minute/Second, 2)
	return appendFraction(dst, micros)
}

// appendFraction writes the part of micros that is below a second, if there is one.
func appendFraction(dst []byte, micros int64) []byte {
	if micros%Second == 0 {
		return dst
	}
	return bytes.TrimRight(appendPadded(append(dst, '.'), micros%Second, 6), "0")
}

func signOf(n int64) byte {
	if n < 0 {
		return '-'
	}
	return '+'
}

func appendOffset(dst []byte, micros int64, alwaysMinutes bool) []byte {
	dst = appendPadded(append(dst, signOf(micros)), micros/Hour, 2)
	if micros%Hour != 0 || alwaysMinutes {
		dst = appendPadded(append(dst, ':'), micros%Hour/Minute, 2)
	}
	if micros%Minute != 0 {
		dst = appendPadded(append(dst, ':'), micros%Minute/Second, 2)
	}
	return dst
}

// appendPadded writes the magnitude of n with at least width digits.
func appendPadded(dst []byte, n int64, width int) []byte {
	for bound := uint64(10); width > 1; width, bound = width-1, bound*10 {
		if magnitude(n) < bound {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendUint(dst, magnitude(n), 10)
}
