package live

import (
	"context"
	"time"

	"github.com/eddydb/eddy/storage"
)

// Request is the clauses of a fetch.
type Request struct {
	// After, if HasAfter, is the commit as of which the reader holds the result.
	// Without it, the caller consumes each diff as it sends it.
	After    int64
	HasAfter bool
	Limit    int
	Wait     time.Duration
	// Idle, which may be nil, is called before the fetch first waits.
	// Its result is called when the wait is over.
	Idle func() (busy func())
}

// Fetch returns a subscription's next diffs.
func (e *Engine) Fetch(ctx context.Context, s *Subscription, request Request) ([]Diff, error) {
	return e.fetch(ctx, s, request)
}

// FetchGroup returns the next diffs of a group, which may have no members.
func (e *Engine) FetchGroup(ctx context.Context, owner Owner, name string, request Request) ([]Diff, error) {
	g, release := e.holdGroup(groupKey{owner, name})
	defer release()
	return e.fetch(ctx, g, request)
}

// holdGroup returns a group that lasts until release is called, with or without members.
func (e *Engine) holdGroup(key groupKey) (g *group, release func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	g = e.groupNamed(key)
	g.fetches++
	return g, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		g.fetches--
		e.releaseGroup(g)
	}
}

// fetch is one FETCH in progress.
type fetch struct {
	Request
	engine *Engine
	target fetchTarget
	wakeup chan struct{}
	// consumesAll is set if its reader is sure to be sent all that it takes.
	consumesAll bool
	// more is set if entries follow those that it last took.
	more bool
}

func (f *fetch) signal() {
	select {
	case f.wakeup <- struct{}{}:
	default:
	}
}

// progress is what a fetch must do next.
type progress uint8

const (
	needsBarrier progress = iota
	awaitsQueries
	awaitsCommit
	finished
)

func (e *Engine) fetch(ctx context.Context, from fetchTarget, request Request) (diffs []Diff, err error) {
	f := &fetch{Request: request, engine: e, target: from, wakeup: make(chan struct{}, 1)}
	f.begin()
	defer f.end()
	next := needsBarrier
	poll := func(latest *storage.Snapshot) { next, diffs, err = f.poll(ctx, latest, next) }
	e.store.Notifiers.CatchUp(poll)
	if next != finished && f.Idle != nil {
		defer f.Idle()()
	}
	var timeUp <-chan time.Time
	for ; next != finished; e.store.Notifiers.CatchUp(poll) {
		if next == awaitsCommit && timeUp == nil {
			timer := e.clock.NewTimer(f.Wait)
			defer timer.Stop()
			timeUp = timer.Chan()
		}
		select {
		case <-f.wakeup:
		case <-ctx.Done():
		case <-timeUp:
			f.Wait = 0
		}
	}
	return diffs, err
}

func (f *fetch) begin() {
	f.engine.mu.Lock()
	defer f.engine.mu.Unlock()
	if r := f.target.state(); !r.closed {
		r.replaceFetch(f)
	}
}

func (f *fetch) end() {
	f.engine.mu.Lock()
	defer f.engine.mu.Unlock()
	if r := f.target.state(); r.current == f {
		r.replaceFetch(nil)
	}
}

// poll returns the fetch's result, or what it must wait for. It runs between two
// commits, so it never sees only some of the members that one commit starts.
func (f *fetch) poll(ctx context.Context, latest *storage.Snapshot, last progress) (next progress, diffs []Diff, err error) {
	f.engine.mu.Lock()
	defer f.engine.mu.Unlock()
	select {
	case <-f.wakeup: // this poll covers it
	default:
	}
	if ctx.Err() != nil {
		return finished, nil, context.Cause(ctx)
	}
	if r := f.target.state(); r.current != f {
		return finished, nil, r.cause
	}
	next = last
	if next != needsBarrier {
		next, diffs, err = f.take()
	}
	for next == needsBarrier {
		f.setBarrier(latest)
		next, diffs, err = f.take()
	}
	return next, diffs, err
}

// setBarrier makes the fetch cover every commit up to the latest.
func (f *fetch) setBarrier(latest *storage.Snapshot) {
	f.engine.position = latest.Seq
	f.target.state().setBarrier(latest)
	f.target.state().needsActivation = false
	f.target.activate(f.engine, latest)
	if f.HasAfter {
		f.After = resume(f.target, f.After, latest)
	}
}

// take returns the diffs that are ready, once the barrier has been passed.
func (f *fetch) take() (progress, []Diff, error) {
	r := f.target.state()
	if r.needsActivation {
		return needsBarrier, nil, nil
	}
	if r.barrier != nil && f.target.frontier() < r.barrier.Seq {
		return awaitsQueries, nil, nil
	}
	r.setBarrier(nil)
	if f.HasAfter && len(acknowledgeThrough(f.target, f.After)) > 0 {
		return needsBarrier, nil, nil
	}
	visible, end := collect(f.target, f.Limit)
	r.sealed = max(r.sealed, end)
	diffs := f.diffsOf(visible)
	if f.consumesAll {
		acknowledgeThrough(f.target, end)
	} else if !f.HasAfter {
		dropInvisibleThrough(f.target, end)
	}
	f.more = f.hasEntriesAfter(end)
	switch {
	case len(diffs) > 0:
		return finished, diffs, nil
	case f.target.failure() != nil || f.Wait <= 0:
		return finished, nil, f.target.failure()
	case f.more: // a slow member holds those entries back, and a barrier makes it stop at the same commit as the others
		return needsBarrier, nil, nil
	}
	return awaitsCommit, nil, nil
}

func (f *fetch) diffsOf(entries []queued) []Diff {
	diffs := make([]Diff, len(entries))
	for i, e := range entries {
		diffs[i] = e.diff()
		if !f.HasAfter && !f.consumesAll {
			diffs[i].source = &diffSource{engine: f.engine, queued: e, consumed: e.consumed}
		}
	}
	return diffs
}

func (f *fetch) hasEntriesAfter(end int64) bool {
	for e := range f.target.pending() {
		if e.seq > end {
			return true
		}
	}
	return false
}
