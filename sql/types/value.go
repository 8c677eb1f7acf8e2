package types

import (
	"math"
	"unsafe"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/jsondoc"
)

// Kind is the physical representation of a Value.
type Kind uint8

// The kinds of Value.
const (
	KindNull Kind = iota
	KindBool
	KindInt // also dates and timestamps
	KindFloat
	KindNumeric
	KindString // also json
	KindInterval
	KindList // an array or a record

	// These are strings too, but do not compare as their bytes do.
	KindPadded // char(n): trailing spaces do not count
	KindLabel  // an enum's: by rank
	KindJSONB  // its canonical text, which may have an outline after it
)

// Value is one immutable SQL value in three words. The zero Value is NULL.
// Calling the accessor of another kind is a bug in the caller.
type Value struct {
	_   [0]func()      // == would compare pointers: use an Order
	ptr unsafe.Pointer // a string's bytes, a wide numeric, a Duration or a List
	n   int64          // an integer, a float's bits, a string's length, or a coefficient
	form
}

// form is apart because Go keeps only structs of up to four fields in registers.
type form struct {
	kind  Kind
	scale int32 // of a compact numeric, a label's rank, or the size of a jsonb's outline
}

// Null is the SQL NULL of every type.
var Null Value

// Duration is the value of an interval. Months and days stay apart from the
// time because their length depends on the date they are added to.
type Duration struct {
	Months, Days int32
	Micros       int64
}

// NewBool returns a boolean.
func NewBool(b bool) Value {
	if b {
		return Value{form: form{kind: KindBool}, n: 1}
	}
	return Value{form: form{kind: KindBool}}
}

// NewInt returns an integer of any width, a date or a timestamp.
func NewInt(n int64) Value { return Value{form: form{kind: KindInt}, n: n} }

// NewFloat returns a float. A real must already be rounded to 32 bits.
func NewFloat(f float64) Value {
	return Value{form: form{kind: KindFloat}, n: int64(math.Float64bits(f))}
}

// NewString returns a value of any type that is held as a string.
func NewString(s string) Value {
	return Value{form: form{kind: KindString}, ptr: unsafe.Pointer(unsafe.StringData(s)), n: int64(len(s))}
}

// NewPadded returns a char(n).
func NewPadded(s string) Value { return NewString(s).as(KindPadded) }

// NewJSONB returns a jsonb, of text that is already canonical.
func NewJSONB(s string) Value { return NewString(s).as(KindJSONB) }

// newOutlinedJSONB returns the jsonb whose text is the first size bytes of data, and whose outline is the rest.
func newOutlinedJSONB(data string, size int) Value {
	v := NewJSONB(data[:size])
	v.scale = int32(len(data) - size)
	return v
}

// outline returns a jsonb's outline, if it was stored with one.
func (v Value) outline() string { return unsafe.String((*byte)(v.ptr), v.n+int64(v.scale))[v.n:] }

// Document returns a json or a jsonb to read parts of. Str returns its text.
func (v Value) Document() jsondoc.Value {
	if v.kind == KindJSONB {
		return jsondoc.WithOutline(v.Str(), v.outline())
	}
	return jsondoc.Of(v.Str())
}

// NewLabel returns a value of an enum.
func NewLabel(label string, rank int32) Value {
	v := NewString(label).as(KindLabel)
	v.scale = rank
	return v
}

func (v Value) as(kind Kind) Value {
	v.kind = kind
	return v
}

// NewInterval returns an interval.
func NewInterval(d Duration) Value {
	return Value{form: form{kind: KindInterval}, ptr: unsafe.Pointer(&d)}
}

// NewCompactNumeric returns coefficient / 10^scale without allocating. The
// scale, which is the number of digits shown after the point, is not negative.
func NewCompactNumeric(coefficient int64, scale int32) Value {
	return Value{form: form{KindNumeric, scale}, n: coefficient}
}

// NewNumeric returns a numeric and takes ownership of d. A finite d has an
// exponent of zero or less, which is minus the scale.
func NewNumeric(d *apd.Decimal) Value {
	if d.Form != apd.Finite || !d.Coeff.IsInt64() {
		return Value{form: form{kind: KindNumeric}, ptr: unsafe.Pointer(d)}
	}
	if d.Negative {
		return NewCompactNumeric(-d.Coeff.Int64(), -d.Exponent)
	}
	return NewCompactNumeric(d.Coeff.Int64(), -d.Exponent)
}

// Kind returns the value's representation.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.kind == KindNull }

// Bool returns a boolean. NULL gives false, as it does in a WHERE clause.
func (v Value) Bool() bool { return v.n != 0 }

// Int returns an integer, date or timestamp.
func (v Value) Int() int64 { return v.n }

// Float returns a float.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.n)) }

// Str returns the bytes of any kind of string.
func (v Value) Str() string {
	if v.kind < KindPadded {
		v.mustBe(KindString)
	}
	return unsafe.String((*byte)(v.ptr), v.n)
}

// Interval returns an interval.
func (v Value) Interval() Duration {
	v.mustBe(KindInterval)
	return *(*Duration)(v.ptr)
}

// CompactNumeric returns the parts of a numeric that is finite and whose
// coefficient fits in 64 bits.
func (v Value) CompactNumeric() (coefficient int64, scale int32, ok bool) {
	return v.n, v.scale, v.ptr == nil
}

// Numeric returns a numeric, which the caller must not modify.
func (v Value) Numeric() *apd.Decimal {
	v.mustBe(KindNumeric)
	if v.ptr == nil {
		return apd.New(v.n, -v.scale)
	}
	return (*apd.Decimal)(v.ptr)
}

// Inline reports whether v points to nothing, so that its Footprint is the least there is.
func (v Value) Inline() bool { return v.ptr == nil }

// Footprint estimates the bytes of memory that holding v takes.
func (v Value) Footprint() int {
	size := int(unsafe.Sizeof(v))
	switch {
	case v.kind == KindJSONB:
		return size + int(v.n) + int(v.scale)
	case v.kind == KindString || v.kind >= KindPadded:
		return size + int(v.n)
	case v.kind == KindList:
		for _, item := range v.List().Items {
			size += item.Footprint()
		}
	case v.kind == KindNumeric && v.ptr != nil:
		return size + int(v.Numeric().Size())
	}
	return size
}

// mustBe turns a mistyped access into a panic, which fails one statement,
// where it would otherwise read foreign memory.
func (v Value) mustBe(kind Kind) {
	if v.kind != kind {
		panic("types: value read as another kind")
	}
}

// NullIfEmpty returns a string, or NULL for an empty one.
func NullIfEmpty(s string) Value {
	if s == "" {
		return Null
	}
	return NewString(s)
}
