package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/cockroachdb/pebble/vfs"
)

// ownEntries are the names in a data folder.
var ownEntries = []string{lockFile, formatFile, watermarkFile, storeDir, scratchDir, ClusterDir}

// makePrivate takes all rights to the data from everyone but its owner. The folder itself is left as it
// is if it also holds something else, as a home folder does, or has another owner, as a volume may.
func (f *folder) makePrivate() error {
	if vfs.Root(f.disk) != vfs.Default { // no other has modes
		return nil
	}
	names, err := f.disk.List(f.dir)
	if err != nil {
		return err
	}
	shared := false
	for _, name := range names {
		if !slices.Contains(ownEntries, name) {
			shared = true
		} else if err := restrictToOwner(f.path(name)); err != nil {
			return fmt.Errorf("cannot keep other users out: %w", err)
		}
	}
	if shared {
		return nil
	}
	if err := restrictToOwner(f.dir); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func restrictToOwner(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode()&0o077 == 0 {
		return err
	}
	return os.Chmod(path, info.Mode()&^0o077)
}
