package storage

import (
	"bytes"
	"slices"

	"github.com/cockroachdb/pebble"
)

// maxSkippingSteps is for how many of its first keys a scan looks for tombstone spans. A longer scan would gain little.
const maxSkippingSteps = 64

// skippingIterator moves one forward scan past known tombstone spans, and records those that it finds.
type skippingIterator struct {
	tombstones *tombstoneSpans
	index      *indexTombstones
	known      []tombstoneSpan
	seq        int64
	// rest is what lies ahead within the index, from where the last step began.
	rest      Span
	stepsLeft int
	// versions is how many Pebble had stepped over after the last move.
	versions uint64
}

// newIterator returns nil for a span whose index is not tracked.
func (t *tombstoneSpans) newIterator(span Span, seq int64) *skippingIterator {
	if !isDataKey(span.Start) {
		return nil
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	index := t.byIndex[indexPrefix(span.Start)]
	if index == nil || bytes.Compare(span.End, PrefixEnd(span.Start[:PrefixLength])) > 0 {
		return nil
	}
	it := &skippingIterator{tombstones: t, index: index, known: index.spans, seq: seq, rest: span, stepsLeft: maxSkippingSteps}
	it.skip()
	return it
}

// skip moves the start of rest past any tombstone spans there, and reports whether there was one.
func (it *skippingIterator) skip() (skipped bool) {
	for _, span := range it.known {
		if span.since <= it.seq && span.Contains(it.rest.Start) {
			it.rest.Start = span.End
			skipped = true
		}
	}
	if it.rest.isEmpty() {
		it.rest.Start = it.rest.End
	}
	return skipped
}

func (it *skippingIterator) advance(scan *pebble.Iterator) bool {
	it.rest.Start = slices.Concat(scan.Key(), []byte{0})
	it.stepsLeft--
	if it.skip() {
		scan.SeekGE(it.rest.Start)
	} else {
		scan.NextPrefix()
	}
	it.recordMove(scan)
	return scan.Valid()
}

// recordMove must follow each move of the scan. If that has stepped over many dead versions, it records their span.
func (it *skippingIterator) recordMove(scan *pebble.Iterator) {
	versions := scan.Stats().InternalStats.PointCount
	dead := versions - it.versions
	it.versions = versions
	if dead < minTombstones || scan.Error() != nil {
		return
	}
	end := it.rest.End
	if scan.Valid() {
		end = scan.Key()
	}
	span := Span{bytes.Clone(it.rest.Start), bytes.Clone(end)}
	it.tombstones.mu.Lock()
	defer it.tombstones.mu.Unlock()
	it.index.add(tombstoneSpan{Span: span, since: it.seq, dead: dead, trailing: !scan.Valid()})
}
