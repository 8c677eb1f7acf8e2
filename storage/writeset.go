package storage

import (
	"bytes"
	"slices"
	"sort"

	"github.com/eddydb/eddy/sql/schema"
)

// Write is the net change to one key.
type Write struct {
	Key []byte
	// Old and Value are the values before and after; nil if there is none.
	Old, Value []byte
	// Table is set if the key is a row's.
	Table schema.ID
}

// WriteSet is everything that one commit changes. It is immutable.
type WriteSet struct {
	// Writes are in key order, and none is inside a dropped span.
	Writes  []Write
	Dropped []Span
	// Tables lists, in order, the tables whose rows change.
	Tables []schema.ID
	// Rekeyed lists the tables in which an update changed a primary key.
	Rekeyed []schema.ID
}

// Size returns the bytes of the keys and of their values before and after.
func (w *WriteSet) Size() (bytes int) {
	for _, write := range w.Writes {
		bytes += len(write.Key) + len(write.Old) + len(write.Value)
	}
	return bytes
}

// Within returns the writes to a span.
func (w *WriteSet) Within(span Span) []Write {
	byKey := func(write Write, key []byte) int { return bytes.Compare(write.Key, key) }
	start, _ := slices.BinarySearchFunc(w.Writes, span.Start, byKey)
	length, _ := slices.BinarySearchFunc(w.Writes[start:], span.End, byKey)
	return w.Writes[start : start+length]
}

// Touches reports whether the commit changes a key in any of spans, which are in
// order and do not overlap.
func (w *WriteSet) Touches(spans []Span) bool {
	if len(w.Writes) < len(spans) && len(w.Dropped) == 0 {
		return slices.ContainsFunc(w.Writes, func(write Write) bool {
			i := sort.Search(len(spans), func(i int) bool { return bytes.Compare(write.Key, spans[i].End) < 0 })
			return i < len(spans) && spans[i].Contains(write.Key)
		})
	}
	return slices.ContainsFunc(spans, func(span Span) bool {
		return len(w.Within(span)) > 0 || slices.ContainsFunc(w.Dropped, span.Overlaps)
	})
}
