package storage

import (
	"sync"

	"github.com/cockroachdb/pebble"

	"github.com/eddydb/eddy/sql/schema"
)

// rowPrefix is the start of the keys of one table's rows.
type rowPrefix [PrefixLength]byte

func (p rowPrefix) sizeKey() []byte { return append([]byte{sizeTag}, p[:]...) }

// sizes counts each table's committed rows, for the planner. Only the pipeline changes it.
type sizes struct {
	mu   sync.RWMutex
	rows map[rowPrefix]int64
}

// RowCount returns the number of rows that commits have left in a table.
func (s *Store) RowCount(table *schema.Table) int64 {
	var prefix rowPrefix
	AppendPrefix(prefix[:0], table.Database, table.Primary().ID)
	s.sizes.mu.RLock()
	defer s.sizes.mu.RUnlock()
	return s.sizes.rows[prefix]
}

func (s *sizes) load(snapshot *Snapshot) error {
	view := snapshot.View(nil)
	defer view.Close()
	s.rows = map[rowPrefix]int64{}
	return view.Scan(PrefixSpan([]byte{sizeTag}), false, func(key, value []byte) error {
		s.rows[rowPrefix(key[1:])] = decodeInt(value)
		return nil
	})
}

// count applies a commit to the counts, and adds those that change to its batch.
func (s *sizes) count(writes *WriteSet, batch *pebble.Batch) {
	for _, span := range writes.Dropped {
		if len(span.Start) == PrefixLength {
			prefix := rowPrefix(span.Start)
			s.add(prefix, -s.rows[prefix], batch)
		}
	}
	var prefix rowPrefix
	var added int64
	for _, w := range writes.Writes {
		if w.Table == 0 || w.Table == schema.Changes.ID || (w.Old == nil) == (w.Value == nil) {
			continue
		}
		if rowPrefix(w.Key) != prefix {
			s.add(prefix, added, batch)
			prefix, added = rowPrefix(w.Key), 0
		}
		if w.Old == nil {
			added++
		} else {
			added--
		}
	}
	s.add(prefix, added, batch)
}

func (s *sizes) add(prefix rowPrefix, added int64, batch *pebble.Batch) {
	if added == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rows[prefix] += added; s.rows[prefix] > 0 {
		_ = batch.Set(prefix.sizeKey(), encodeInt(s.rows[prefix]), nil)
	} else {
		delete(s.rows, prefix)
		_ = batch.Delete(prefix.sizeKey(), nil)
	}
}
