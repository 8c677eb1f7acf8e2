package types

import (
	"encoding/hex"
	"strings"
)

// UUIDSize is the number of bytes in a uuid.
const UUIDSize = 16

// UUID is held as a string of its bytes.
var UUID = Define(Type{
	OID: 2950, ArrayOID: 2951, Name: "uuid", Size: UUIDSize, Layout: Layout{Length: UUIDSize, Align: 'c', Storage: 'p'},
	Category: CategoryUser, Ordered: true,
	Parse:        parseUUID,
	AppendText:   appendUUID,
	DecodeBinary: func(data []byte) (Value, error) { return NewString(string(data)), checkBinarySize(data, UUIDSize) },
	AppendBinary: appendBytes,
	AppendJSON: func(env *Env, dst []byte, v Value) []byte {
		return append(appendUUID(env, append(dst, '"'), v), '"')
	},
})

// parseUUID allows braces around the digits, and a hyphen after any group of four.
func parseUUID(_ *Env, text string) (Value, error) {
	rest := text
	if strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}") {
		rest = rest[1 : len(rest)-1]
	}
	var id [UUIDSize]byte
	for i := 0; i < UUIDSize; i += 2 {
		if i > 0 {
			rest = strings.TrimPrefix(rest, "-")
		}
		if len(rest) < 4 {
			return Null, InvalidInput("uuid", text)
		}
		if _, err := hex.Decode(id[i:], []byte(rest[:4])); err != nil {
			return Null, InvalidInput("uuid", text)
		}
		rest = rest[4:]
	}
	if rest != "" {
		return Null, InvalidInput("uuid", text)
	}
	return NewString(string(id[:])), nil
}

func appendUUID(_ *Env, dst []byte, v Value) []byte {
	rest := []byte(v.Str())
	for _, size := range [...]int{4, 2, 2, 2} {
		dst = append(hex.AppendEncode(dst, rest[:size]), '-')
		rest = rest[size:]
	}
	return hex.AppendEncode(dst, rest)
}
