package copyformat

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/eddydb/eddy/sql/types"
)

// take reads n bytes, using no more memory than has arrived.
func (r *Reader) take(n int) ([]byte, error) {
	buffer := bytes.NewBuffer(r.buffer[:0])
	_, err := io.CopyN(buffer, r.in, int64(n))
	r.buffer = buffer.Bytes()
	if errors.Is(err, io.EOF) {
		err = errFormat("unexpected EOF in COPY data")
	}
	return r.buffer, err
}

func (r *Reader) takeInt32() (int, error) {
	data, err := r.take(4)
	if err != nil {
		return 0, err
	}
	return int(int32(binary.BigEndian.Uint32(data))), nil
}

func (r *Reader) readSignature() error {
	if start, _ := r.in.Peek(len(signature)); string(start) != signature {
		return errFormat("COPY file signature not recognized")
	}
	header, err := r.take(len(signature) + 4)
	if err != nil {
		return err
	}
	if binary.BigEndian.Uint32(header[len(signature):])>>16 != 0 {
		return errFormat("unrecognized critical flags in COPY file header")
	}
	extension, err := r.takeInt32()
	if err == nil {
		_, err = r.in.Discard(extension)
	}
	if err != nil {
		return errFormat("invalid COPY file header")
	}
	return nil
}

func (r *Reader) nextTuple() error {
	if _, err := r.in.Peek(1); err != nil {
		return err
	}
	data, err := r.take(2)
	if err != nil {
		return err
	}
	count := int(int16(binary.BigEndian.Uint16(data)))
	if count == -1 {
		if _, err := r.in.Peek(1); err != nil {
			return err
		}
		return errFormat("received copy data after EOF marker")
	}
	if count != len(r.Columns) {
		return errFormat("row field count is %d, expected %d", count, len(r.Columns))
	}
	for i := range r.Columns {
		r.row[i], err = r.nextDatum(&r.Columns[i])
		if err != nil {
			return r.inContext(err, ", column %s", r.Columns[i].Name)
		}
	}
	return nil
}

func (r *Reader) nextDatum(column *Column) (types.Value, error) {
	size, err := r.takeInt32()
	if err != nil || size == -1 {
		return types.Null, err
	}
	if size < 0 || size > types.MaxValueSize {
		return types.Null, errFormat("invalid field size")
	}
	data, err := r.take(size)
	if err != nil {
		return types.Null, err
	}
	v, err := column.Type.DecodeBinary(data)
	if err != nil {
		return v, err
	}
	return column.fit(v)
}
