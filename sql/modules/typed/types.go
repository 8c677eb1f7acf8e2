package typed

import (
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Type is a SQL type whose values, apart from NULL, are worked on as a T.
type Type[T any] struct {
	*types.Type
	Get func(types.Value) T
	Put func(T) types.Value
}

// The built-in types that modules take and return.
var (
	Bool    = Type[bool]{types.Bool, types.Value.Bool, types.NewBool}
	Int2    = Integer(types.Int2)
	Int4    = Integer(types.Int4)
	Int8    = Integer(types.Int8)
	Float4  = Type[float64]{types.Float4, types.Value.Float, func(f float64) types.Value { return types.NewFloat(float64(float32(f))) }}
	Float8  = Type[float64]{types.Float8, types.Value.Float, types.NewFloat}
	Numeric = Type[*apd.Decimal]{types.Numeric, types.Value.Numeric, types.NewNumeric}
	Text    = String(types.Text)
	Bytea   = String(types.Bytea)
	JSON    = String(types.JSON)
	JSONB   = Type[string]{types.JSONB, types.Value.Str, func(document string) types.Value { return Must(types.ToJSONB(document)) }}
	// Texts leaves out an array's NULLs.
	Texts = ArrayOf(Text)
)

// Integer is for a type that is held as one.
func Integer(t *types.Type) Type[int64] { return Type[int64]{t, types.Value.Int, types.NewInt} }

// String is for a type that is held as one.
func String(t *types.Type) Type[string] { return Type[string]{t, types.Value.Str, NewString} }

// NewString refuses a value that is too large.
func NewString(s string) types.Value {
	CheckSize(len(s))
	return types.NewString(s)
}

// CheckSize refuses a value of so many bytes, before it is made.
func CheckSize(bytes int) {
	if bytes > types.MaxValueSize {
		Fail(sqlerr.ProgramLimitExceeded, "a value can have at most %d bytes", types.MaxValueSize)
	}
}

// Raw leaves values as they are, so that a result may be NULL.
func Raw(t *types.Type) Type[types.Value] {
	same := func(v types.Value) types.Value { return v }
	return Type[types.Value]{t, same, same}
}

// ArrayOf returns the type of arrays, as lists of the items that are not NULL.
func ArrayOf[T any](item Type[T]) Type[[]T] {
	get := func(array types.Value) (items []T) {
		for _, v := range array.List().Items {
			if !v.IsNull() {
				items = append(items, item.Get(v))
			}
		}
		return items
	}
	put := func(items []T) types.Value { return types.NewArray(Map(items, item.Put)) }
	return Type[[]T]{item.Array, get, put}
}

// Parsed is for a type that is held as a string, which parse takes apart. That is done once for a string that comes row after row,
// so nothing may modify the result.
func Parsed[T any](parse func(string) T, write func(T) string) Type[T] {
	type entry struct {
		text   string
		parsed T
	}
	var last atomic.Pointer[entry]
	get := func(v types.Value) T {
		if known := last.Load(); known != nil && known.text == v.Str() {
			return known.parsed
		}
		text := strings.Clone(v.Str())
		parsed := parse(text)
		if len(text) <= maxRemembered {
			last.Store(&entry{text, parsed})
		}
		return parsed
	}
	return Type[T]{Get: get, Put: func(v T) types.Value { return NewString(write(v)) }}
}

// maxRemembered bounds the text that Parsed keeps outside any budget.
const maxRemembered = 64 << 10

// Forms are how a type's values are read and written.
type Forms[T any] struct {
	Parse  func(env *types.Env, text string) T
	Format func(env *types.Env, v T) string
	// Without Decode and Encode, the binary form is the text after a byte for version 1.
	Decode func(*Reader) T
	Encode func(dst []byte, v T) []byte
}

// Define returns a new type, which is held as t says.
func (t Type[T]) Define(definition types.Type, forms Forms[T]) Type[T] {
	if forms.Decode == nil {
		forms.Decode = func(r *Reader) T {
			if version := r.Byte(); version != 1 {
				Fail(sqlerr.InvalidBinaryRepresentation, "unsupported %s version number %d", definition.Name, version)
			}
			return forms.Parse(nil, r.Text(r.Len()))
		}
		forms.Encode = func(dst []byte, v T) []byte { return append(append(dst, 1), forms.Format(nil, v)...) }
	}
	definition.Parse = func(env *types.Env, text string) (_ types.Value, err error) {
		defer sqlerr.Catch(&err)
		return t.Put(forms.Parse(env, text)), nil
	}
	definition.DecodeBinary = func(data []byte) (_ types.Value, err error) {
		defer sqlerr.Catch(&err)
		r := &Reader{data}
		v := forms.Decode(r)
		if r.Len() > 0 {
			Fail(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format")
		}
		return t.Put(v), nil
	}
	definition.AppendText = func(env *types.Env, dst []byte, v types.Value) []byte {
		return append(dst, forms.Format(env, t.Get(v))...)
	}
	definition.AppendBinary = func(dst []byte, v types.Value) []byte { return forms.Encode(dst, t.Get(v)) }
	t.Type = types.Define(definition)
	return t
}

// Fail ends the function or the input that is in progress with an error.
func Fail(code sqlerr.Code, format string, args ...any) {
	sqlerr.Abort(sqlerr.New(code, format, args...))
}

// Must fails if there is an error.
func Must[T any](v T, err error) T {
	if err != nil {
		sqlerr.Abort(err)
	}
	return v
}

// Map converts each of a list.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Blanks are the characters that input skips.
const Blanks = " \t\n\r\v\f"

// IsBlank reports whether a byte is one of Blanks.
func IsBlank(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }
