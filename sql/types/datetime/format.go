package datetime

import (
	"bytes"
	"strconv"
	"time"
)

// Style is a way to write a timestamp.
type Style uint8

// The styles.
const (
	Text Style = iota // 2001-02-03 04:05:06+07
	JSON              // 2001-02-03T04:05:06+07:00
)

// Append writes d as yyyy-mm-dd.
func (d Date) Append(dst []byte) []byte {
	if !d.Finite() {
		return appendInfinity(dst, d < 0)
	}
	dst, era := appendDay(dst, d)
	return append(dst, era...)
}

// Append writes the instant t with its offset in zone, or the reading t if zone is nil.
func (t Timestamp) Append(dst []byte, zone *time.Location, style Style) []byte {
	if !t.Finite() {
		return appendInfinity(dst, t < 0)
	}
	reading := t
	if zone != nil {
		reading = t.reading(zone)
	}
	separator := byte(' ')
	if style == JSON {
		separator = 'T'
	}
	dst, era := appendDay(dst, reading.Date())
	dst = appendClock(append(dst, separator), reading.clock())
	if zone != nil {
		dst = appendOffset(dst, int64(reading-t), style == JSON)
	}
	return append(dst, era...)
}

// Append writes i as in "1 year 2 mons -3 days +04:05:06".
func (i Interval) Append(dst []byte) []byte {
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

func appendInfinity(dst []byte, negative bool) []byte {
	if negative {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

// appendDay also returns the era, which goes at the very end of a value.
func appendDay(dst []byte, d Date) (_ []byte, era string) {
	year, month, day := d.time().Date()
	if year <= 0 {
		era = " BC"
	}
	dst = appendPadded(dst, int64(eraYear(year)), 4)
	dst = appendPadded(append(dst, '-'), int64(month), 2)
	return appendPadded(append(dst, '-'), int64(day), 2), era
}

// appendClock writes the magnitude of micros as hh:mm:ss[.f].
func appendClock(dst []byte, micros int64) []byte {
	dst = appendPadded(dst, micros/Hour, 2)
	dst = appendPadded(append(dst, ':'), micros%Hour/Minute, 2)
	dst = appendPadded(append(dst, ':'), micros%Minute/Second, 2)
	if micros%Second == 0 {
		return dst
	}
	return bytes.TrimRight(appendPadded(append(dst, '.'), micros%Second, 6), "0")
}

func appendOffset(dst []byte, micros int64, alwaysMinutes bool) []byte {
	sign := byte('+')
	if micros < 0 {
		sign = '-'
	}
	dst = appendPadded(append(dst, sign), micros/Hour, 2)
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
