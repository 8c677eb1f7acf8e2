package pghash

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/eddydb/eddy/sql/types"
)

// OfKey hashes a partition key, whose values have the given types. Equal keys have equal hashes.
func OfKey(keyTypes []*types.Type, key []types.Value) (hash uint64) {
	for i, v := range key {
		if !v.IsNull() {
			hash ^= ofValue(keyTypes[i], v) + 0x49a0f4dd15e5a8e3 + hash<<54 + hash>>7
		}
	}
	return hash
}

func ofValue(t *types.Type, v types.Value) uint64 {
	switch t {
	case types.Int2, types.Int4, types.Int8, types.OID:
		return ofInteger(v.Int())
	case types.Text, types.Varchar, types.Name, types.Bytea:
		return ofBytes([]byte(v.Str()))
	case types.Bpchar:
		return ofBytes([]byte(strings.TrimRight(v.Str(), " ")))
	case types.Float4, types.Float8:
		return ofFloat(v.Float())
	case types.Bool, types.Date, types.Time, types.Timestamp, types.TimestampTZ:
		return ofInteger(signed(t.AppendBinary(nil, v)))
	case types.UUID:
		return ofBytes(t.AppendBinary(nil, v))
	case types.Numeric:
		return ofNumeric(t.AppendBinary(nil, v))
	case types.Interval:
		return ofInterval(t.AppendBinary(nil, v))
	}
	if t.Element != nil {
		return ofItems(t.Element, v.List().Items)
	}
	if t.Category == types.CategoryString { // citext, whose sort key is in lower case
		return ofBytes([]byte(t.Order.SortKey(v).Str()))
	}
	return ofBytes(t.Order.AppendKey(nil, v))
}

// signed reads a big-endian integer of any width.
func signed(data []byte) int64 {
	n := int64(int8(data[0]))
	for _, b := range data[1:] {
		n = n<<8 | int64(b)
	}
	return n
}

// ofInteger folds the halves so that a number has one hash in every width.
func ofInteger(n int64) uint64 {
	high := uint32(n >> 32)
	if n < 0 {
		high = ^high
	}
	return ofBytes(binary.LittleEndian.AppendUint32(make([]byte, 0, 4), uint32(n)^high))
}

func ofFloat(f float64) uint64 {
	const quietNaN = 0x7ff8 << 48
	if f == 0 { // of either sign
		return seed
	}
	pattern := math.Float64bits(f)
	if math.IsNaN(f) {
		pattern = quietNaN
	}
	return ofBytes(binary.LittleEndian.AppendUint64(nil, pattern))
}

// ofNumeric takes the binary form: the number of digits, their weight, the sign, the scale, and digits in base 10000.
func ofNumeric(data []byte) uint64 {
	const specialSigns = 0xC0
	if data[4]&specialSigns == specialSigns {
		return seed
	}
	weight := signed(data[2:4])
	digits := data[8:]
	for len(digits) > 0 && signed(digits[:2]) == 0 {
		digits = digits[2:]
		weight--
	}
	for len(digits) > 0 && signed(digits[len(digits)-2:]) == 0 {
		digits = digits[:len(digits)-2]
	}
	if len(digits) == 0 {
		return seed - 1
	}
	for i := 0; i < len(digits); i += 2 {
		digits[i], digits[i+1] = digits[i+1], digits[i]
	}
	return ofBytes(digits) ^ uint64(weight)
}

// ofInterval takes the binary form: microseconds, days and months.
func ofInterval(data []byte) uint64 {
	const daysPerMonth, microsecondsPerDay = 30, 86_400_000_000
	days := signed(data[8:12]) + signed(data[12:])*daysPerMonth
	return ofInteger(signed(data[:8]) + days*microsecondsPerDay)
}

func ofItems(element *types.Type, items []types.Value) uint64 {
	hash := uint64(1)
	for _, item := range items {
		hash *= 31
		if !item.IsNull() {
			hash += ofValue(element, item)
		}
	}
	return hash
}
