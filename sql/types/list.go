package types

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unsafe"
)

// List is the value of an array or a record. It is immutable.
type List struct {
	// Items are in row-major order.
	Items []Value
	// Dims is empty for a record, and for an array without items.
	Dims []Dimension
}

// Dimension is the extent of an array along one axis.
type Dimension struct{ Length, Lower int32 }

// NewList returns an array or a record, and takes ownership of l's slices.
func NewList(l List) Value { return Value{form: form{kind: KindList}, ptr: unsafe.Pointer(&l)} }

// NewArray returns an array of one dimension that starts at 1, and takes ownership of items.
func NewArray(items []Value) Value {
	if len(items) == 0 {
		return NewList(List{})
	}
	return NewList(List{Items: items, Dims: []Dimension{{Length: int32(len(items)), Lower: 1}}})
}

// List returns an array or a record.
func (v Value) List() List {
	v.mustBe(KindList)
	return *(*List)(v.ptr)
}

// shape is what tells apart arrays with equal items, in order of weight.
func (l List) shape() []int64 {
	shape := []int64{int64(len(l.Dims))}
	for _, d := range l.Dims {
		shape = append(shape, int64(d.Length))
	}
	for _, d := range l.Dims {
		shape = append(shape, int64(d.Lower))
	}
	return shape
}

func compareLists(a, b List) int {
	for i := range min(len(a.Items), len(b.Items)) {
		if order := NaturalOrder.Compare(a.Items[i], b.Items[i]); order != 0 {
			return order
		}
	}
	return compareShapes(a, b)
}

// compareShapes orders two lists that are equal as far as both have items.
func compareShapes(a, b List) int {
	if len(a.Items) != len(b.Items) || slices.Equal(a.Dims, b.Dims) {
		return cmp.Compare(len(a.Items), len(b.Items))
	}
	return slices.Compare(a.shape(), b.shape())
}

func appendListKey(dst []byte, l List) []byte {
	for _, item := range l.Items {
		dst = NaturalOrder.AppendKey(dst, item)
	}
	LimitRow(len(dst))
	dst = append(dst, KeyPresent-1)
	for _, n := range l.shape() {
		dst = binary.BigEndian.AppendUint32(dst, uint32(n)^1<<31)
	}
	return dst
}

// storeList returns a copy. If the result of AppendStored left it, every buffer given to that would escape to the heap.
func storeList(l List) string {
	payload := appendVarints(nil, int64(len(l.Items)), int64(len(l.Dims)))
	for _, d := range l.Dims {
		payload = appendVarints(payload, int64(d.Length), int64(d.Lower))
	}
	for _, item := range l.Items {
		payload = AppendStored(payload, item)
	}
	return string(payload)
}

func loadList(payload []byte) (l List) {
	next := func() (n int64) {
		n, payload = cutVarint(payload)
		return n
	}
	items := next()
	for range next() {
		l.Dims = append(l.Dims, Dimension{Length: int32(next()), Lower: int32(next())})
	}
	l.Items = DecodeStoredRow(make([]Value, 0, items), payload)
	return l
}
