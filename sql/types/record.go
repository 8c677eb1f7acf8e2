package types

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// MaxRecordDepth bounds records within records. Each level doubles the quotes
// in the text form.
const MaxRecordDepth = 16

const recordOID, recordArrayOID = 2249, 2287

// listLayout is that of a record, or of an array that may hold anything.
var listLayout = Layout{Length: -1, Align: 'd', Storage: 'x'}

// Field is one part of a record type.
type Field struct {
	Name     string   `json:"name"`
	Type     Ref      `json:"type"`
	Modifier Modifier `json:"modifier"`
	// Collation is set if it is not that of Type.
	Collation Collation `json:"collation,omitempty"`
}

// NewField returns a field without a modifier.
func NewField(name string, t *Type) Field {
	return Field{Name: name, Type: Ref{Type: t}, Modifier: NoModifier}
}

// NewRecord returns a record, and takes ownership of items.
func NewRecord(items []Value) Value { return NewList(List{Items: items}) }

// IsRecord reports whether t has Fields, though perhaps none.
func (t *Type) IsRecord() bool { return t.Fields != nil }

// Depth returns how many levels of records t has.
func (t *Type) Depth() int { return t.Innermost().depth }

// recordTypes holds each record type for as long as anything else does.
var recordTypes = struct {
	sync.Mutex
	byFields map[string]weak.Pointer[Type]
}{byFields: map[string]weak.Pointer[Type]{}}

// RecordOf returns the one anonymous record type with these fields.
func RecordOf(fields []Field) *Type {
	return internRecord(nil, fields, func() *Type {
		t := newRecordType(recordOID, recordArrayOID, "record", "record", fields)
		t.DecodeBinary = decodeAnonymous
		return t
	})
}

// internRecord returns the one type with a description and fields, which it builds if there is none.
func internRecord(description []byte, fields []Field, build func() *Type) *Type {
	for _, field := range fields {
		description = fmt.Appendf(description, "%q%p,%d%q", field.Name, field.Type.Type, field.Modifier, field.Collation)
	}
	key := string(description)
	recordTypes.Lock()
	defer recordTypes.Unlock()
	t := recordTypes.byFields[key].Value()
	if t == nil {
		t = build()
		recordTypes.byFields[key] = weak.Make(t)
		runtime.AddCleanup(t, forgetRecordType, key)
	}
	return t
}

func forgetRecordType(key string) {
	recordTypes.Lock()
	defer recordTypes.Unlock()
	if recordTypes.byFields[key].Value() == nil {
		delete(recordTypes.byFields, key)
	}
}

// IsAnonymous reports whether t came from RecordOf.
func (t *Type) IsAnonymous() bool { return t.OID == recordOID && t.IsRecord() }

// ErrAnonymousInput refuses to read a record whose type has no name.
var ErrAnonymousInput = sqlerr.New(sqlerr.FeatureNotSupported, "input of anonymous composite types is not implemented")

func decodeAnonymous([]byte) (Value, error) { return Null, ErrAnonymousInput }

// newRecordType returns a new record type, and its array.
func newRecordType(oid, arrayOID uint32, name, sqlName string, fields []Field) *Type {
	fields = append([]Field{}, fields...)
	t := Type{
		OID: oid, ArrayOID: arrayOID, Name: name, SQLName: sqlName, Category: CategoryComposite, Fields: fields, depth: 1,
		Layout: listLayout, RoutinePrefix: "record_", StableText: true, Order: recordOrder(fields), OperatorClass: "record_ops",
		Ordered:      !slices.ContainsFunc(fields, func(f Field) bool { return !f.Type.Ordered }),
		Parse:        func(env *Env, text string) (Value, error) { return parseRecord(env, fields, text) },
		AppendText:   func(env *Env, dst []byte, v Value) []byte { return appendRecordText(env, dst, fields, v.List()) },
		DecodeBinary: func(data []byte) (Value, error) { return decodeRecord(fields, data) },
		AppendBinary: func(dst []byte, v Value) []byte { return appendRecordBinary(dst, fields, v.List()) },
		AppendJSON: func(env *Env, dst []byte, v Value) []byte {
			appendField := func(dst []byte, t *Type, v Value) []byte { return appendJSONOrNull(env, dst, t, v) }
			return appendRecordJSON(dst, fields, v.List(), appendField)
		},
	}
	for _, field := range fields {
		t.depth = max(t.depth, field.Type.Depth()+1)
	}
	return Define(t)
}

func appendRecordJSON(dst []byte, fields []Field, l List, appendItem func([]byte, *Type, Value) []byte) []byte {
	start := len(dst)
	dst = append(dst, '{')
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(append(AppendJSONString(dst, field.Name), ':'), field.Type.Type, l.Items[i])
		limitText(len(dst) - start)
	}
	return append(dst, '}')
}

// FitRecord makes a record of items, each fitted to its field's modifier.
func FitRecord(fields []Field, items []Value) (_ Value, err error) {
	for i, field := range fields {
		if field.Modifier == NoModifier || items[i].IsNull() {
			continue
		}
		items[i], err = field.Type.Modifiers.Apply(items[i], field.Modifier, false)
		if err != nil {
			return Null, err
		}
	}
	return NewRecord(items), nil
}

// storeAnonymous stores an anonymous record type, or its array, as its name and then its fields.
func storeAnonymous(t *Type) ([]byte, error) {
	fields, err := json.Marshal(t.Innermost().Fields)
	return append([]byte(t.Name), fields...), err
}

// loadAnonymous reads what storeAnonymous wrote, or returns nil for anything else.
func loadAnonymous(stored string) *Type {
	stored, isArray := strings.CutPrefix(stored, "_")
	stored, isRecord := strings.CutPrefix(stored, "record")
	var fields []Field
	switch {
	case !isRecord || json.Unmarshal([]byte(stored), &fields) != nil:
		return nil
	case isArray:
		return RecordOf(fields).Array
	}
	return RecordOf(fields)
}
