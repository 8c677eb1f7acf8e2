package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/cockroachdb/pebble"
	"github.com/cockroachdb/pebble/bloom"
	"github.com/cockroachdb/pebble/vfs"
)

// A data folder holds these. The format is a file of its own, so that it can be
// read without opening a store that may be too new to open.
const (
	lockFile   = "eddy.lock"
	formatFile = "FORMAT"
	storeDir   = "store"
	scratchDir = "scratch"
	// ClusterDir is there only on a node of a cluster.
	ClusterDir = "raft"
)

// A memtable takes a quarter of the cache, within these.
const minMemTable, maxMemTable = 256 << 10, 32 << 20

// folder is an open data folder.
type folder struct {
	disk vfs.FS
	dir  string
	hot  *hotKeys
	gaps gaps
	// scratches counts those that have been made.
	scratches atomic.Int64
	db        *pebble.DB
	options   *pebble.Options
	failed    *failures
	lock      io.Closer
}

func openFolder(options Options) (*folder, error) {
	f, err := lockFolder(options)
	if err != nil {
		return nil, err
	}
	disk, dir := f.disk, f.dir
	format, err := readFormatFile(disk, dir)
	if err == nil && format < FormatVersion && !options.readOnly {
		err = writeFormatFile(disk, dir)
	}
	if err == nil {
		err = f.openPebble(options)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("data folder %q: %w", dir, err), f.lock.Close())
	}
	if err := errors.Join(disk.RemoveAll(disk.PathJoin(dir, scratchDir)), syncDir(disk, dir), syncDir(disk, disk.PathDir(dir))); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

// lockFolder creates the folder if need be, and leaves it to the caller to open the store.
func lockFolder(options Options) (*folder, error) {
	disk, dir := options.FS, options.FS.PathJoin(options.Dir) // without a trailing slash
	if err := makeDir(disk, dir); err != nil {
		return nil, fmt.Errorf("cannot create the data folder: %w", err)
	}
	lock, err := disk.Lock(disk.PathJoin(dir, lockFile))
	if _, cannotOpen := errors.AsType[*fs.PathError](err); cannotOpen {
		return nil, fmt.Errorf("cannot write to the data folder: %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("data folder %q is in use by another server", dir)
	}
	return &folder{disk: disk, dir: dir, lock: lock, hot: newHotKeys(options.CacheSize), failed: options.failures()}, nil
}

func (f *folder) close() error { return errors.Join(f.db.Close(), f.lock.Close()) }

// makeDir creates dir and any missing parents so that they survive a crash.
func makeDir(disk vfs.FS, dir string) error {
	parent := disk.PathDir(dir)
	if _, err := disk.Stat(dir); parent == dir || !errors.Is(err, fs.ErrNotExist) {
		return disk.MkdirAll(dir, 0o700)
	}
	if err := makeDir(disk, parent); err != nil {
		return err
	}
	if err := disk.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(disk, parent)
}

func syncDir(disk vfs.FS, dir string) error {
	file, err := disk.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (f *folder) openPebble(options Options) (err error) {
	cache := pebble.NewCache(options.CacheSize)
	defer cache.Unref()
	defer f.failed.contain()
	comparer := *pebble.DefaultComparer
	comparer.Split = func(key []byte) int { return len(key) } // lets point reads use Bloom filters
	f.options = &pebble.Options{
		FS:                    zeroingDisk{options.FS},
		ReadOnly:              options.readOnly,
		Logger:                f.failed,
		EventListener:         &pebble.EventListener{BackgroundError: f.failed.background},
		FormatMajorVersion:    pebble.FormatVirtualSSTables,
		Comparer:              &comparer,
		Cache:                 cache,
		MemTableSize:          uint64(min(max(options.CacheSize/4, minMemTable), maxMemTable)),
		L0StopWritesThreshold: 100,
		// One index block a file, and frequent restarts in a block, keep a search short.
		Levels: []pebble.LevelOptions{{
			FilterPolicy: bloom.FilterPolicy(10), IndexBlockSize: 1 << 20, BlockRestartInterval: 8,
		}},
	}
	f.options.Experimental.DisableIngestAsFlushable = func() bool { return true } // so that a bulk is never in the write-ahead log
	f.db, err = pebble.Open(f.disk.PathJoin(f.dir, storeDir), f.options.EnsureDefaults())
	return err
}
