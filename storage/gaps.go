package storage

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/cockroachdb/pebble"
)

const (
	// minGap is how many dead versions a scan steps over before that is worth remembering.
	minGap = 64
	// An index has at most maxGaps, and remembers the last maxFilled keys written to it.
	maxGaps, maxFilled = 64, 512
	// leaps is for how many of its first keys a scan minds gaps.
	leaps = 64
)

// gaps knows spans that hold only deleted keys, such as the front of a queue. Pebble steps over each of
// those until it has compacted them, so a forward scan leaps what an earlier one has found.
type gaps struct {
	mu       sync.RWMutex
	followed int64 // the last commit
	// byIndex has those in which a scan has met many.
	byIndex map[rowPrefix]*indexGaps
}

type indexGaps struct {
	// known is in order, without overlaps, and is copied on write.
	known []gap
	// filled is the keys that the commits after floor have set.
	filled []filledKey
	floor  int64
}

// gap is empty as of the commit since and all later ones.
type gap struct {
	Span
	since int64
	// dead counts the versions in it, roughly. It is open if no key followed it.
	dead uint64
	open bool
}

type filledKey struct {
	key []byte
	seq int64
}

// follow must precede any read of the commit.
func (g *gaps) follow(commit *Commit, bulk *bulk) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.followed = commit.Seq
	if len(g.byIndex) == 0 {
		return
	}
	for _, span := range commit.dropped {
		if len(span.Start) == PrefixLength {
			delete(g.byIndex, rowPrefix(span.Start))
		}
	}
	if bulk != nil {
		for _, last := range bulk.last {
			delete(g.byIndex, rowPrefix(last))
		}
	}
	for _, w := range commit.Writes {
		if w.Value != nil && len(w.Key) >= PrefixLength {
			if index := g.byIndex[rowPrefix(w.Key)]; index != nil {
				index.fill(bytes.Clone(w.Key), commit.Seq) // which may share its array with a large value
			}
		}
	}
}

func (in *indexGaps) fill(key []byte, seq int64) {
	if len(in.filled) == maxFilled {
		in.floor, in.filled = in.filled[maxFilled/2-1].seq, slices.Delete(in.filled, 0, maxFilled/2)
	}
	in.filled = append(in.filled, filledKey{key, seq})
	if i := slices.IndexFunc(in.known, func(g gap) bool { return g.Contains(key) }); i >= 0 {
		before, after := in.known[i], in.known[i]
		before.End, before.open, after.Start = key, false, append(slices.Clip(key), 0)
		parts := slices.DeleteFunc([]gap{before, after}, func(g gap) bool { return g.open || g.isEmpty() })
		in.set(slices.Concat(in.known[:i], parts, in.known[i+1:]))
	}
}

func (in *indexGaps) set(known []gap) {
	in.known = known
	if len(known) > maxGaps {
		least := slices.MinFunc(known, func(a, b gap) int { return cmp.Compare(a.dead, b.dead) })
		in.known = slices.DeleteFunc(known, func(g gap) bool { return bytes.Equal(g.Start, least.Start) })
	}
}

// learn takes in a gap that holds as of its since, as far as later commits have left it empty.
func (in *indexGaps) learn(found gap) {
	for _, f := range in.filled {
		if f.seq > found.since && found.Contains(f.key) {
			found.End = f.key
			found.open = false
		}
	}
	if found.since < in.floor || found.isEmpty() {
		return
	}
	var before, after []gap
	for _, g := range in.known {
		switch {
		case bytes.Compare(g.End, found.Start) <= 0:
			before = append(before, g)
		case bytes.Compare(g.Start, found.End) >= 0:
			after = append(after, g)
		case g.since > found.since:
			return
		default:
			found = found.with(g)
		}
	}
	// The newest stays apart, so that a slightly older snapshot can still leap the rest.
	if n := len(before); n >= 2 && bytes.Equal(before[n-2].End, before[n-1].Start) {
		before = append(before[:n-2], before[n-1].with(before[n-2]))
	}
	in.set(slices.Concat(before, []gap{found}, after))
}

// with joins two gaps that meet.
func (g gap) with(other gap) gap {
	if bytes.Compare(other.Start, g.Start) < 0 {
		g.Start = other.Start
	}
	if bytes.Compare(other.End, g.End) > 0 {
		g.End = other.End
		g.open = other.open
	}
	g.since = max(g.since, other.since)
	g.dead = g.dead + other.dead
	return g
}

// notice starts to keep the gaps of the index in which a scan began, if it has stepped over many dead versions.
func (g *gaps) notice(span Span, scan *pebble.Iterator) {
	stats := scan.Stats()
	if stats.InternalStats.PointCount < minGap+2*uint64(stats.ForwardStepCount[pebble.InterfaceCall]) || !isDataKey(span.Start) {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.byIndex == nil {
		g.byIndex = map[rowPrefix]*indexGaps{}
	}
	if g.byIndex[rowPrefix(span.Start)] == nil {
		g.byIndex[rowPrefix(span.Start)] = &indexGaps{floor: g.followed}
	}
}

func isDataKey(key []byte) bool { return len(key) >= PrefixLength && key[0] == dataTag }

// leaper takes one forward scan over gaps, and reports those that it finds.
type leaper struct {
	gaps  *gaps
	index *indexGaps
	known []gap
	seq   int64
	// rest is what lies ahead within the index, from where the last step began.
	rest  Span
	left  int
	steps uint64
}

// leaper returns nil for a span whose index has had no gaps.
func (g *gaps) leaper(span Span, seq int64) *leaper {
	if !isDataKey(span.Start) {
		return nil
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	index := g.byIndex[rowPrefix(span.Start)]
	if index == nil || bytes.Compare(span.End, PrefixEnd(span.Start[:PrefixLength])) > 0 {
		return nil
	}
	l := &leaper{gaps: g, index: index, known: index.known, seq: seq, rest: span, left: leaps}
	l.leap()
	return l
}

// leap moves the start of rest past any gaps there, and reports whether there was one.
func (l *leaper) leap() (leapt bool) {
	for _, g := range l.known {
		if g.since <= l.seq && g.Contains(l.rest.Start) {
			l.rest.Start = g.End
			leapt = true
		}
	}
	if l.rest.isEmpty() {
		l.rest.Start = l.rest.End
	}
	return leapt
}

func (l *leaper) advance(scan *pebble.Iterator) bool {
	l.rest.Start = slices.Concat(scan.Key(), []byte{0})
	l.left = l.left - 1
	if l.leap() {
		scan.SeekGE(l.rest.Start)
	} else {
		scan.NextPrefix()
	}
	l.land(scan)
	return scan.Valid()
}

// land follows each move of the scan.
func (l *leaper) land(scan *pebble.Iterator) {
	before := l.steps
	l.steps = scan.Stats().InternalStats.PointCount
	if l.steps-before < minGap || scan.Error() != nil {
		return
	}
	found := gap{Span: Span{bytes.Clone(l.rest.Start), bytes.Clone(l.rest.End)}, since: l.seq, dead: l.steps - before, open: !scan.Valid()}
	if scan.Valid() {
		found.End = bytes.Clone(scan.Key())
	}
	l.gaps.mu.Lock()
	defer l.gaps.mu.Unlock()
	l.index.learn(found)
}
