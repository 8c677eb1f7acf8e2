package cluster

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/hashicorp/go-msgpack/v2/codec"
	"github.com/hashicorp/raft"
	"go.etcd.io/bbolt"

	"github.com/eddydb/eddy/storage/watermark"
)

// The log is a bbolt file with two buckets. bbolt has no checksums for its pages, so each entry ends in
// one, and every transaction renews the checksum of all else. Format 1 had neither.
var (
	entriesBucket, stableBucket = []byte("logs"), []byte("conf")
	// Beside Raft's own, the stable bucket has these keys. A node is a member from when it has the second.
	nodeKey, clusterKey, checksumKey = []byte("eddy.node"), []byte("eddy.cluster"), []byte("eddy.seal")
)

// copiedAtOnce bounds the bytes in one transaction of openCopy.
const copiedAtOnce = 16 << 20

var entryCodec = func() *codec.MsgpackHandle {
	handle := &codec.MsgpackHandle{}
	handle.TimeNotBuiltin = true
	return handle
}()

// raftLog is Raft's log and stable store.
type raftLog struct {
	db *bbolt.DB
	// watermark has the number of bbolt's last transaction.
	watermark *watermark.File
}

// openLog opens the log in dir, which has passed Check, or makes one.
func openLog(dir, node string) (*raftLog, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// The watermark starts from zero, as the copy counts its transactions anew.
	mark, err := watermark.Create(vfs.Default, filepath.Join(dir, watermarkFile), watermark.Mark{})
	if err != nil {
		return nil, err
	}
	db, err := openCopy(filepath.Join(dir, logFile))
	if err != nil {
		return nil, errors.Join(err, mark.Close())
	}
	l := &raftLog{db: db, watermark: mark}
	err = l.update(func(tx *bbolt.Tx) error { return prepareLog(tx, node) })
	if err = errors.Join(err, mark.Sync(), syncDir(filepath.Dir(dir))); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// openCopy replaces a bbolt file with a copy of its keys and values, and opens that. Check can vouch
// only for those. A write also relies on the sizes of pages and the keys between them.
func openCopy(path string) (*bbolt.DB, error) {
	options := &bbolt.Options{NoFreelistSync: true, FreelistType: bbolt.FreelistMapType}
	draft := path + unfinished
	if err := os.RemoveAll(draft); err != nil {
		return nil, err
	}
	db, err := bbolt.Open(draft, 0o600, options)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(copyLog(db, path), db.Close()); err != nil {
		return nil, err
	}
	if err := errors.Join(os.Rename(draft, path), syncDir(filepath.Dir(path))); err != nil {
		return nil, err
	}
	return bbolt.Open(path, 0o600, options)
}

func copyLog(to *bbolt.DB, path string) error {
	if isAbsent(path) {
		return nil
	}
	from, err := bbolt.Open(path, 0o600, &bbolt.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	return errors.Join(bbolt.Compact(to, from, copiedAtOnce), from.Close())
}

// isAbsent reports whether a file is missing or empty.
func isAbsent(path string) bool {
	info, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
}

func prepareLog(tx *bbolt.Tx, node string) error {
	entries, err := tx.CreateBucketIfNotExists(entriesBucket)
	if err != nil {
		return err
	}
	stable, err := tx.CreateBucketIfNotExists(stableBucket)
	if err != nil {
		return err
	}
	if owner := string(stable.Get(nodeKey)); owner != node && stable.Get(clusterKey) != nil {
		return fmt.Errorf("the folder is that of node %q, not %q", owner, node)
	}
	if stable.Get(checksumKey) == nil {
		first, last := entryRange(tx)
		for index := first; index != 0 && index <= last; index++ {
			key := encodeUint(index)
			if err := entries.Put(key, appendChecksum(bytes.Clone(entries.Get(key)))); err != nil {
				return err
			}
		}
	}
	return stable.Put(nodeKey, []byte(node))
}

// update makes a change durable, with a new checksum of the state.
func (l *raftLog) update(change func(*bbolt.Tx) error) error {
	var mark watermark.Mark
	err := l.db.Update(func(tx *bbolt.Tx) error {
		mark.Position = uint64(tx.ID())
		if err := change(tx); err != nil {
			return err
		}
		return tx.Bucket(stableBucket).Put(checksumKey, stateChecksum(tx))
	})
	if err != nil {
		return err
	}
	return l.watermark.Advance(mark)
}

func stateChecksum(tx *bbolt.Tx) []byte {
	first, last := entryRange(tx)
	sum := crc32.NewIEEE()
	_, _ = fmt.Fprintln(sum, first, last) // a hash cannot fail
	stable := tx.Bucket(stableBucket).Cursor()
	for key, value := stable.First(); key != nil; key, value = stable.Next() {
		if !bytes.Equal(key, checksumKey) {
			_, _ = fmt.Fprintf(sum, "%q %q\n", key, value)
		}
	}
	return sum.Sum(nil)
}

// entryRange returns zeros for an empty log.
func entryRange(tx *bbolt.Tx) (first, last uint64) {
	entries := tx.Bucket(entriesBucket).Cursor()
	firstKey, _ := entries.First()
	if firstKey == nil {
		return 0, 0
	}
	lastKey, _ := entries.Last()
	return binary.BigEndian.Uint64(firstKey), binary.BigEndian.Uint64(lastKey)
}

func encodeUint(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }

func appendChecksum(data []byte) []byte {
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func hasChecksum(stored []byte) bool {
	end := len(stored) - crc32.Size
	return end >= 0 && binary.BigEndian.Uint32(stored[end:]) == crc32.ChecksumIEEE(stored[:end])
}

// decodeEntry copies what it reads, and ignores what follows the entry.
func decodeEntry(stored []byte, entry *raft.Log) error {
	return codec.NewDecoder(bytes.NewReader(stored), entryCodec).Decode(entry)
}

func (l *raftLog) FirstIndex() (first uint64, err error) {
	err = l.db.View(func(tx *bbolt.Tx) error {
		first, _ = entryRange(tx)
		return nil
	})
	return first, err
}

func (l *raftLog) LastIndex() (last uint64, err error) {
	err = l.db.View(func(tx *bbolt.Tx) error {
		_, last = entryRange(tx)
		return nil
	})
	return last, err
}

func (l *raftLog) GetLog(index uint64, entry *raft.Log) error {
	return l.db.View(func(tx *bbolt.Tx) error {
		stored := tx.Bucket(entriesBucket).Get(encodeUint(index))
		switch {
		case stored == nil:
			return raft.ErrLogNotFound
		case !hasChecksum(stored):
			return fmt.Errorf("%s is damaged: entry %d cannot be read", l.db.Path(), index)
		}
		return decodeEntry(stored, entry)
	})
}

func (l *raftLog) StoreLog(entry *raft.Log) error { return l.StoreLogs([]*raft.Log{entry}) }

func (l *raftLog) StoreLogs(entries []*raft.Log) error {
	return l.update(func(tx *bbolt.Tx) error {
		for _, entry := range entries {
			var encoded []byte
			if err := codec.NewEncoderBytes(&encoded, entryCodec).Encode(entry); err != nil {
				return err
			}
			if err := tx.Bucket(entriesBucket).Put(encodeUint(entry.Index), appendChecksum(encoded)); err != nil {
				return err
			}
		}
		return nil
	})
}

// DeleteRange includes both ends.
func (l *raftLog) DeleteRange(from, to uint64) error {
	return l.update(func(tx *bbolt.Tx) error {
		first, last := entryRange(tx)
		for index := max(from, first); index <= min(to, last); index++ {
			if err := tx.Bucket(entriesBucket).Delete(encodeUint(index)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *raftLog) Set(key, value []byte) error {
	return l.update(func(tx *bbolt.Tx) error { return tx.Bucket(stableBucket).Put(key, value) })
}

// Get returns nil for a key that has not been set.
func (l *raftLog) Get(key []byte) (value []byte, err error) {
	err = l.db.View(func(tx *bbolt.Tx) error {
		value = bytes.Clone(tx.Bucket(stableBucket).Get(key))
		return nil
	})
	return value, err
}

func (l *raftLog) SetUint64(key []byte, value uint64) error { return l.Set(key, encodeUint(value)) }

func (l *raftLog) GetUint64(key []byte) (uint64, error) {
	value, err := l.Get(key)
	if value == nil {
		return 0, err
	}
	return binary.BigEndian.Uint64(value), nil
}

func (l *raftLog) Close() error { return errors.Join(l.db.Close(), l.watermark.Close()) }

// cluster returns the ID of the node's cluster, which is empty until it has bootstrapped or joined one.
func (l *raftLog) cluster() string {
	id, _ := l.Get(clusterKey) // which fails only once the log is closed
	return string(id)
}

// IsMonotonic has Raft empty the log when it installs a snapshot. It would otherwise keep entries
// from before the gap, which may never have been committed, and could later send them on.
func (*raftLog) IsMonotonic() bool { return true }

// dropIfBehind empties the log if a crash came between the arrival of a snapshot and that step.
func (l *raftLog) dropIfBehind(snapshot uint64) error {
	last, err := l.LastIndex()
	if err != nil || last == 0 || last >= snapshot {
		return err
	}
	return l.DeleteRange(0, last)
}

func syncDir(dir string) error {
	file, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
