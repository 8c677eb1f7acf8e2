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

	"github.com/eddydb/eddy/storage/watermark"
)

// A data folder holds these. The format is a file of its own, so that it can be
// read without opening a store that may be too new to open.
const (
	lockFile   = "eddy.lock"
	formatFile = "FORMAT"
	// watermarkFile has the last commit that is known to be durable.
	watermarkFile = "WATERMARK"
	storeDir      = "store"
	scratchDir    = "scratch"
	// ClusterDir is there only on a node of a cluster.
	ClusterDir = "raft"
)

// A memtable takes a quarter of the cache, within these.
const minMemTable, maxMemTable = 256 << 10, 32 << 20

// folder is an open data folder.
type folder struct {
	disk       vfs.FS
	dir        string
	hot        *hotKeys
	tombstones tombstoneSpans
	// scratches counts the temporary files made, and so names the next.
	scratches atomic.Int64
	db        *pebble.DB
	options   *pebble.Options
	failed    *failureHandler
	lock      io.Closer
	// watermark is nil unless the store is open for commits, and logNumber is that of Pebble's current log.
	watermark *watermark.File
	logNumber atomic.Uint64
}

func openFolder(options Options) (*folder, error) {
	f, err := lockFolder(options)
	if err != nil {
		return nil, err
	}
	if err := f.open(options); err != nil {
		return nil, errors.Join(fmt.Errorf("data folder %q: %w", f.dir, err), f.close())
	}
	return f, nil
}

// open changes nothing in a folder that it refuses.
func (f *folder) open(options Options) error {
	format, err := readFormatFile(f.disk, f.dir)
	if err != nil {
		return err
	}
	mark, err := f.checkRecovery(options, format)
	if err != nil {
		return fmt.Errorf("%w. Restore a backup or, on a node of a cluster, empty the folder to join again", err)
	}
	if options.readOnly {
		return f.openPebble()
	}
	f.watermark, err = watermark.Create(f.disk, f.path(watermarkFile), mark)
	if err != nil {
		return err
	}
	if format == 0 || format < FormatVersion && options.Cluster != nil { // a single server leaves it to SetFormat
		if err := writeFormatFile(f.disk, f.dir); err != nil {
			return err
		}
	}
	if err := f.disk.RemoveAll(f.path(scratchDir)); err != nil {
		return err
	}
	if err := f.makeStoreDir(); err != nil {
		return err
	}
	return f.openPebble()
}

// makeStoreDir precedes Pebble, which would make a folder that anyone can read.
func (f *folder) makeStoreDir() error {
	if err := f.disk.MkdirAll(f.path(storeDir), 0o700); err != nil {
		return err
	}
	return errors.Join(f.makePrivate(), syncDir(f.disk, f.dir), syncDir(f.disk, f.disk.PathDir(f.dir)))
}

func (f *folder) path(names ...string) string {
	return f.disk.PathJoin(append([]string{f.dir}, names...)...)
}

func (f *folder) isNode() bool {
	_, err := f.disk.Stat(f.path(ClusterDir))
	return err == nil
}

// markDurable follows the sync of a commit, and comes before anyone is told of it.
func (f *folder) markDurable(seq int64) error {
	return f.watermark.Advance(watermark.Mark{Position: uint64(seq), Segment: f.logNumber.Load()})
}

// flush moves all commits, of which seq is the last, from the log to table files.
func (f *folder) flush(seq int64) error {
	defer f.failed.haltOnPanic()
	if err := f.db.Flush(); err != nil {
		return err
	}
	return f.markDurable(seq)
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
	}
	if err != nil {
		return nil, fmt.Errorf("data folder %q is in use by another server", dir)
	}
	f := &folder{disk: disk, dir: dir, lock: lock, hot: newHotKeys(options.CacheSize), failed: options.failureHandler()}
	f.options = f.pebbleOptions(options)
	return f, nil
}

// close releases as much as has been opened.
func (f *folder) close() (err error) {
	if f.db != nil {
		err = f.db.Close()
	}
	if f.watermark != nil {
		err = errors.Join(err, f.watermark.Close())
	}
	f.options.Cache.Unref()
	return errors.Join(err, f.lock.Close())
}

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

func (f *folder) openPebble() (err error) {
	defer f.failed.haltOnPanic()
	options := f.options.Clone()
	options.EventListener = &pebble.EventListener{
		BackgroundError: f.failed.background,
		WALCreated:      func(log pebble.WALCreateInfo) { f.logNumber.Store(uint64(log.FileNum)) },
	}
	f.db, err = pebble.Open(f.path(storeDir), options)
	return err
}

func (f *folder) pebbleOptions(options Options) *pebble.Options {
	comparer := *pebble.DefaultComparer
	comparer.Split = func(key []byte) int { return len(key) } // lets point reads use Bloom filters
	settings := &pebble.Options{
		FS:                    zeroingDisk{options.FS},
		ReadOnly:              options.readOnly,
		Logger:                f.failed,
		EventListener:         &pebble.EventListener{BackgroundError: f.failed.background},
		FormatMajorVersion:    pebble.FormatVirtualSSTables,
		Comparer:              &comparer,
		Cache:                 pebble.NewCache(options.CacheSize),
		MemTableSize:          uint64(min(max(options.CacheSize/4, minMemTable), maxMemTable)),
		L0StopWritesThreshold: 100,
		// One index block a file, and frequent restarts in a block, keep a search short.
		Levels: []pebble.LevelOptions{{
			FilterPolicy: bloom.FilterPolicy(10), IndexBlockSize: 1 << 20, BlockRestartInterval: 8,
		}},
	}
	settings.Experimental.DisableIngestAsFlushable = func() bool { return true } // so that a bulk is never in the write-ahead log
	return settings.EnsureDefaults()
}
