package types

import (
	"strconv"
	"strings"
)

// Bool is the boolean type.
var Bool = Define(Type{
	OID: 16, ArrayOID: 1000, Name: "bool", SQLName: "boolean", Size: 1, RoutinePrefix: "bool",
	Category: CategoryBool, Preferred: true, Ordered: true,
	Parse: parseBool,
	AppendText: func(_ *Env, dst []byte, v Value) []byte {
		return append(dst, strconv.FormatBool(v.Bool())[0])
	},
	DecodeBinary: func(data []byte) (Value, error) {
		n, err := decodeBigEndian(data, 1)
		return NewBool(n != 0), err
	},
	AppendBinary: func(dst []byte, v Value) []byte { return append(dst, byte(v.n)) },
	AppendJSON:   func(_ *Env, dst []byte, v Value) []byte { return strconv.AppendBool(dst, v.Bool()) },
})

// parseBool accepts any prefix that only one of the words has.
func parseBool(_ *Env, text string) (Value, error) {
	word := strings.ToLower(trimBlanks(text))
	begins := func(full string) bool { return strings.HasPrefix(full, word) }
	isTrue := begins("true") || begins("yes") || begins("on") || begins("1")
	isFalse := begins("false") || begins("no") || begins("off") || begins("0")
	if isTrue == isFalse {
		return Null, InvalidInput("boolean", text)
	}
	return NewBool(isTrue), nil
}
