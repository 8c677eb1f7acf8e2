package typed

import (
	"bytes"
	"encoding/binary"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Reader takes a binary form apart, and fails if that ends early.
type Reader struct{ rest []byte }

// NewReader returns a Reader of a part of a form.
func NewReader(data []byte) *Reader { return &Reader{data} }

// Len counts the bytes that are left.
func (r *Reader) Len() int { return len(r.rest) }

// Bytes returns the next so many, which must not be kept.
func (r *Reader) Bytes(count int) []byte {
	if count < 0 || count > len(r.rest) {
		Fail(sqlerr.ProtocolViolation, "insufficient data left in message")
	}
	taken := r.rest[:count]
	r.rest = r.rest[count:]
	return taken
}

// Byte returns the next.
func (r *Reader) Byte() byte { return r.Bytes(1)[0] }

// Uint16 reads one in network order.
func (r *Reader) Uint16() uint16 { return binary.BigEndian.Uint16(r.Bytes(2)) }

// Int32 reads one in network order.
func (r *Reader) Int32() int { return int(int32(binary.BigEndian.Uint32(r.Bytes(4)))) }

// Uint64 reads one in network order.
func (r *Reader) Uint64() uint64 { return binary.BigEndian.Uint64(r.Bytes(8)) }

// Count reads the number of items that follow, each of which has at least a byte.
func (r *Reader) Count() int {
	count := r.Int32()
	if count < 0 || count > r.Len() {
		Fail(sqlerr.InvalidBinaryRepresentation, "invalid number of items: %d", count)
	}
	return count
}

// Text reads so many bytes of UTF-8.
func (r *Reader) Text(size int) string {
	text := string(r.Bytes(size))
	return Must(text, types.CheckText(text))
}

// Terminated reads text up to a zero byte.
func (r *Reader) Terminated() string {
	text := r.Text(bytes.IndexByte(r.rest, 0))
	r.Byte()
	return text
}

// AppendInt32 appends a number in network order.
func AppendInt32(dst []byte, n int) []byte { return binary.BigEndian.AppendUint32(dst, uint32(n)) }
