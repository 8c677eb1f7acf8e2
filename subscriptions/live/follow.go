package live

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/eddydb/eddy/storage"
)

// Follower is a fetch of a group that never finishes. It costs less for each commit than one fetch after
// another, as it sets a barrier only when a slow member holds others back. Nothing else may fetch the group.
type Follower struct {
	fetch
	group groupKey
	// asked is set by ReportProgress.
	asked atomic.Bool
	// owed is the commit that has yet to be reported as reached, or 0. reached is the last that was delivered.
	owed, reached int64
}

// NewFollower returns one that delivers up to limit diffs at a time, but never a part of a commit's.
func (e *Engine) NewFollower(owner Owner, group string, limit int) *Follower {
	f := &Follower{group: groupKey{owner, group}}
	f.fetch = fetch{Request: Request{Limit: limit}, engine: e, wakeup: make(chan struct{}, 1), consumesAll: true}
	return f
}

// ReportProgress asks for a delivery at or after the latest commit, even if it has no diffs. Any goroutine may call it.
func (f *Follower) ReportProgress() {
	f.asked.Store(true)
	f.signal()
}

// Delivery is some diffs, and the commit at which they leave all members.
type Delivery struct {
	Diffs []Diff
	Seq   int64
	// Reports is set if it answers ReportProgress. Any other has diffs.
	Reports bool
}

// Run follows the group until deliver fails or ctx ends.
func (f *Follower) Run(ctx context.Context, deliver func(Delivery) error) (err error) {
	g, release := f.engine.holdGroup(f.group)
	defer release()
	f.target = g
	f.begin()
	defer f.end()
	defer context.AfterFunc(ctx, f.signal)()
	var diffs []Diff
	next := needsBarrier
	poll := func(latest *storage.Snapshot) {
		if next != awaitsQueries && f.owed == 0 && f.asked.Swap(false) {
			f.owed = latest.Seq
			next = needsBarrier
		}
		f.Wait = math.MaxInt64
		if f.owed != 0 {
			f.Wait = 0
		}
		next, diffs, err = f.poll(ctx, latest, next)
	}
	for {
		f.engine.store.Notifiers.CatchUp(poll)
		if err != nil {
			return err
		}
		if next == finished {
			reports := f.advance(diffs)
			if reports || len(diffs) > 0 {
				err = deliver(Delivery{Diffs: diffs, Seq: f.reached, Reports: reports})
			}
			if err != nil {
				return err
			}
			diffs = nil
			next = awaitsCommit
			if f.owed != 0 {
				next = needsBarrier
			}
			if f.more || f.owed != 0 {
				continue
			}
		}
		if next == awaitsQueries || !f.asked.Load() { // a poll takes the signal of ReportProgress too
			<-f.wakeup
		}
	}
}

// advance notes how far the diffs of a poll take the reader, and reports whether that is as far as is owed.
func (f *Follower) advance(diffs []Diff) bool {
	if len(diffs) > 0 {
		f.reached = max(f.reached, diffs[len(diffs)-1].Seq)
	}
	if f.owed == 0 || f.reached < f.owed && f.hasEntriesThrough(f.owed) {
		return false
	}
	f.reached = max(f.reached, f.owed)
	f.owed = 0
	return true
}

// hasEntriesThrough reports whether the reader has yet to be sent anything that it needs to stand at a commit.
func (f *Follower) hasEntriesThrough(seq int64) bool {
	f.engine.mu.Lock()
	defer f.engine.mu.Unlock()
	for e := range f.target.pending() {
		return e.first <= seq
	}
	return f.target.state().needsActivation
}
