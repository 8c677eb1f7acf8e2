package types

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Bytea is held as a string, which need not be text.
var Bytea = Define(Type{
	OID: 17, ArrayOID: 1001, Name: "bytea", Size: -1, RoutinePrefix: "bytea",
	Category: CategoryUser, Ordered: true,
	Parse: func(_ *Env, text string) (Value, error) {
		if digits, isHex := strings.CutPrefix(text, `\x`); isHex {
			return DecodeHex(digits)
		}
		return DecodeEscaped(text)
	},
	AppendText:   appendBytea,
	DecodeBinary: func(data []byte) (Value, error) { return NewString(string(data)), nil },
	AppendBinary: appendBytes,
})

func appendBytea(env *Env, dst []byte, v Value) []byte {
	if env.EscapeBytea {
		return AppendEscaped(dst, v.Str(), func(c byte) bool { return ' ' <= c && c <= '~' })
	}
	return hex.AppendEncode(append(dst, `\x`...), []byte(v.Str()))
}

// DecodeHex reads a bytea from pairs of digits, with white space allowed between pairs.
func DecodeHex(text string) (Value, error) {
	decoded := make([]byte, 0, len(text)/2)
	for {
		if text = strings.TrimLeft(text, " \t\n\r"); text == "" {
			return NewString(string(decoded)), nil
		}
		var pair byte
		for range 2 {
			if text == "" {
				return Null, sqlerr.New(sqlerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
			}
			digit, err := strconv.ParseUint(text[:1], 16, 8)
			if err != nil {
				r, _ := utf8.DecodeRuneInString(text)
				return Null, sqlerr.New(sqlerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, r)
			}
			pair = pair<<4 | byte(digit)
			text = text[1:]
		}
		decoded = append(decoded, pair)
	}
}

// DecodeEscaped reads a bytea in which a backslash is doubled or starts three octal digits.
func DecodeEscaped(text string) (Value, error) {
	var decoded strings.Builder
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		decoded.WriteString(plain)
		if !escaped {
			return NewString(decoded.String()), nil
		}
		code, size := uint64('\\'), 1
		if !strings.HasPrefix(rest, `\`) {
			var err error
			size = 3
			code, err = strconv.ParseUint(rest[:min(size, len(rest))], 8, 8)
			if err != nil || len(rest) < size {
				return Null, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
			}
		}
		decoded.WriteByte(byte(code))
		text = rest[size:]
	}
}

// AppendEscaped is the reverse of DecodeEscaped. It writes in octal each byte that is not plain.
func AppendEscaped(dst []byte, data string, plain func(byte) bool) []byte {
	for _, c := range []byte(data) {
		switch {
		case c == '\\':
			dst = append(dst, c, c)
		case plain(c):
			dst = append(dst, c)
		default:
			dst = append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		}
	}
	return dst
}
