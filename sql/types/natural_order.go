package types

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/jsondoc"
)

// Compare returns -1, 0 or 1 as a sorts before b, with it or after it. NULL equals itself and sorts last.
func (o Order) Compare(a, b Value) int {
	if a.kind != b.kind {
		return cmp.Compare(b.kind, a.kind) // one of them is NULL, the lowest kind
	}
	if o.custom != nil && a.kind != KindNull {
		return cmp.Compare(o.custom.compare(a, b), 0)
	}
	switch a.kind {
	case KindFloat:
		return cmp.Compare(floatRank(a.Float()), floatRank(b.Float()))
	case KindNumeric:
		return compareNumeric(a, b)
	case KindString:
		return strings.Compare(a.Str(), b.Str())
	case KindJSONB:
		return jsondoc.Compare(a.Str(), b.Str())
	case KindPadded:
		return strings.Compare(strings.TrimRight(a.Str(), " "), strings.TrimRight(b.Str(), " "))
	case KindLabel:
		return cmp.Compare(a.scale, b.scale)
	case KindList:
		return compareLists(a.List(), b.List())
	case KindInterval:
		aDays, aMicros := a.Interval().normalized()
		bDays, bMicros := b.Interval().normalized()
		return cmp.Or(cmp.Compare(aDays, bDays), cmp.Compare(aMicros, bMicros))
	default:
		return cmp.Compare(a.n, b.n)
	}
}

// The first byte of a key.
const (
	KeyPresent byte = 1
	KeyNull    byte = 2
)

// AppendKey appends bytes that sort as Compare does, so equal values such as
// 1.0 and 1.00 have equal keys. No key is a prefix of another of its type.
// Keys serve indexes and hash tables, and are never decoded. All of dst is subject to LimitRow.
func (o Order) AppendKey(dst []byte, v Value) []byte {
	if v.kind == KindNull {
		return append(dst, KeyNull)
	}
	if o.custom != nil {
		v = o.custom.sortKey(v)
	}
	dst = append(dst, KeyPresent)
	switch v.kind {
	case KindBool:
		return append(dst, byte(v.n))
	case KindFloat:
		return binary.BigEndian.AppendUint64(dst, floatRank(v.Float()))
	case KindNumeric:
		return appendNumericKey(dst, v.Numeric())
	case KindString:
		return appendStringKey(dst, v.Str())
	case KindJSONB:
		LimitRow(len(dst) + len(v.Str()))
		return jsondoc.AppendKey(dst, v.Str())
	case KindPadded:
		return appendStringKey(dst, strings.TrimRight(v.Str(), " "))
	case KindLabel:
		return appendIntKey(dst, int64(v.scale))
	case KindList:
		return appendListKey(dst, v.List())
	case KindInterval:
		days, micros := v.Interval().normalized()
		return appendIntKey(appendIntKey(dst, days), micros)
	default:
		return appendIntKey(dst, v.n)
	}
}

// InvertKey reverses the order of a key, in place.
func InvertKey(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

const signBit = 1 << 63

func appendIntKey(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)^signBit)
}

func appendStringKey(dst []byte, s string) []byte {
	LimitRow(len(dst) + len(s))
	dst = append(dst, strings.ReplaceAll(s, "\x00", "\x00\xff")...)
	return append(dst, 0, 1)
}

func floatRank(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	default:
		return math.Float64bits(f) | signBit // also joins -0 to 0
	}
}

// The classes of numeric, in order.
const (
	negativeInfinity byte = iota
	negativeFinite
	zeroNumeric
	positiveFinite
	positiveInfinity
	notANumber
)

func numericClass(d *apd.Decimal) byte {
	switch {
	case d.Form == apd.Finite:
		return byte(int(zeroNumeric) + d.Sign())
	case d.Form != apd.Infinite:
		return notANumber
	case d.Negative:
		return negativeInfinity
	default:
		return positiveInfinity
	}
}

func compareNumeric(a, b Value) int {
	if a.ptr == nil && b.ptr == nil && a.scale == b.scale {
		return cmp.Compare(a.n, b.n)
	}
	x, y := a.Numeric(), b.Numeric()
	if x.Form == apd.Finite && y.Form == apd.Finite {
		return x.Cmp(y)
	}
	return cmp.Compare(numericClass(x), numericClass(y))
}

// appendNumericKey writes the class, the magnitude and the significant digits.
func appendNumericKey(dst []byte, d *apd.Decimal) []byte {
	class := numericClass(d)
	dst = append(dst, class)
	if class != negativeFinite && class != positiveFinite {
		return dst
	}
	start, digits := len(dst), d.Coeff.String()
	dst = binary.BigEndian.AppendUint32(dst, uint32(int32(len(digits))+d.Exponent)^(1<<31))
	dst = append(append(dst, strings.TrimRight(digits, "0")...), 0)
	if d.Negative {
		InvertKey(dst[start:])
	}
	return dst
}

// normalized measures d with 30-day months, leaving under a day in micros.
func (d Duration) normalized() (days, micros int64) {
	const dayLength = 24 * 60 * 60 * 1_000_000
	days = int64(d.Months)*30 + int64(d.Days) + d.Micros/dayLength
	micros = d.Micros % dayLength
	if micros < 0 {
		return days - 1, micros + dayLength
	}
	return days, micros
}
