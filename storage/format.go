package storage

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/vfs"
)

// FormatVersion is the newest data format that this build reads and the one it writes.
//
// It is recorded twice. The folder's format file keeps older releases out, and is raised before this build
// writes anything that they would misread. The format key says what the data means. It is raised by the commit
// that upgrades the data, so it travels with the data to backups and to the other nodes of a cluster.
const FormatVersion = 2

var formatKey = []byte{formatTag}

// Format returns the format that the data has been upgraded to.
func (v *View) Format() (int, error) {
	if v.Seq() == 0 {
		return FormatVersion, nil
	}
	value, err := v.Get(formatKey)
	if value == nil { // format 1 had no such key
		return 1, err
	}
	return int(decodeInt(value)), err
}

// SetFormat records that the transaction upgrades the data to a format. It must be the last step before
// the commit, so that an upgrade which fails leaves a folder that the earlier release still opens.
func (tx *Tx) SetFormat(version int) error {
	if err := writeFormatFile(tx.store.folder.disk, tx.store.folder.dir); err != nil {
		return err
	}
	return tx.Write(formatWrite(version))
}

func formatWrite(version int) Write {
	return Write{Key: formatKey, Value: encodeInt(int64(version))}
}

// readFormatFile returns a folder's format, or 0 if it is new. It refuses one that this build cannot read.
func readFormatFile(disk vfs.FS, dir string) (int, error) {
	names, err := disk.List(dir)
	if err != nil {
		return 0, err
	}
	if !slices.Contains(names, formatFile) {
		if slices.Contains(names, storeDir) {
			return 0, fmt.Errorf("it has a %s folder but no %s file, as after a restore that did not finish", storeDir, formatFile)
		}
		return 0, nil
	}
	text, err := readFile(disk, disk.PathJoin(dir, formatFile))
	if err != nil {
		return 0, err
	}
	version, err := strconv.Atoi(strings.TrimSpace(string(text)))
	switch {
	case err != nil || version < 1:
		return 0, fmt.Errorf("its %s file does not hold a version number", formatFile)
	case version > FormatVersion:
		return 0, errNewerFormat(version)
	}
	return version, nil
}

func errNewerFormat(version int) error {
	return fmt.Errorf("it has format %d, and this release reads formats up to %d: use a newer release", version, FormatVersion)
}

func writeFormatFile(disk vfs.FS, dir string) error {
	path := disk.PathJoin(dir, formatFile)
	file, err := disk.Create(path + ".new")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, FormatVersion)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return errors.Join(disk.Rename(path+".new", path), syncDir(disk, dir))
}

func readFile(disk vfs.FS, path string) ([]byte, error) {
	file, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	return content, errors.Join(err, file.Close())
}
