package types

import (
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

var (
	errBinaryTooShort = sqlerr.New(sqlerr.ProtocolViolation, "insufficient data left in message")
	errBinaryTooLong  = sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

// InvalidInput is the error for text that is not a value of a type.
func InvalidInput(typeName, text string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, typeName, text)
}

func trimBlanks(text string) string { return strings.Trim(text, " \t\n\r\v\f") }

func cutSign(text string) (rest string, negative bool) {
	rest, negative = strings.CutPrefix(text, "-")
	if negative {
		return rest, true
	}
	return strings.TrimPrefix(text, "+"), false
}

// cutRadix removes the 0x, 0o or 0b that gives a whole number its base, and the
// underscore that may follow it.
func cutRadix(text string) (rest string, base int) {
	if len(text) < 2 || text[0] != '0' {
		return text, 10
	}
	switch text[1] {
	case 'x', 'X':
		base = 16
	case 'o', 'O':
		base = 8
	case 'b', 'B':
		base = 2
	default:
		return text, 10
	}
	return strings.TrimPrefix(text[2:], "_"), base
}

// plainDigits checks a run of one or more digits, and drops the single
// underscores that may stand between them.
func plainDigits(text string, base int) (digits string, ok bool) {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '_':
			if i == 0 || i == len(text)-1 || text[i-1] == '_' {
				return "", false
			}
		case '0' <= c && c <= '9' && int(c-'0') < base:
		case base == 16 && ('a' <= c && c <= 'f' || 'A' <= c && c <= 'F'):
		default:
			return "", false
		}
	}
	return strings.ReplaceAll(text, "_", ""), text != ""
}

func checkBinarySize(data []byte, size int) error {
	switch {
	case len(data) < size:
		return errBinaryTooShort
	case len(data) > size:
		return errBinaryTooLong
	}
	return nil
}

// decodeBigEndian reads a signed integer that fills data.
func decodeBigEndian(data []byte, size int) (int64, error) {
	if err := checkBinarySize(data, size); err != nil {
		return 0, err
	}
	n := int64(int8(data[0]))
	for _, b := range data[1:] {
		n = n<<8 | int64(b)
	}
	return n, nil
}

func appendBigEndian(dst []byte, n int64, size int) []byte {
	for i := size - 1; i >= 0; i-- {
		dst = append(dst, byte(n>>(8*i)))
	}
	return dst
}
