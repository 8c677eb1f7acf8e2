package watermark

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/vfs"
)

const syncDelay = time.Second

// size is that of a Mark and its checksum. They lie in one sector, which a disk writes whole.
const size = 8 + 8 + crc32.Size

// Mark is a place in a log.
type Mark struct {
	// Position counts the log's commits.
	Position uint64
	// Segment is the number of the file that was being written, if the log has several.
	Segment uint64
}

func (m Mark) encode() []byte {
	data := make([]byte, 0, size)
	data = binary.BigEndian.AppendUint64(data, m.Position)
	data = binary.BigEndian.AppendUint64(data, m.Segment)
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// Read returns a file's mark. If there is no file, the error is fs.ErrNotExist.
func Read(disk vfs.FS, path string) (Mark, error) {
	file, err := disk.Open(path)
	if err != nil {
		return Mark{}, err
	}
	data, err := io.ReadAll(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return Mark{}, err
	}
	if len(data) != size || binary.BigEndian.Uint32(data[16:]) != crc32.ChecksumIEEE(data[:16]) {
		return Mark{}, fmt.Errorf("%s is damaged", path)
	}
	return Mark{Position: binary.BigEndian.Uint64(data), Segment: binary.BigEndian.Uint64(data[8:])}, nil
}

// File is a watermark that is open for writing. It is safe for concurrent use.
type File struct {
	file vfs.File
	// syncing counts the delayed syncs that are due or under way.
	syncing sync.WaitGroup

	mu    sync.Mutex
	mark  Mark
	timer *time.Timer // nil unless a sync is due
	// failure is that of a delayed sync, which has no caller to tell.
	failure error
}

// Create replaces the file at path, atomically and durably.
func Create(disk vfs.FS, path string, mark Mark) (*File, error) {
	file, err := disk.Create(path + ".new")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(mark.encode())
	if err == nil {
		err = file.Sync()
	}
	if err == nil {
		err = disk.Rename(path+".new", path)
	}
	if err == nil {
		err = syncDir(disk, disk.PathDir(path))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &File{file: file, mark: mark}, nil
}

func syncDir(disk vfs.FS, path string) error {
	dir, err := disk.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// Advance records that the log is durable up to mark, unless it is known to be so further on.
func (f *File) Advance(mark Mark) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.failure != nil || mark.Position < f.mark.Position {
		return f.failure
	}
	f.mark = mark
	if f.timer == nil {
		f.syncing.Add(1)
		f.timer = time.AfterFunc(syncDelay, f.delayedSync)
	}
	_, err := f.file.WriteAt(mark.encode(), 0)
	return err
}

func (f *File) delayedSync() {
	defer f.syncing.Done()
	f.mu.Lock()
	f.timer = nil
	f.mu.Unlock()
	if err := f.Sync(); err != nil {
		f.mu.Lock()
		f.failure = err
		f.mu.Unlock()
	}
}

// Sync makes the mark durable now.
func (f *File) Sync() error { return f.file.SyncData() }

// Close syncs the mark. It must follow the last Advance.
func (f *File) Close() error {
	f.mu.Lock()
	if f.timer != nil && f.timer.Stop() {
		f.syncing.Done()
	}
	f.mu.Unlock()
	f.syncing.Wait()
	return errors.Join(f.failure, f.Sync(), f.file.Close())
}
