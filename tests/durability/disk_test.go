package durability

import (
	"io"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/vfs"
)

// disk numbers every write and sync, and asks its fault whether that succeeds.
type disk struct {
	*vfs.MemFS
	fault      func(operation int64) error
	operations atomic.Int64
	// failed is set by the first fault. One in a temporary file fails only its statement.
	failed atomic.Bool

	// cut is set before any sync is ignored, so what a client learns while it is not set is on the disk.
	cut atomic.Bool
	// inUse is locked for good to keep what is left of a halted server from the files.
	inUse sync.RWMutex
}

func (d *disk) cutPower() {
	d.cut.Store(true)
	d.SetIgnoreSyncs(true)
}

func (d *disk) attempt(do func() error) error {
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	if err := d.fault(d.operations.Add(1)); err != nil {
		d.failed.Store(true)
		return err
	}
	return do()
}

func (d *disk) open(do func() (vfs.File, error)) (opened vfs.File, err error) {
	err = d.attempt(func() error {
		opened, err = do()
		return err
	})
	if err != nil {
		return nil, err
	}
	return file{opened, d}, nil
}

func (d *disk) Create(name string) (vfs.File, error) {
	return d.open(func() (vfs.File, error) { return d.MemFS.Create(name) })
}

func (d *disk) ReuseForWrite(from, to string) (vfs.File, error) {
	return d.open(func() (vfs.File, error) { return d.MemFS.ReuseForWrite(from, to) })
}

func (d *disk) OpenDir(name string) (vfs.File, error) {
	return d.open(func() (vfs.File, error) { return d.MemFS.OpenDir(name) })
}

// Lock takes none, as a halted server would never release it.
func (*disk) Lock(string) (io.Closer, error) { return io.NopCloser(nil), nil }

func (d *disk) Rename(from, to string) error {
	return d.attempt(func() error { return d.MemFS.Rename(from, to) })
}

func (d *disk) Link(from, to string) error {
	return d.attempt(func() error { return d.MemFS.Link(from, to) })
}

func (d *disk) RemoveAll(name string) error {
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	return d.MemFS.RemoveAll(name)
}

func (d *disk) Remove(name string) error {
	d.inUse.RLock()
	defer d.inUse.RUnlock()
	return d.MemFS.Remove(name)
}

type file struct {
	vfs.File
	disk *disk
}

func (f file) Write(data []byte) (n int, err error) {
	err = f.disk.attempt(func() error {
		n, err = f.File.Write(data)
		return err
	})
	return n, err
}

func (f file) Sync() error     { return f.disk.attempt(f.File.Sync) }
func (f file) SyncData() error { return f.disk.attempt(f.File.SyncData) }
