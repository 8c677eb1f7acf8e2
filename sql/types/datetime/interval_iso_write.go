package datetime

import (
	"bytes"
	"fmt"
	"strconv"
)

// AppendISO writes the interval as ISO 8601 does with designators, each part with its own sign.
func (i Interval) AppendISO(dst []byte) []byte {
	const second, minute, hour = 1_000_000, 60_000_000, 3_600_000_000
	if i == (Interval{}) {
		return append(dst, "PT0S"...)
	}
	part := func(n int64, unit byte) {
		if n != 0 {
			dst = append(strconv.AppendInt(dst, n, 10), unit)
		}
	}
	dst = append(dst, 'P')
	part(int64(i.Months/12), 'Y')
	part(int64(i.Months%12), 'M')
	part(int64(i.Days), 'D')
	if i.Micros != 0 {
		dst = append(dst, 'T')
	}
	part(i.Micros/hour, 'H')
	part(i.Micros%hour/minute, 'M')
	micros := i.Micros % minute
	if micros == 0 {
		return dst
	}
	if micros < 0 {
		dst = append(dst, '-')
		micros = -micros
	}
	dst = bytes.TrimRight(fmt.Appendf(dst, "%d.%06d", micros/second, micros%second), "0")
	return append(bytes.TrimSuffix(dst, []byte(".")), 'S')
}
