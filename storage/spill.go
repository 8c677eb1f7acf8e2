package storage

import (
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/cockroachdb/pebble"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// spilled is the rows, index entries and row changes that a transaction has moved out of memory. It is immutable.
type spilled struct {
	store *spillStore
	data  *pebble.Snapshot
	bytes int64
	// indexes are those whose keys in data count.
	indexes map[indexPrefix]spilledIndex
	changes spilledChanges
	// unlogged are the tables whose changes have been forgotten, as no log wanted them.
	unlogged []*schema.Table
}

type spilledIndex struct {
	// table and addedRows are set if the keys are rows'.
	table     schema.ID
	addedRows int64
}

// covers reports whether there may be keys of the same index as key. A nil spilled has none.
func (s *spilled) covers(key []byte) bool {
	if s == nil || len(key) < PrefixLength {
		return false
	}
	_, found := s.indexes[indexPrefix(key)]
	return found
}

// addedRows returns nil for a nil spilled.
func (s *spilled) addedRows() map[indexPrefix]int64 {
	if s == nil {
		return nil
	}
	counts := map[indexPrefix]int64{}
	for prefix, index := range s.indexes {
		counts[prefix] = index.addedRows
	}
	return counts
}

// without returns what is left when an index is dropped.
func (s *spilled) without(index Span) *spilled {
	if !s.covers(index.Start) {
		return s
	}
	rest := *s
	rest.indexes = maps.Clone(s.indexes)
	delete(rest.indexes, indexPrefix(index.Start))
	return &rest
}

// A spilled value follows a byte, without which it stands for a deletion.

func encodeSpilled(dst, value []byte) []byte {
	if value == nil {
		return dst
	}
	return append(append(dst, 0), value...)
}

func decodeSpilled(encoded []byte) []byte {
	if len(encoded) == 0 {
		return nil
	}
	return encoded[1:]
}

// spillStore is a Pebble of one transaction's own, under the scratch folder. The transaction
// and its views each hold a reference.
type spillStore struct {
	folder *folder
	dir    string
	db     *pebble.DB
	// versions has a snapshot for each spill, to any of which a savepoint may go back.
	versions []*pebble.Snapshot
	refs     atomic.Int32
}

func (f *folder) newSpillStore() (_ *spillStore, err error) {
	s := &spillStore{folder: f}
	s.dir, err = f.newScratchPath()
	if err != nil {
		return nil, err
	}
	options := f.options.Clone()
	options.DisableWAL = true
	options.MemTableSize = minMemTable // it only ever takes whole files
	defer f.failed.haltOnPanic()
	s.db, err = pebble.Open(s.dir, options)
	if err != nil {
		return nil, scratchError(errors.Join(err, f.disk.RemoveAll(s.dir)))
	}
	s.refs.Store(1)
	return s, nil
}

func (s *spillStore) release() {
	if s.refs.Add(-1) > 0 {
		return
	}
	for _, version := range s.versions {
		_ = version.Close() // never fails
	}
	if err := errors.Join(s.db.Close(), s.folder.disk.RemoveAll(s.dir)); err != nil {
		s.folder.failed.logger.Warn("a temporary folder is left until the next start", "cause", err)
	}
}

// add takes in the keys that write gives, in order, as a new version.
func (s *spillStore) add(write func(put visitor) error) (*pebble.Snapshot, error) {
	files := tableFiles{folder: s.folder}
	defer files.discard()
	if err := errors.Join(write(files.put), files.cut()); err != nil {
		return nil, err
	}
	defer s.folder.failed.haltOnPanic()
	if err := s.db.Ingest(files.paths); err != nil {
		return nil, scratchError(err)
	}
	s.versions = append(s.versions, s.db.NewSnapshot())
	return s.versions[len(s.versions)-1], nil
}

// nextSpill returns a copy of what has been spilled, in a store that has nothing newer.
func (tx *Tx) nextSpill() (_ *spilled, err error) {
	next := &spilled{indexes: map[indexPrefix]spilledIndex{}}
	if earlier := tx.own.spilled; earlier != nil {
		*next = *earlier
		next.indexes = maps.Clone(earlier.indexes)
		next.unlogged = slices.Clip(earlier.unlogged)
		if versions := earlier.store.versions; earlier.data == versions[len(versions)-1] {
			return next, nil
		}
	}
	if err := tx.Reserve(minMemTable); err != nil { // which is most of what the new store takes
		return nil, err
	}
	next.store, err = tx.store.folder.newSpillStore()
	if err != nil {
		return nil, err
	}
	tx.spillStores = append(tx.spillStores, next.store)
	if next.data != nil { // a rollback has gone back to it
		_, err = next.store.add(func(put visitor) error {
			return withCursor(next.data, everyKey, false, func(c cursor) error { return c.visitUntil(nil, put) })
		})
	}
	return next, err
}

// spill moves the recent rows, index entries and row changes to disk.
func (tx *Tx) spill() error {
	tx.placeAdditions()
	next, err := tx.nextSpill()
	if err != nil {
		return err
	}
	if tx.own.recent == nil {
		tx.own.recent = newWriteTree()
	}
	kept := newWriteTree()
	next.data, err = next.store.add(func(put visitor) (err error) {
		encoded := []byte{}
		tx.own.recent.Scan(func(w Write) bool {
			if !isBulkKey(w.Key) {
				kept.Load(w)
				return true
			}
			index := next.indexes[indexPrefix(w.Key)]
			next.indexes[indexPrefix(w.Key)] = spilledIndex{w.Table, index.addedRows + w.addedRows()}
			encoded = encodeSpilled(encoded[:0], w.Value)
			next.bytes += int64(len(w.Key) + len(encoded))
			err = put(w.Key, encoded)
			return err == nil
		})
		if err != nil {
			return err
		}
		return tx.spillChanges(next, put)
	})
	if err != nil {
		return err
	}
	if next.bytes > MaxScratchBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "transaction writes more than %d GiB", MaxScratchBytes>>30).
			WithHint("Split the work into several transactions.")
	}
	tx.own = writeBuffer{kept, next}
	tx.rowChanges = rowChanges{}
	tx.spillable = 0
	tx.spills++
	tx.memory.spillable.Release()
	return nil
}
