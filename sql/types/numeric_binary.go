package types

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/decimal"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// A binary numeric is 16-bit words: the number of groups, the weight of the
// first, the sign and the scale, and then the groups, of four digits each.
const (
	numericHeaderSize = 8
	groupDigits       = 4

	signPositive         = 0x0000
	signNegative         = 0x4000
	signNaN              = 0xC000
	signPositiveInfinity = 0xD000
	signNegativeInfinity = 0xF000
)

func appendNumericBinary(dst []byte, v Value) []byte {
	d := v.Numeric()
	switch numericClass(d) {
	case notANumber:
		return appendWords(dst, 0, 0, signNaN, 0)
	case positiveInfinity:
		return appendWords(dst, 0, 0, signPositiveInfinity, 0)
	case negativeInfinity:
		return appendWords(dst, 0, 0, signNegativeInfinity, 0)
	case zeroNumeric:
		return appendWords(dst, 0, 0, signPositive, decimal.Scale(d))
	}
	sign, scale := signPositive, decimal.Scale(d)
	if d.Negative {
		sign = signNegative
	}
	toWholeGroups := func(digits int) string { return "000"[:-digits&(groupDigits-1)] }
	digits := d.Coeff.String() + toWholeGroups(scale)
	digits = toWholeGroups(len(digits)) + digits
	weight := (len(digits)-scale-len(toWholeGroups(scale)))/groupDigits - 1
	for strings.HasSuffix(digits, "0000") {
		digits = digits[:len(digits)-groupDigits]
	}
	dst = appendWords(dst, len(digits)/groupDigits, weight, sign, scale)
	for ; digits != ""; digits = digits[groupDigits:] {
		group, _ := strconv.Atoi(digits[:groupDigits])
		dst = appendWords(dst, group)
	}
	return dst
}

func appendWords(dst []byte, words ...int) []byte {
	for _, word := range words {
		dst = binary.BigEndian.AppendUint16(dst, uint16(word))
	}
	return dst
}

func decodeNumeric(data []byte) (Value, error) {
	if len(data) < numericHeaderSize {
		return Null, errBinaryTooShort
	}
	word := func(i int) int { return int(binary.BigEndian.Uint16(data[2*i:])) }
	groups := word(0)
	weight := int(int16(word(1)))
	sign := word(2)
	scale := word(3)
	if err := checkBinarySize(data, numericHeaderSize+2*groups); err != nil {
		return Null, err
	}
	switch {
	case sign == signNaN:
		return NewNumeric(decimal.NaN()), nil
	case sign == signPositiveInfinity || sign == signNegativeInfinity:
		return NewNumeric(decimal.Infinity(sign == signNegativeInfinity)), nil
	case sign != signPositive && sign != signNegative:
		return Null, invalidNumericField("sign")
	case scale > decimal.MaxScale:
		return Null, invalidNumericField("scale")
	}
	digits := []byte{'0'}
	for i := range groups {
		group := word(numericHeaderSize/2 + i)
		if group > 9999 {
			return Null, invalidNumericField("digit")
		}
		digits = fmt.Appendf(digits, "%04d", group)
	}
	given := (groups - 1 - weight) * groupDigits
	if hidden := given - scale; hidden > 0 {
		digits = digits[:max(len(digits)-hidden, 1)]
		given = scale
	}
	v, err := numericFromDigits(string(digits), 10, given, sign == signNegative)
	if err != nil {
		return Null, err
	}
	return NewNumeric(decimal.Round(v.Numeric(), scale, decimal.TowardZero)), nil
}

func invalidNumericField(field string) error {
	return sqlerr.New(sqlerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, field)
}
