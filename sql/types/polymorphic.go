package types

import (
	"cmp"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The types that stand for others in a function's signature. No value has one.
var (
	// All uses of AnyElement, AnyNonArray and AnyEnum in a signature, and the
	// elements of AnyArray, stand for one type.
	AnyElement  = definePlaceholder(Type{OID: 2283, Name: "anyelement"})
	AnyArray    = definePlaceholder(Type{OID: 2277, Name: "anyarray", Layout: listLayout, OperatorClass: "array_ops"})
	AnyNonArray = definePlaceholder(Type{OID: 2776, Name: "anynonarray"})
	AnyEnum     = definePlaceholder(Type{OID: 3500, Name: "anyenum", OperatorClass: "enum_ops"})
	// AnyCompatible, and the elements of AnyCompatibleArray, stand for the common
	// type of the arguments.
	AnyCompatible      = definePlaceholder(Type{OID: 5077, Name: "anycompatible"})
	AnyCompatibleArray = definePlaceholder(Type{OID: 5078, Name: "anycompatiblearray", Layout: listLayout})
	// AnyCompatibleNonArray is AnyCompatible, where the common type must not be an array.
	AnyCompatibleNonArray = definePlaceholder(Type{OID: 5079, Name: "anycompatiblenonarray"})

	// AnyRecord stands for any record type, and each use for its own. As a result,
	// it leaves the fields to the caller's column definition list.
	AnyRecord = defineOpaqueRecord()
)

func definePlaceholder(t Type) *Type {
	t.Category = CategoryPseudo
	t.StableText = true
	t.Layout = cmp.Or(t.Layout, usualLayout(4))
	return defineString(t)
}

// IsPlaceholder reports whether t only stands for other types.
func (t *Type) IsPlaceholder() bool {
	return t.Innermost().Category == CategoryPseudo && t != Void && t != Trigger
}

// Family returns AnyElement or AnyCompatible, whichever a polymorphic type is resolved together with, and nil for any other type.
func (t *Type) Family() *Type {
	switch t {
	case AnyElement, AnyArray, AnyNonArray, AnyEnum:
		return AnyElement
	case AnyCompatible, AnyCompatibleArray, AnyCompatibleNonArray:
		return AnyCompatible
	}
	return nil
}

// IsArrayPlaceholder reports whether t stands for an array of what its Family stands for.
func (t *Type) IsArrayPlaceholder() bool { return t == AnyArray || t == AnyCompatibleArray }

// OpaqueRecord returns a record of type t as a value of AnyRecord, for a function whose fields no plan knows.
// A plan can only write it out, so it holds its text, binary and JSON forms. For OpenRecord, its type and its value follow.
func OpaqueRecord(env *Env, t *Type, record Value) Value {
	if record.IsNull() {
		return Null
	}
	text := NewString(t.Text(env, record))
	binary := NewString(string(t.AppendBinary(nil, record)))
	json := NewString(string(t.AppendJSON(env, nil, record)))
	stored, err := Ref{Type: t}.MarshalText()
	if err != nil {
		sqlerr.Abort(err)
	}
	return NewRecord([]Value{text, binary, json, NewString(string(stored)), record})
}

// OpenRecord returns what an OpaqueRecord that is not NULL was made of.
func OpenRecord(opaque Value) (*Type, Value) {
	items := opaque.List().Items
	var t Ref
	if err := t.UnmarshalText([]byte(items[3].Str())); err != nil {
		sqlerr.Abort(err)
	}
	return t.Type, items[4]
}

// ErrOpaqueRecord refuses any other use of one.
var ErrOpaqueRecord = sqlerr.Unsupported("using the fields of a record whose type is not declared").
	WithHint("Call the function in the FROM clause with a column definition list, or give it OUT parameters.")

func defineOpaqueRecord() *Type {
	return Define(Type{
		OID: recordOID, ArrayOID: recordArrayOID, Name: "record", Layout: listLayout, OperatorClass: "record_ops",
		Category: CategoryPseudo, StableText: true,
		Parse:        func(*Env, string) (Value, error) { return Null, ErrAnonymousInput },
		DecodeBinary: decodeAnonymous,
		AppendText:   func(_ *Env, dst []byte, v Value) []byte { return append(dst, v.List().Items[0].Str()...) },
		AppendBinary: func(dst []byte, v Value) []byte { return append(dst, v.List().Items[1].Str()...) },
		AppendJSON:   func(_ *Env, dst []byte, v Value) []byte { return append(dst, v.List().Items[2].Str()...) },
	})
}
