package types

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// MaxJSONDepth bounds the nesting of arrays and objects in json input. It must
// not exceed the bound of encoding/json.
const MaxJSONDepth = 10_000

// ErrJSONTooDeep refuses json that is nested beyond MaxJSONDepth.
var ErrJSONTooDeep = sqlerr.New(sqlerr.StatementTooComplex, "json is nested more than %d levels deep", MaxJSONDepth)

// JSON is the json type: text that has been checked, and is kept as written.
var JSON = define(Type{
	OID: 114, Name: "json", SQLName: "json", Size: -1, Category: CategoryUser,
	Parse:      parseJSON,
	AppendText: appendVerbatim,
	DecodeBinary: func(data []byte) (Value, error) {
		v, err := decodeString(data)
		if err != nil {
			return Null, err
		}
		return parseJSON(nil, v.Str())
	},
	AppendBinary: func(dst []byte, v Value) []byte { return append(dst, v.Str()...) },
	AppendJSON:   appendVerbatim,
})

func parseJSON(_ *Env, text string) (Value, error) {
	if len(text) > MaxJSONDepth && nestsTooDeeply(text) {
		return Null, ErrJSONTooDeep
	}
	if data := []byte(text); !json.Valid(data) {
		cause := json.Unmarshal(data, new(json.RawMessage))
		return Null, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type json").
			WithDetail("The text is not JSON: %v.", cause)
	}
	return NewString(text), nil
}

func nestsTooDeeply(text string) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= MaxJSONDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '[' || c == '{'):
			depth++
		case !quoted && (c == ']' || c == '}'):
			depth--
		}
	}
	return depth > MaxJSONDepth
}

// The characters that JSON escapes by a letter, and those letters.
const jsonSpecials, jsonEscapes = "\"\\\b\f\n\r\t", `"\bfnrt`

// JSONStringSize returns the bytes that AppendJSONString appends.
func JSONStringSize(s string) int {
	size := len(s) + len(`""`)
	for i := range len(s) {
		switch c := s[i]; {
		case c >= ' ' && c != '"' && c != '\\':
		case strings.IndexByte(jsonSpecials, c) >= 0:
			size++
		default:
			size += len("u0000")
		}
	}
	return size
}

// AppendJSONString quotes s as to_json does, escaping only what JSON requires.
func AppendJSONString(dst []byte, s string) []byte {
	dst = append(dst, '"')
	for i := range len(s) {
		if c := s[i]; c >= ' ' && c != '"' && c != '\\' {
			dst = append(dst, c)
		} else if at := strings.IndexByte(jsonSpecials, c); at >= 0 {
			dst = append(dst, '\\', jsonEscapes[at])
		} else {
			dst = fmt.Appendf(dst, `\u%04x`, c)
		}
	}
	return append(dst, '"')
}

// AppendJSONValue is AppendJSON for a value that may be NULL. It can quote the
// numbers that JavaScript would round.
func (t *Type) AppendJSONValue(env *Env, dst []byte, v Value, quoteNumbers bool) []byte {
	switch {
	case v.IsNull():
		return append(dst, "null"...)
	case quoteNumbers && (t == Int8 || t == Numeric):
		return append(t.AppendText(env, append(dst, '"'), v), '"')
	case quoteNumbers && t.Element != nil:
		return v.List().AppendNested(dst, '[', ']', func(dst []byte, item Value) []byte { return t.Element.AppendJSONValue(env, dst, item, true) })
	case quoteNumbers && t.IsRecord():
		return appendRecordJSON(dst, t.Fields, v.List(), func(dst []byte, t *Type, v Value) []byte { return t.AppendJSONValue(env, dst, v, true) })
	}
	return t.AppendJSON(env, dst, v)
}
