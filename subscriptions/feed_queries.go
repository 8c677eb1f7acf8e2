package subscriptions

import (
	"context"
	"fmt"
	"slices"

	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/live"
)

// feedQueries is the group of a feed's queries under one identity, and the goroutine that follows it.
type feedQueries struct {
	group    string
	follower *live.Follower
	// stop is nil until the goroutine has started.
	stop context.CancelFunc
}

func (f *Feed) newQueries(owner live.Owner) *feedQueries {
	q := &feedQueries{}
	q.group = fmt.Sprintf("\x00%p", q) // no statement can write this name
	q.follower = f.registry.engine.NewFollower(owner, q.group, MaxPush)
	return q
}

// join starts a member's query at the latest commit, and returns that.
func (f *Feed) join(m *feedMember, resumed bool) (seq int64, err error) {
	m.Group = f.queries.group
	f.registry.store.Notifiers.CatchUp(func(at *storage.Snapshot) {
		m.live, err = f.registry.engine.Join(&m.Spec, at, resumed)
		seq = at.Seq
	})
	return seq, err
}

func (f *Feed) removeQuery(m *feedMember) {
	m.removal.Do(func() { f.registry.engine.Remove(m.live, nil) })
}

// refuse ends a query that has passed its quota. Its memory is freed at once, though the writer may be blocked.
func (f *Feed) refuse(m *feedMember, cause error) {
	m.refused.Store(true)
	go func() {
		f.removeQuery(m)
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.members[m.ID] == m {
			f.drop(m)
			f.check(f.writer.Ended(m.ID, cause))
		}
	}()
}

// followQueries starts the goroutine that sends diffs, unless it is running.
func (f *Feed) followQueries() {
	q := f.queries
	if q.stop != nil {
		return
	}
	var ctx context.Context
	ctx, q.stop = context.WithCancel(f.ctx)
	f.spawn(func() error {
		err := q.follower.Run(ctx, func(delivery live.Delivery) error { return f.pushDiffs(q, delivery) })
		if ctx.Err() != nil {
			return nil
		}
		return err
	})
}

// Pause holds back the diffs of every commit that follows, until resume is called. It does not wait for the writer.
func (f *Feed) Pause() (resume func()) {
	f.paused.Lock()
	return f.paused.Unlock
}

// ReportProgress has the writer told when all queries have reached the latest commit, even if none has changed.
func (f *Feed) ReportProgress() {
	f.reportsProgress = true
	f.queries.follower.ReportProgress()
	f.followQueries()
}

func (f *Feed) pushDiffs(from *feedQueries, delivery live.Delivery) error {
	f.Pause()() // waits out a pause that began before these diffs were fetched
	diffs := delivery.Diffs
	size := 0
	for i := range diffs {
		size += diffs[i].TextSize()
	}
	reserved, err := f.registry.Reserve(f.ctx, size)
	if err != nil {
		return err
	}
	defer reserved.Release()
	f.mu.Lock()
	defer f.mu.Unlock()
	if from != f.queries {
		return nil
	}
	diffs = slices.DeleteFunc(diffs, func(d live.Diff) bool { // removed since the fetch
		m := f.members[d.ID]
		return m == nil || &m.Spec != d.Spec || m.refused.Load()
	})
	if len(diffs) == 0 && !delivery.Reports {
		return nil
	}
	return f.writer.Diffs(diffs, delivery.Seq)
}
