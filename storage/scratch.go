package storage

import (
	"errors"
	"io"
	"strconv"

	"github.com/cockroachdb/pebble/vfs"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const (
	// MaxScratchBytes bounds one Scratch, and what one transaction spills.
	MaxScratchBytes = 32 << 30
	// MinFreeDisk is what scratch files leave for commits.
	MinFreeDisk = 256 << 20
)

// Scratch is a file in the data folder for what does not fit in memory. It does not survive a restart.
type Scratch struct {
	disk vfs.FS
	path string
	file vfs.File
	size int64
}

// NewScratch returns an empty file, which must be closed.
func (s *Store) NewScratch() (*Scratch, error) { return s.folder.newScratch() }

// NewScratch is that of the view's store. The file may outlast the view.
func (v *View) NewScratch() (*Scratch, error) { return v.snapshot.folder.newScratch() }

func (f *folder) newScratch() (*Scratch, error) {
	path, err := f.newScratchPath()
	if err != nil {
		return nil, err
	}
	file, err := f.disk.Create(path)
	return &Scratch{disk: f.disk, path: path, file: file}, scratchError(err)
}

func (f *folder) newScratchPath() (string, error) {
	dir := f.disk.PathJoin(f.dir, scratchDir)
	if err := f.disk.MkdirAll(dir, 0o700); err != nil {
		return "", scratchError(err)
	}
	return f.disk.PathJoin(dir, strconv.FormatInt(f.scratches.Add(1), 10)), checkRoom(f.disk, dir)
}

func checkRoom(disk vfs.FS, path string) error {
	if usage, err := disk.GetDiskUsage(path); err == nil && usage.AvailBytes < MinFreeDisk {
		return sqlerr.New(sqlerr.DiskFull, "a temporary file would leave less than %d MiB free on the disk", MinFreeDisk>>20)
	}
	return nil
}

// Append adds data, which it may overwrite.
func (s *Scratch) Append(data []byte) error {
	s.size += int64(len(data))
	if s.size > MaxScratchBytes {
		return sqlerr.New(sqlerr.ConfigurationLimitExceeded, "a temporary file needs more than %d GiB", MaxScratchBytes>>30)
	}
	if err := checkRoom(s.disk, s.path); err != nil {
		return err
	}
	_, err := s.file.Write(data)
	return scratchError(err)
}

// Overwrite replaces bytes that have been appended.
func (s *Scratch) Overwrite(data []byte, offset int64) error {
	_, err := s.file.WriteAt(data, offset)
	return scratchError(err)
}

// Read fills data with the bytes from an offset.
func (s *Scratch) Read(data []byte, offset int64) error {
	_, err := s.file.ReadAt(data, offset)
	return scratchError(err)
}

// Size returns how much has been appended.
func (s *Scratch) Size() int64 { return s.size }

// Section reads the bytes from start up to end.
func (s *Scratch) Section(start, end int64) io.Reader {
	return io.NewSectionReader(s.file, start, end-start)
}

// Close removes the file.
func (s *Scratch) Close() error {
	return scratchError(errors.Join(s.file.Close(), s.disk.Remove(s.path)))
}

func scratchError(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.New(sqlerr.IOError, "could not use a temporary file: %v", err)
}
