package storage

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// A backup is backupMagic and the data's format as a varint, then each key and its value
// after their lengths, then an empty key.
const backupMagic = "Eddy backup\n"

// backupChunk is how much of a backup is handled at a time.
const backupChunk = 1 << 20

var everyKey = Span{[]byte{0}, []byte{0xff}}

// Backup yields all that the view sees, in chunks that last only for the call.
func (v *View) Backup(emit func(chunk []byte) error) error {
	chunk := binary.AppendUvarint([]byte(backupMagic), FormatVersion)
	err := v.Scan(everyKey, false, func(key, value []byte) (err error) {
		chunk = appendField(appendField(chunk, key), value)
		if len(chunk) >= backupChunk {
			err = emit(chunk)
			chunk = chunk[:0]
		}
		return err
	})
	if err != nil {
		return err
	}
	return emit(appendField(chunk, nil))
}

func appendField(dst, field []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(field))), field...)
}

// readBackup calls put with each key and value, which last only for the call.
func readBackup(backup io.Reader, put func(key, value []byte) error) error {
	in := bufio.NewReader(backup)
	if magic, _ := in.Peek(len(backupMagic)); string(magic) != backupMagic {
		return errors.New("it is not a backup of Eddy")
	}
	_, _ = in.Discard(len(backupMagic)) // which has been read
	format, err := binary.ReadUvarint(in)
	if err == nil && format > FormatVersion {
		return errNewerFormat(int(format))
	}
	read := func(field *bytes.Buffer) {
		var length uint64
		field.Reset()
		if err == nil {
			length, err = binary.ReadUvarint(in)
		}
		if err == nil {
			_, err = io.CopyN(field, in, int64(min(length, math.MaxInt64)))
		}
	}
	var key, value bytes.Buffer
	for read(&key); err == nil && key.Len() > 0; read(&key) {
		read(&value)
		if err != nil {
			break
		}
		if err := put(key.Bytes(), value.Bytes()); err != nil {
			return err
		}
	}
	if err == nil { // only at its end does a compressed file check its sum
		_, err = io.Copy(io.Discard, in)
	}
	if err != nil {
		return fmt.Errorf("the backup is damaged or cut short: %w", err)
	}
	return nil
}
