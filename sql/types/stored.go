package types

import (
	"encoding/binary"
	"unsafe"

	"github.com/cockroachdb/apd/v3"

	"github.com/eddydb/eddy/sql/jsondoc"
)

// The stored form of a value is a tag and a payload. It is exact: two values
// are stored alike only if they print alike. Tags are part of the data format.
const (
	tagNull byte = iota
	tagFalse
	tagTrue
	tagInt            // varint
	tagFloat          // 8 bytes
	tagCompactNumeric // varint coefficient, varint scale
	tagInterval       // varint months, days and microseconds
	tagString         // length, bytes
	tagWideNumeric    // length, form, sign, varint exponent, big-endian coefficient
	tagList           // length, varint counts of items and dimensions, the dimensions, the items
	tagPadded         // length, bytes
	tagLabel          // length, varint rank, bytes
	tagJSONB          // length, bytes
	tagOutlinedJSONB  // length, uvarint size of the text, the text, its outline
)

// AppendStored appends the stored form of v. All of dst is subject to LimitRow.
func AppendStored(dst []byte, v Value) []byte {
	switch v.kind {
	case KindBool:
		return append(dst, tagFalse+byte(v.n))
	case KindInt:
		return binary.AppendVarint(append(dst, tagInt), v.n)
	case KindFloat:
		return binary.LittleEndian.AppendUint64(append(dst, tagFloat), uint64(v.n))
	case KindNumeric:
		if v.ptr != nil {
			return appendSized(dst, tagWideNumeric, storeWideNumeric(v.Numeric()))
		}
		return appendVarints(append(dst, tagCompactNumeric), v.n, int64(v.scale))
	case KindInterval:
		d := v.Interval()
		return appendVarints(append(dst, tagInterval), int64(d.Months), int64(d.Days), d.Micros)
	case KindString:
		return appendSized(dst, tagString, v.Str())
	case KindList:
		return appendSized(dst, tagList, storeList(v.List()))
	case KindPadded:
		return appendSized(dst, tagPadded, v.Str())
	case KindLabel:
		return appendSized(dst, tagLabel, append(appendVarints(nil, int64(v.scale)), v.Str()...))
	case KindJSONB:
		return appendStoredJSONB(dst, v)
	default:
		return append(dst, tagNull)
	}
}

// DecodeStored reads one value written by AppendStored and returns the rest of
// data. The value does not refer to data. Malformed data panics: it has passed
// a checksum, so it can only come from a bug.
func DecodeStored(data []byte) (Value, []byte) {
	tag, data := data[0], data[1:]
	switch tag {
	case tagNull:
		return Null, data
	case tagFalse, tagTrue:
		return NewBool(tag == tagTrue), data
	case tagInt:
		zigzag, width := binary.Uvarint(data) // which, unlike Varint, is inlined
		return NewInt(int64(zigzag>>1) ^ -int64(zigzag&1)), data[width:]
	case tagFloat:
		return Value{form: form{kind: KindFloat}, n: int64(binary.LittleEndian.Uint64(data))}, data[8:]
	case tagCompactNumeric:
		coefficient, data := cutVarint(data)
		scale, data := cutVarint(data)
		return NewCompactNumeric(coefficient, int32(scale)), data
	case tagInterval:
		months, data := cutVarint(data)
		days, data := cutVarint(data)
		micros, data := cutVarint(data)
		return NewInterval(Duration{Months: int32(months), Days: int32(days), Micros: micros}), data
	}
	payload, data := cutSized(data)
	return decodeSized(tag, payload), data
}

// DecodeShared is DecodeStored for data that never changes, whose memory a string may then share.
func DecodeShared(data string) (Value, string) {
	stored := unsafe.Slice(unsafe.StringData(data), len(data))
	if stored[0] != tagString {
		v, rest := DecodeStored(stored)
		return v, data[len(data)-len(rest):]
	}
	payload, rest := cutSized(stored[1:])
	end := len(data) - len(rest)
	return NewString(data[end-len(payload) : end]), data[end:]
}

func decodeSized(tag byte, payload []byte) Value {
	switch tag {
	case tagString:
		return NewString(string(payload))
	case tagWideNumeric:
		return NewNumeric(loadWideNumeric(payload))
	case tagList:
		return NewList(loadList(payload))
	case tagPadded:
		return NewPadded(string(payload))
	case tagLabel:
		rank, label := cutVarint(payload)
		return NewLabel(string(label), int32(rank))
	case tagJSONB:
		return NewJSONB(string(payload))
	case tagOutlinedJSONB:
		size, width := binary.Uvarint(payload)
		return newOutlinedJSONB(string(payload[width:]), int(size))
	}
	panic("types: unknown tag in a stored value")
}

// SkipStored returns what follows the first stored value in data.
func SkipStored(data []byte) []byte {
	if data[0] == tagInt {
		_, width := binary.Uvarint(data[1:])
		return data[1+width:]
	}
	if data[0] >= tagString {
		_, rest := cutSized(data[1:])
		return rest
	}
	_, rest := DecodeStored(data)
	return rest
}

// AppendStoredRow appends the stored form of each value.
func AppendStoredRow(dst []byte, row []Value) []byte {
	for _, v := range row {
		dst = AppendStored(dst, v)
	}
	return dst
}

// DecodeStoredRow appends every value in data to row.
func DecodeStoredRow(row []Value, data []byte) []Value {
	for len(data) > 0 {
		var v Value
		v, data = DecodeStored(data)
		row = append(row, v)
	}
	return row
}

// appendStoredJSONB makes the outline, so that a value which is never stored does not pay for one.
func appendStoredJSONB(dst []byte, v Value) []byte {
	text, outline := v.Str(), v.outline()
	if outline == "" {
		outline = jsondoc.Outline(text)
	}
	if outline == "" {
		return appendSized(dst, tagJSONB, text)
	}
	textSize := binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64), uint64(len(text)))
	size := len(textSize) + len(text) + len(outline)
	LimitRow(len(dst) + size)
	dst = binary.AppendUvarint(append(dst, tagOutlinedJSONB), uint64(size))
	dst = append(dst, textSize...)
	dst = append(dst, text...)
	return append(dst, outline...)
}

func storeWideNumeric(d *apd.Decimal) []byte {
	payload := []byte{byte(d.Form), byte(NewBool(d.Negative).n)}
	return append(binary.AppendVarint(payload, int64(d.Exponent)), d.Coeff.Bytes()...)
}

func loadWideNumeric(payload []byte) *apd.Decimal {
	exponent, coefficient := cutVarint(payload[2:])
	d := &apd.Decimal{Form: apd.Form(payload[0]), Negative: payload[1] != 0, Exponent: int32(exponent)}
	d.Coeff.SetBytes(coefficient)
	return d
}

func appendVarints(dst []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		dst = binary.AppendVarint(dst, n)
	}
	return dst
}

func cutVarint(data []byte) (int64, []byte) {
	n, width := binary.Varint(data)
	return n, data[width:]
}

func appendSized[T string | []byte](dst []byte, tag byte, payload T) []byte {
	LimitRow(len(dst) + len(payload))
	return append(binary.AppendUvarint(append(dst, tag), uint64(len(payload))), payload...)
}

func cutSized(data []byte) (payload, rest []byte) {
	size, width := binary.Uvarint(data)
	return data[width:][:size], data[width:][size:]
}
