package types

import (
	"encoding/binary"
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func appendInt32s(dst []byte, words ...int32) []byte {
	for _, word := range words {
		dst = binary.BigEndian.AppendUint32(dst, uint32(word))
	}
	return dst
}

// appendBinaryItem writes a value after its size, which is -1 for NULL.
func appendBinaryItem(dst []byte, t *Type, v Value) []byte {
	dst = appendInt32s(dst, -1)
	if v.IsNull() {
		return dst
	}
	start := len(dst)
	dst = t.AppendBinary(dst, v)
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func appendArrayBinary(dst []byte, element *Type, l List) []byte {
	hasNulls := NewBool(slices.ContainsFunc(l.Items, Value.IsNull))
	dst = appendInt32s(dst, int32(len(l.Dims)), int32(hasNulls.n), int32(element.OID))
	for _, d := range l.Dims {
		dst = appendInt32s(dst, d.Length, d.Lower)
	}
	for _, item := range l.Items {
		dst = appendBinaryItem(dst, element, item)
	}
	return dst
}

func appendRecordBinary(dst []byte, fields []Field, l List) []byte {
	dst = appendInt32s(dst, int32(len(fields)))
	for i, field := range fields {
		dst = appendBinaryItem(appendInt32s(dst, int32(field.Type.OID)), field.Type.Type, l.Items[i])
	}
	return dst
}

// listDecoder reads a binary form, and keeps the first fault.
type listDecoder struct {
	data []byte
	err  error
}

func (d *listDecoder) require(holds bool, fault error) {
	if d.err == nil && !holds {
		d.err = fault
	}
}

func (d *listDecoder) word() (word int32) {
	d.require(len(d.data) >= 4, errBinaryTooShort)
	if d.err == nil {
		word = int32(binary.BigEndian.Uint32(d.data))
		d.data = d.data[4:]
	}
	return word
}

func (d *listDecoder) typeOID(t *Type, role string) {
	if oid := uint32(d.word()); d.err == nil && oid != t.OID {
		d.err = sqlerr.New(sqlerr.DatatypeMismatch, "binary data has %s %d instead of expected %d (%s)", role, oid, t.OID, t)
	}
}

func (d *listDecoder) sized(t *Type) (v Value) {
	size := int(d.word())
	d.require(-1 <= size && size <= len(d.data), errItemTooShort)
	if d.err == nil && size >= 0 {
		v, d.err = t.DecodeBinary(d.data[:size])
		d.data = d.data[size:]
	}
	return v
}

var (
	errItemTooShort = sqlerr.New(sqlerr.InvalidBinaryRepresentation, "insufficient data left in message")
	errArrayHeader  = sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid array flags or number of dimensions")
	errRecordWidth  = sqlerr.New(sqlerr.DatatypeMismatch, "wrong number of columns in binary record")
)

func decodeArray(element *Type, data []byte) (Value, error) {
	d := listDecoder{data: data}
	depth, flags := d.word(), d.word()
	if depth > MaxArrayDimensions {
		return Null, TooManyDimensions(int(depth))
	}
	d.require(depth >= 0 && flags&^1 == 0, errArrayHeader)
	d.typeOID(element, "array element type")
	var dims []Dimension
	for range depth {
		dims = append(dims, Dimension{Length: d.word(), Lower: d.word()})
	}
	count, err := CountItems(dims)
	d.require(err == nil, err)
	d.require(4*count <= len(d.data), errBinaryTooShort)
	if d.err != nil {
		return Null, d.err
	}
	items := make([]Value, count)
	for i := range items {
		items[i] = d.sized(element)
	}
	d.require(len(d.data) == 0, errBinaryTooLong)
	if d.err != nil {
		return Null, d.err
	}
	return NewShapedArray(items, dims)
}

func decodeRecord(fields []Field, data []byte) (Value, error) {
	d := listDecoder{data: data}
	d.require(int(d.word()) == len(fields), errRecordWidth)
	items := make([]Value, len(fields))
	for i, field := range fields {
		d.typeOID(field.Type.Type, "type")
		items[i] = d.sized(field.Type.Type)
	}
	d.require(len(d.data) == 0, errBinaryTooLong)
	if d.err != nil {
		return Null, d.err
	}
	return FitRecord(fields, items)
}
