package cluster

import (
	"archive/tar"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// tarBlock is the size of a header, and the unit to which a file is padded. Two end an archive.
const tarBlock = 512

// archive is the files of a checkpoint, to be sent as tar.
type archive struct {
	dir     string
	headers []tar.Header
}

func listArchive(dir string) (*archive, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	a := &archive{dir: dir}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		if entry.Name() != "LOCK" { // closing which would release Pebble's lock
			a.headers = append(a.headers, tar.Header{Name: entry.Name(), Size: info.Size(), Format: tar.FormatGNU})
		}
	}
	return a, nil
}

// size returns what pack will write, which Raft sends ahead.
func (a *archive) size() int64 {
	blocks := int64(2)
	for _, header := range a.headers {
		blocks += 1 + (header.Size+tarBlock-1)/tarBlock
	}
	return blocks * tarBlock
}

func (a *archive) pack(to io.Writer) error {
	w := tar.NewWriter(to)
	for _, header := range a.headers {
		if err := w.WriteHeader(&header); err != nil {
			return err
		}
		file, err := os.Open(filepath.Join(a.dir, header.Name))
		if err != nil {
			return err
		}
		_, err = io.Copy(w, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return w.Close()
}

// unpack makes a folder of an archive, durably.
func unpack(from io.Reader, dir string) error {
	r := tar.NewReader(from)
	err := os.Mkdir(dir, 0o700)
	for err == nil {
		var header *tar.Header
		header, err = r.Next()
		if errors.Is(err, io.EOF) {
			return syncDir(dir)
		}
		if err == nil {
			err = writeFile(filepath.Join(dir, filepath.Base(header.Name)), r)
		}
	}
	return err
}

func writeFile(path string, from io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	return errors.Join(err, file.Sync(), file.Close())
}
