package storage

import (
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble"

	"github.com/eddydb/eddy/sql/schema"
)

// Snapshot is the store as of one commit. It is reference-counted: whoever
// keeps one beyond the call that lent it must Retain and later Release it.
type Snapshot struct {
	Seq     int64
	Time    time.Time
	Catalog *schema.Catalog

	// logIndex is the entry of the cluster's log that has the commit, or 0.
	logIndex uint64
	// reserved is the highest number that an unsynced commit may take, or 0. skipped counts the
	// numbers just before Seq that no commit has, since they were reserved at a crash.
	reserved, skipped int64

	data   *pebble.Snapshot
	folder *folder
	refs   atomic.Int32
}

// Retain adds a reference.
func (s *Snapshot) Retain() *Snapshot {
	s.refs.Add(1)
	return s
}

// Release drops a reference.
func (s *Snapshot) Release() {
	if s.refs.Add(-1) == 0 {
		_ = s.data.Close() // never fails
	}
}

// View returns a reader that records what it reads in reads, if that is not nil.
func (s *Snapshot) View(reads *ReadSet) *View {
	return &View{Catalog: s.Catalog, snapshot: s.Retain(), reads: reads}
}

// View reads a snapshot, overlaid with a transaction's writes as they were when
// the View was made. It must be closed.
type View struct {
	Catalog *schema.Catalog

	snapshot *Snapshot
	own      writeBuffer
	reads    *ReadSet // may be nil
}

// Seq returns the number of the last commit that the view sees.
func (v *View) Seq() int64 { return v.snapshot.Seq }

// Share returns a view of the same data, which must be closed too.
func (v *View) Share() *View {
	v.snapshot.Retain()
	if v.own.spilled != nil {
		v.own.spilled.store.refs.Add(1)
	}
	return new(*v)
}

// Close releases what the view reads.
func (v *View) Close() {
	v.snapshot.Release()
	if v.own.spilled != nil {
		v.own.spilled.store.release()
	}
}

// Get returns a key's value, which the caller may keep but not modify, or nil.
func (v *View) Get(key []byte) ([]byte, error) {
	if value, found, err := v.own.get(key, nil); found || err != nil {
		return value, err
	}
	if v.reads != nil {
		v.reads.addKey(key)
	}
	return v.snapshot.get(key)
}

func (s *Snapshot) get(key []byte) ([]byte, error) {
	return s.folder.hot.get(key, s.Seq, func(key []byte) ([]byte, error) { return readKey(s.data, key) })
}

// Scan calls visit for each key in span, in order, until it fails. The key and
// value last only for the call.
func (v *View) Scan(span Span, reverse bool, visit func(key, value []byte) error) error {
	if span.isEmpty() {
		return nil
	}
	if v.reads != nil {
		v.reads.addSpan(span)
	}
	merge := func(stored cursor) error { return v.merge(stored, span, visit) }
	if reverse {
		return withCursor(v.snapshot.data, span, true, merge)
	}
	return v.snapshot.forward(span, merge)
}

// forward is withCursor for a cursor that skips tombstone spans.
func (s *Snapshot) forward(span Span, use func(cursor) error) error {
	skipper := s.folder.tombstones.newIterator(span, s.Seq)
	if skipper != nil {
		span = skipper.rest
	}
	return withCursor(s.data, span, false, func(c cursor) error {
		c.skipper = skipper
		if skipper == nil {
			defer s.folder.tombstones.trackIfSlow(span, c.Iterator)
		} else {
			skipper.recordMove(c.Iterator)
		}
		return use(c)
	})
}

// merge visits a span's stored keys with the transaction's writes on top.
func (v *View) merge(stored cursor, span Span, visit visitor) error {
	err := v.own.scan(span, stored.reverse, func(key, value []byte) error {
		if err := stored.visitUntil(key, visit); err != nil || value == nil {
			return err
		}
		return visit(key, value)
	})
	if err != nil {
		return err
	}
	return stored.visitUntil(nil, visit)
}
