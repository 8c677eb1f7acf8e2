package bitstring

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxLength bounds the length in a modifier.
const MaxLength = 83_886_080

// The types.
var (
	Bit     = define(types.Type{OID: 1560, ArrayOID: 1561, Name: "bit", SQLName: "bit"}, fitFixed)
	Varying = define(types.Type{OID: 1562, ArrayOID: 1563, Name: "varbit", SQLName: "bit varying", Preferred: true}, fitVarying)
)

func define(t types.Type, fit func(digits string, length int, explicit bool) (string, error)) typed.Type[string] {
	t.Category = types.CategoryBits
	t.Ordered = true
	t.Modifiers = &types.Modifiers{
		Pack: func(args []int32) (types.Modifier, error) {
			switch {
			case len(args) != 1:
				return 0, sqlerr.New(sqlerr.InvalidParameterValue, "invalid type modifier")
			case args[0] < 1:
				return 0, sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s must be at least 1", t.Name)
			case args[0] > MaxLength:
				return 0, sqlerr.New(sqlerr.InvalidParameterValue, "length for type %s cannot exceed %d", t.Name, MaxLength)
			}
			return types.Modifier(args[0]), nil
		},
		Format: func(length types.Modifier) string { return fmt.Sprintf("%s(%d)", t.SQLName, length) },
		Apply: func(v types.Value, length types.Modifier, explicit bool) (types.Value, error) {
			digits, err := fit(v.Str(), int(length), explicit)
			return types.NewString(digits), err
		},
	}
	return typed.String(nil).Define(t, typed.Forms[string]{
		Parse:  func(_ *types.Env, text string) string { return parse(text) },
		Format: func(_ *types.Env, digits string) string { return digits },
		Decode: decode,
		Encode: func(dst []byte, digits string) []byte {
			return appendPacked(typed.AppendInt32(dst, len(digits)), digits)
		},
	})
}

func fitFixed(digits string, length int, explicit bool) (string, error) {
	if len(digits) != length && !explicit {
		return "", sqlerr.New(sqlerr.StringDataLengthMismatch, "bit string length %d does not match type bit(%d)", len(digits), length)
	}
	return digits[:min(len(digits), length)] + zeros(length-len(digits)), nil
}

func fitVarying(digits string, length int, explicit bool) (string, error) {
	if len(digits) > length && !explicit {
		return "", sqlerr.New(sqlerr.StringDataRightTruncation, "bit string too long for type bit varying(%d)", length)
	}
	return digits[:min(len(digits), length)], nil
}

func zeros(count int) string { return strings.Repeat("0", max(count, 0)) }

// parse reads binary digits, perhaps after a b, or hexadecimal ones after an x.
func parse(text string) string {
	if text == "" || text[0] != 'x' && text[0] != 'X' {
		if text != "" && (text[0] == 'b' || text[0] == 'B') {
			text = text[1:]
		}
		for _, r := range strings.TrimLeft(text, "01") {
			typed.Fail(sqlerr.InvalidTextRepresentation, "\"%c\" is not a valid binary digit", r)
		}
		return text
	}
	typed.CheckSize(4 * len(text))
	var digits []byte
	for _, r := range text[1:] {
		n, err := strconv.ParseUint(string(r), 16, 4)
		if err != nil {
			typed.Fail(sqlerr.InvalidTextRepresentation, "\"%c\" is not a valid hexadecimal digit", r)
		}
		digits = appendDigits(digits, n, 4)
	}
	return string(digits)
}

// appendDigits appends the last so many bits of a number.
func appendDigits(digits []byte, n uint64, count int) []byte {
	for shift := count - 1; shift >= 0; shift-- {
		digits = append(digits, '0'+byte(n>>shift&1))
	}
	return digits
}

func decode(r *typed.Reader) string {
	length := r.Int32()
	if length < 0 || length > types.MaxValueSize {
		typed.Fail(sqlerr.InvalidBinaryRepresentation, "invalid length in external bit string")
	}
	var digits []byte
	for _, octet := range r.Bytes((length + 7) / 8) {
		digits = appendDigits(digits, uint64(octet), 8)
	}
	return string(digits[:length])
}

func appendPacked(dst []byte, digits string) []byte {
	for i := range len(digits) {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		dst[len(dst)-1] |= (digits[i] - '0') << (7 - i%8)
	}
	return dst
}
