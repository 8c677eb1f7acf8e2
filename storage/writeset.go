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

func (w Write) addedRows() int64 {
	switch {
	case w.Table == 0 || w.Table == schema.Changes.ID || (w.Old == nil) == (w.Value == nil):
		return 0
	case w.Old == nil:
		return +1
	}
	return -1
}

// WriteSet is everything that one commit changes. It is immutable.
type WriteSet struct {
	// Installed is set if it stands for all the commits that a node skipped by a snapshot. Their messages are lost.
	Installed bool
	// Writes are in key order.
	Writes []Write
	// DirtySpans are the spans in which any key may have changed without being in Writes: those
	// that are dropped, and the indexes of a transaction that has spilled.
	DirtySpans []Span
	// dropped has no write inside it.
	dropped []Span
	// droppedKeys, unless nil, has every key in dropped.
	droppedKeys [][]byte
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

// memorySize estimates the memory that the set takes.
func (w *WriteSet) memorySize() int {
	const setOverhead, entryOverhead = 192, 96
	return setOverhead + w.Size() + (len(w.Writes)+len(w.DirtySpans))*entryOverhead
}

// summary returns a set that names only the indexes that this one writes to, and so Touches at least as much.
func (w *WriteSet) summary() *WriteSet {
	var spans []Span
	for rest := w.Writes; len(rest) > 0; {
		key := rest[0].Key
		index := PrefixSpan(bytes.Clone(key[:min(len(key), PrefixLength)]))
		spans = append(spans, index)
		for len(rest) > 0 && index.Contains(rest[0].Key) {
			rest = rest[1:]
		}
	}
	return &WriteSet{DirtySpans: slices.Concat(spans, w.DirtySpans)}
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
	if len(w.Writes) < len(spans) && len(w.DirtySpans) == 0 {
		return slices.ContainsFunc(w.Writes, func(write Write) bool {
			i := sort.Search(len(spans), func(i int) bool { return bytes.Compare(write.Key, spans[i].End) < 0 })
			return i < len(spans) && spans[i].Contains(write.Key)
		})
	}
	return slices.ContainsFunc(spans, func(span Span) bool {
		return len(w.Within(span)) > 0 || slices.ContainsFunc(w.DirtySpans, span.Overlaps)
	})
}
