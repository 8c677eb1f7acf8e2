package storage

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble"
)

const (
	// minTombstones is how many dead versions a scan must step over before their span is worth remembering.
	minTombstones = 64
	// maxTombstoneSpans bounds the spans that are remembered for one index.
	maxTombstoneSpans = 64
	// maxRecentKeys bounds the recently set keys that are remembered for one index.
	maxRecentKeys = 512
)

// tombstoneSpans remembers spans that hold only deleted keys, such as the front of a queue. Pebble steps over
// each tombstone until it has compacted it away, so a forward scan skips the spans that earlier scans have found.
type tombstoneSpans struct {
	mu      sync.RWMutex
	lastSeq int64 // of the last commit given to update
	// byIndex has only the indexes in which a scan has met many tombstones.
	byIndex map[indexPrefix]*indexTombstones
}

type indexTombstones struct {
	// spans is in order, without overlaps, and is copied on write.
	spans []tombstoneSpan
	// recent lists the keys that the commits after floor have set. A span that a scan finds in an older
	// snapshot is checked against them.
	recent []recentKey
	floor  int64
}

// tombstoneSpan has no live key as of the commit since, nor in any later one.
type tombstoneSpan struct {
	Span
	since int64
	// dead counts the dead versions in it, roughly.
	dead uint64
	// trailing is set if no live key followed it.
	trailing bool
}

type recentKey struct {
	key []byte
	seq int64
}

// update takes the keys that a commit sets out of the spans. It must precede any read of that commit.
func (t *tombstoneSpans) update(commit *Commit, bulk *bulk) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastSeq = commit.Seq
	if len(t.byIndex) == 0 {
		return
	}
	for _, span := range commit.dropped {
		if len(span.Start) == PrefixLength {
			delete(t.byIndex, indexPrefix(span.Start))
		}
	}
	if bulk != nil {
		for _, last := range bulk.last {
			delete(t.byIndex, indexPrefix(last))
		}
	}
	for _, w := range commit.Writes {
		if w.Value == nil || len(w.Key) < PrefixLength {
			continue
		}
		if index := t.byIndex[indexPrefix(w.Key)]; index != nil {
			index.noteSet(bytes.Clone(w.Key), commit.Seq) // the key may share its array with a large value
		}
	}
}

// noteSet records that a commit has set a key, and splits the span that contains it.
func (in *indexTombstones) noteSet(key []byte, seq int64) {
	if len(in.recent) == maxRecentKeys {
		in.floor = in.recent[maxRecentKeys/2-1].seq
		in.recent = slices.Delete(in.recent, 0, maxRecentKeys/2)
	}
	in.recent = append(in.recent, recentKey{key, seq})
	i := slices.IndexFunc(in.spans, func(s tombstoneSpan) bool { return s.Contains(key) })
	if i < 0 {
		return
	}
	before := in.spans[i]
	before.End = key
	before.trailing = false
	after := in.spans[i]
	after.Start = append(slices.Clip(key), 0)
	parts := slices.DeleteFunc([]tombstoneSpan{before, after}, func(s tombstoneSpan) bool { return s.trailing || s.isEmpty() })
	in.replace(slices.Concat(in.spans[:i], parts, in.spans[i+1:]))
}

// replace sets the spans. If there are too many, it drops the one that saves least.
func (in *indexTombstones) replace(spans []tombstoneSpan) {
	in.spans = spans
	if len(spans) > maxTombstoneSpans {
		least := slices.MinFunc(spans, func(a, b tombstoneSpan) int { return cmp.Compare(a.dead, b.dead) })
		in.spans = slices.DeleteFunc(spans, func(s tombstoneSpan) bool { return bytes.Equal(s.Start, least.Start) })
	}
}

// add takes a span that a scan has found, as far as the commits after that scan's snapshot have left it empty.
func (in *indexTombstones) add(found tombstoneSpan) {
	for _, set := range in.recent {
		if set.seq > found.since && found.Contains(set.key) {
			found.End = set.key
			found.trailing = false
		}
	}
	if found.since < in.floor || found.isEmpty() {
		return
	}
	var before, after []tombstoneSpan
	for _, s := range in.spans {
		switch {
		case bytes.Compare(s.End, found.Start) <= 0:
			before = append(before, s)
		case bytes.Compare(s.Start, found.End) >= 0:
			after = append(after, s)
		case s.since > found.since:
			return
		default:
			found = found.union(s)
		}
	}
	// The newest stays apart, so that a slightly older snapshot can still skip the rest.
	if n := len(before); n >= 2 && bytes.Equal(before[n-2].End, before[n-1].Start) {
		before = append(before[:n-2], before[n-1].union(before[n-2]))
	}
	in.replace(slices.Concat(before, []tombstoneSpan{found}, after))
}

// union joins two spans that meet.
func (s tombstoneSpan) union(other tombstoneSpan) tombstoneSpan {
	if bytes.Compare(other.Start, s.Start) < 0 {
		s.Start = other.Start
	}
	if bytes.Compare(other.End, s.End) > 0 {
		s.End = other.End
		s.trailing = other.trailing
	}
	s.since = max(s.since, other.since)
	s.dead += other.dead
	return s
}

// trackIfSlow starts to remember the spans of the index in which a scan began, if it has stepped over many dead versions.
func (t *tombstoneSpans) trackIfSlow(span Span, scan *pebble.Iterator) {
	stats := scan.Stats()
	usual := 2 * uint64(stats.ForwardStepCount[pebble.InterfaceCall])
	if stats.InternalStats.PointCount < usual+minTombstones || !isDataKey(span.Start) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byIndex == nil {
		t.byIndex = map[indexPrefix]*indexTombstones{}
	}
	if t.byIndex[indexPrefix(span.Start)] == nil {
		t.byIndex[indexPrefix(span.Start)] = &indexTombstones{floor: t.lastSeq}
	}
}
