package storage

import (
	"errors"
	"sync"

	"github.com/eddydb/eddy/sql/schema"
)

// indexPrefix is the start of the keys of one index. A table's rows are its primary index.
type indexPrefix [PrefixLength]byte

func (p indexPrefix) sizeKey() []byte { return append([]byte{sizeTag}, p[:]...) }

// sizes counts each table's committed rows, for the planner. Only the pipeline changes it.
type sizes struct {
	mu   sync.RWMutex
	rows map[indexPrefix]int64
}

// RowCount returns the number of rows that commits have left in a table.
func (s *Store) RowCount(table *schema.Table) int64 { return s.sizes.of(table) }

func (s *sizes) of(table *schema.Table) int64 {
	var prefix indexPrefix
	AppendPrefix(prefix[:0], table.Database, table.Primary().ID)
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.rows[prefix]
}

// maxCountedSize bounds the bytes that StoredSize reads.
const maxCountedSize = 16 << 20

var errCountedEnough = errors.New("counted enough")

// StoredSize returns the bytes of the committed keys and values under one of a database's IDs. Past
// maxCountedSize it goes by the files that hold them, which are compressed and lack the newest writes.
func (s *Store) StoredSize(database, id schema.ID) (size int64, _ error) {
	view, span := s.LatestView(), IDSpan(database, id)
	defer view.Close()
	err := view.Scan(span, false, func(key, value []byte) error {
		size += int64(len(key) + len(value))
		if size >= maxCountedSize {
			return errCountedEnough
		}
		return nil
	})
	if !errors.Is(err, errCountedEnough) {
		return size, err
	}
	onDisk, err := s.folder.db.EstimateDiskUsage(span.Start, span.End)
	return max(size, int64(onDisk)), readError(err)
}

func (s *sizes) load(snapshot *Snapshot) error {
	view := snapshot.View(nil)
	defer view.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows = map[indexPrefix]int64{}
	return view.Scan(PrefixSpan([]byte{sizeTag}), false, func(key, value []byte) error {
		s.rows[indexPrefix(key[1:])] = decodeInt(value)
		return nil
	})
}

// count applies a commit to the counts, and puts those that change.
func (s *sizes) count(writes *WriteSet, bulk *bulk, put func(key, value []byte)) {
	if bulk != nil {
		for prefix, added := range bulk.addedRows {
			s.add(prefix, added, put)
		}
	}
	for _, span := range writes.dropped {
		if len(span.Start) == PrefixLength {
			prefix := indexPrefix(span.Start)
			s.add(prefix, -s.rows[prefix], put)
		}
	}
	var prefix indexPrefix
	var added int64
	for _, w := range writes.Writes {
		if w.addedRows() == 0 {
			continue
		}
		if indexPrefix(w.Key) != prefix {
			s.add(prefix, added, put)
			prefix = indexPrefix(w.Key)
			added = 0
		}
		added += w.addedRows()
	}
	s.add(prefix, added, put)
}

func (s *sizes) add(prefix indexPrefix, added int64, put func(key, value []byte)) {
	if added == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows[prefix] += added
	if s.rows[prefix] > 0 {
		put(prefix.sizeKey(), encodeInt(s.rows[prefix]))
	} else {
		delete(s.rows, prefix)
		put(prefix.sizeKey(), nil)
	}
}
