package types

import (
	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// JSON is the json type: text that has been checked, and is kept as written.
var JSON = Define(Type{
	OID: 114, ArrayOID: 199, Name: "json", Size: -1, Category: CategoryUser,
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

// jsonbVersion starts the binary form of jsonb, which is otherwise its text.
const jsonbVersion = 1

// JSONB is the jsonb type, held as the text that it prints. It is stored with an outline, which Document finds parts by.
var JSONB = Define(Type{
	OID: 3802, ArrayOID: 3807, Name: "jsonb", Size: -1, Category: CategoryUser, Ordered: true,
	Parse:      parseJSONB,
	AppendText: appendVerbatim,
	DecodeBinary: func(data []byte) (Value, error) {
		if len(data) == 0 {
			return Null, errBinaryTooShort
		}
		if data[0] != jsonbVersion {
			return Null, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "unsupported jsonb version number %d", data[0])
		}
		v, err := decodeString(data[1:])
		if err != nil {
			return Null, err
		}
		return parseJSONB(nil, v.Str())
	},
	AppendBinary: func(dst []byte, v Value) []byte { return append(append(dst, jsonbVersion), v.Str()...) },
	AppendJSON:   appendVerbatim,
})

func parseJSON(_ *Env, text string) (Value, error) {
	if err := jsondoc.Check(text); err != nil {
		return Null, err
	}
	return NewString(text), nil
}

func parseJSONB(_ *Env, text string) (Value, error) {
	if err := jsondoc.Check(text); err != nil {
		return Null, err
	}
	return ToJSONB(text)
}

// ToJSONB returns the jsonb of a document that is valid and within the limits.
func ToJSONB(document string) (Value, error) {
	canonical, err := jsondoc.Of(document).Canonical()
	if err != nil {
		return Null, err
	}
	return NewJSONB(canonical), nil
}

// AppendJSONString quotes s as to_json does.
func AppendJSONString(dst []byte, s string) []byte { return jsondoc.AppendQuoted(dst, s) }

// AppendJSONValue is AppendJSON for a value that may be NULL. It can quote the
// numbers that JavaScript would round.
func (t *Type) AppendJSONValue(env *Env, dst []byte, v Value, quoteNumbers bool) []byte {
	switch {
	case v.IsNull():
		return append(dst, "null"...)
	case quoteNumbers && (t == Int8 || t == Numeric):
		return append(t.AppendText(env, append(dst, '"'), v), '"')
	case quoteNumbers && t.Element != nil:
		appendItem := func(dst []byte, item Value) []byte { return t.Element.AppendJSONValue(env, dst, item, true) }
		return v.List().AppendNested(dst, '[', ']', appendItem)
	case quoteNumbers && t.IsRecord():
		appendField := func(dst []byte, t *Type, v Value) []byte { return t.AppendJSONValue(env, dst, v, true) }
		return appendRecordJSON(dst, t.Fields, v.List(), appendField)
	}
	return t.AppendJSON(env, dst, v)
}
