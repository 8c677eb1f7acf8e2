package types

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// The bounds on one array.
const (
	MaxArrayDimensions = 6
	MaxArrayItems      = 1 << 24
)

// MaxListSize bounds the Footprint of an array or a record that is made of other values.
const MaxListSize = 512 << 20

// CheckListSize refuses a size beyond MaxListSize.
func CheckListSize(size int) error {
	if size > MaxListSize {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "array or record exceeds the maximum size (%d bytes)", MaxListSize)
	}
	return nil
}

// limitText aborts the writing of a list, whose text can be far larger than its value:
// a numeric has many zeros, and each level of records doubles the quotes.
func limitText(size int) {
	if size > MaxListSize {
		sqlerr.Abort(CheckListSize(size))
	}
}

// ErrArrayTooLarge refuses an array of more than MaxArrayItems.
var ErrArrayTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", MaxArrayItems)

// arrayOf returns the array type of t, which is otherwise complete.
func arrayOf(t *Type) *Type {
	array := &Type{
		OID: t.ArrayOID, Name: "_" + t.Name, SQLName: t.SQLName + "[]", Size: -1, Category: CategoryArray, Element: t,
		Ordered: t.Ordered, Order: arrayOrder(t.Order), OperatorClass: "array_ops",
		StableText: t.StableText, Layout: usualLayout(-1), RoutinePrefix: "array_",
	}
	if t.Layout.Align == 'd' {
		array.Layout.Align = 'd'
	}
	array.Parse = func(env *Env, text string) (Value, error) { return parseArray(env, t, text) }
	array.AppendText = func(env *Env, dst []byte, v Value) []byte { return appendArrayText(env, dst, t, v.List()) }
	array.DecodeBinary = func(data []byte) (Value, error) { return decodeArray(t, data) }
	array.AppendBinary = func(dst []byte, v Value) []byte { return appendArrayBinary(dst, t, v.List()) }
	array.AppendJSON = func(env *Env, dst []byte, v Value) []byte {
		return v.List().AppendNested(dst, '[', ']', func(dst []byte, item Value) []byte { return appendJSONOrNull(env, dst, t, item) })
	}
	if t.Modifiers != nil {
		array.Modifiers = elementModifiers(t.Modifiers)
	}
	return array
}

func appendJSONOrNull(env *Env, dst []byte, t *Type, v Value) []byte {
	if v.IsNull() {
		return append(dst, "null"...)
	}
	return t.AppendJSON(env, dst, v)
}

func elementModifiers(element *Modifiers) *Modifiers {
	modifiers := *element
	modifiers.Format = func(mod Modifier) string { return element.Format(mod) + "[]" }
	modifiers.Apply = func(v Value, mod Modifier, explicit bool) (Value, error) {
		return v.List().Map(func(item Value) (Value, error) { return element.Apply(item, mod, explicit) })
	}
	return &modifiers
}

// Innermost returns the element type of an array type, and any other type itself.
func (t *Type) Innermost() *Type {
	if t.Element != nil {
		return t.Element
	}
	return t
}

// ArrayType returns the type of an array of t's values. An array of arrays has
// their own type, and one more dimension.
func (t *Type) ArrayType() (*Type, error) {
	if array := t.Innermost().Array; array != nil {
		return array, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", t)
}

// Upper returns the last subscript.
func (d Dimension) Upper() int64 { return int64(d.Lower) + int64(d.Length) - 1 }

// CountItems returns how many items an array of some dimensions holds, or
// refuses dimensions that no array may have.
func CountItems(dims []Dimension) (int, error) {
	if len(dims) > MaxArrayDimensions {
		return 0, TooManyDimensions(len(dims))
	}
	count := min(len(dims), 1)
	for _, d := range dims {
		count *= int(d.Length)
		if d.Length < 0 || count > MaxArrayItems {
			return 0, ErrArrayTooLarge
		}
		if d.Upper() >= 1<<31-1 {
			return 0, sqlerr.New(sqlerr.ProgramLimitExceeded, "array lower bound is too large: %d", d.Lower)
		}
	}
	return count, nil
}

// TooManyDimensions refuses more than MaxArrayDimensions.
func TooManyDimensions(count int) *sqlerr.Error {
	return sqlerr.New(sqlerr.ProgramLimitExceeded,
		"number of array dimensions (%d) exceeds the maximum allowed (%d)", count, MaxArrayDimensions)
}

// NewShapedArray returns an array of checked dimensions, and takes ownership of both slices.
func NewShapedArray(items []Value, dims []Dimension) (Value, error) {
	if count, err := CountItems(dims); count == 0 {
		return NewArray(nil), err
	}
	array := NewList(List{Items: items, Dims: dims})
	return array, CheckListSize(array.Footprint())
}

// Map returns a list of the same shape, with each item that is not NULL converted.
func (l List) Map(convert func(Value) (Value, error)) (_ Value, err error) {
	l.Items = slices.Clone(l.Items)
	size := 0
	for i, item := range l.Items {
		if item.IsNull() {
			continue
		}
		l.Items[i], err = convert(item)
		if err != nil {
			return Null, err
		}
		size += l.Items[i].Footprint()
		if size > MaxListSize {
			return Null, CheckListSize(size)
		}
	}
	return NewList(l), nil
}

// AppendNested writes an array's items between commas, with brackets around each dimension.
func (l List) AppendNested(dst []byte, opening, closing byte, appendItem func([]byte, Value) []byte) []byte {
	start := len(dst)
	dst = append(dst, opening)
	for i, step := 0, l.Stride(); i < len(l.Items); i += step {
		if i > 0 {
			dst = append(dst, ',')
		}
		if len(l.Dims) > 1 {
			dst = List{Items: l.Items[i : i+step], Dims: l.Dims[1:]}.AppendNested(dst, opening, closing, appendItem)
		} else {
			dst = appendItem(dst, l.Items[i])
		}
		limitText(len(dst) - start)
	}
	return append(dst, closing)
}

// Stride returns how many items one subscript of the first dimension covers.
func (l List) Stride() int {
	if len(l.Dims) == 0 {
		return 1
	}
	return len(l.Items) / int(l.Dims[0].Length)
}
