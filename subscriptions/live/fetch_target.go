package live

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/eddydb/eddy/storage"
)

// fetchTarget is what a fetch reads: a Subscription or a group.
type fetchTarget interface {
	state() *fetchState
	// activate starts whatever is dormant.
	activate(e *Engine, at *storage.Snapshot)
	// frontier returns the commit up to which all entries are in the queues.
	frontier() int64
	// pending yields them in order of first.
	pending() iter.Seq[queued]
	// subscriptions yields all members if all is set, and otherwise at least those that have dropped entries later than after.
	subscriptions(all bool, after int64) iter.Seq[*Subscription]
	// failure is the error to raise once there is nothing else to hand over.
	failure() error
}

// fetchTarget returns what is fetched to get the subscription's diffs.
func (s *Subscription) fetchTarget() fetchTarget {
	if s.group != nil {
		return s.group
	}
	return s
}

func (s *Subscription) activate(e *Engine, at *storage.Snapshot) { e.activate(s, at) }

func (s *Subscription) frontier() int64 {
	if s.query.busy {
		return s.query.through
	}
	return math.MaxInt64
}

func (s *Subscription) pending() iter.Seq[queued] {
	return func(yield func(queued) bool) {
		for _, e := range s.entries {
			if !yield(queued{s, e}) {
				return
			}
		}
	}
}

func (s *Subscription) subscriptions(bool, int64) iter.Seq[*Subscription] {
	return func(yield func(*Subscription) bool) { yield(s) }
}

func (s *Subscription) failure() error { return s.query.err }

// resume drops the entries up to the commit after, which the client already has. A subscription that cannot
// go on from there gets a new snapshot. It returns the client's commit: after, or 0 if that is in the future.
func resume(f fetchTarget, after int64, latest *storage.Snapshot) int64 {
	future := after > latest.Seq
	if future {
		after = 0
	}
	for s := range f.subscriptions(future, after) {
		if future || !s.reaches(after) {
			s.join(after+1, latest)
		}
	}
	for _, s := range acknowledgeThrough(f, after) {
		s.join(after+1, latest)
	}
	return after
}

// acknowledgeThrough drops the entries up to a commit, and returns the subscriptions
// that have merged a diff across it.
func acknowledgeThrough(f fetchTarget, seq int64) (straddling []*Subscription) {
	var held []*Subscription
	for e := range f.pending() {
		if e.first > seq {
			break
		}
		if e.seq <= seq {
			held = append(held, e.member)
		} else if e.kind == KindDiff {
			straddling = append(straddling, e.member)
		}
	}
	for _, s := range held {
		s.acknowledge()
	}
	return straddling
}

// collect returns the first visible entries, in order, and the commit at which they leave the client.
// It stops only at a commit that no entry spans, so that all members of a group are at the same commit.
func collect(f fetchTarget, limit int) (visible []queued, end int64) {
	_, inGroup := f.(*group)
	frontier := f.frontier()
	whole := 0      // the first so many entries take the client exactly to end
	var reach int64 // the last commit that any entry so far covers
	for e := range f.pending() {
		if e.first > reach {
			whole = len(visible)
			end = reach
			if whole >= limit {
				break
			}
		}
		reach = max(reach, e.seq)
		if reach > frontier {
			visible = visible[:whole]
			reach = end
			break
		}
		if e.visible(inGroup) {
			visible = append(visible, e)
		}
	}
	slices.SortStableFunc(visible, func(a, b queued) int {
		return cmp.Or(cmp.Compare(a.seq, b.seq), cmp.Compare(a.member.ID, b.member.ID))
	})
	return visible, reach
}

func (q queued) diff() Diff {
	kind, c := q.unconsumed()
	d := Diff{
		Spec: q.member.Spec, Seq: q.seq, Kind: kind, Err: q.err,
		Added: c.added, Removed: c.removed, addedAt: c.addedAt, RemovedAt: c.removedAt,
	}
	switch {
	case q.consumed == 0:
		d.shared = q.shared
	case q.kind == KindSnapshot:
		d.firstAt = q.consumed - 1
	}
	return d
}
