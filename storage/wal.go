package storage

import (
	"errors"

	"github.com/cockroachdb/pebble/vfs"
)

// zeros is how far a write-ahead log is extended at a time.
var zeros [256 << 10]byte

// zeroingDisk writes zeros ahead of Pebble's write-ahead logs, whose readers take them for the end.
// A sync takes twice as long if it must also record that the file has grown.
type zeroingDisk struct{ vfs.FS }

func (d zeroingDisk) Create(name string) (vfs.File, error) {
	file, err := d.FS.Create(name)
	if err != nil || !isLog(name) {
		return file, err
	}
	return &zeroedLog{File: file}, nil
}

// ReuseForWrite is called only for logs.
func (d zeroingDisk) ReuseForWrite(from, to string) (vfs.File, error) {
	file, err := d.FS.ReuseForWrite(from, to)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &zeroedLog{File: file, size: info.Size()}, nil
}

type zeroedLog struct {
	vfs.File
	written, size int64
}

func (l *zeroedLog) Write(data []byte) (int, error) {
	n, err := l.File.Write(data)
	l.written += int64(n)
	if err == nil && l.written > l.size {
		_, err = l.WriteAt(zeros[:], l.written)
		l.size = l.written + int64(len(zeros))
	}
	return n, err
}
