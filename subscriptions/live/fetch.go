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

// reader is the state that the fetches of one feed share.
type reader struct {
	current *fetch // may be nil
	// barrier is the commit that current is waiting to be covered, or nil.
	barrier *storage.Snapshot
	// sealed is the last commit at which the reader may come to stand.
	sealed int64
	closed bool
	cause  error
}

func (r *reader) state() *reader { return r }

func (r *reader) signal() {
	if r.current != nil {
		r.current.signal()
	}
}

func (r *reader) setBarrier(at *storage.Snapshot) {
	if r.barrier != nil {
		r.barrier.Release()
	}
	r.barrier = at
	if at != nil {
		r.sealed = at.Retain().Seq
	}
}

// pass ends the current fetch, in favour of next.
func (r *reader) pass(next *fetch) {
	r.signal()
	r.setBarrier(nil)
	r.current = next
}

func (r *reader) close(cause error) {
	r.pass(nil)
	r.closed = true
	r.cause = cause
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
	feed   feed
	news   chan struct{}
	// consumesAll is set if its reader is sure to be sent all that it takes.
	consumesAll bool
	// more is set if entries follow those that it last took.
	more bool
}

func (f *fetch) signal() {
	select {
	case f.news <- struct{}{}:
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

func (e *Engine) fetch(ctx context.Context, from feed, request Request) (diffs []Diff, err error) {
	f := &fetch{Request: request, engine: e, feed: from, news: make(chan struct{}, 1)}
	f.begin()
	defer f.end()
	next := needsBarrier
	look := func(latest *storage.Snapshot) { next, diffs, err = f.look(ctx, latest, next) }
	e.store.Notifiers.CatchUp(look)
	if next != finished && f.Idle != nil {
		defer f.Idle()()
	}
	var timeUp <-chan time.Time
	for ; next != finished; e.store.Notifiers.CatchUp(look) {
		if next == awaitsCommit && timeUp == nil {
			timer := e.clock.NewTimer(f.Wait)
			defer timer.Stop()
			timeUp = timer.Chan()
		}
		select {
		case <-f.news:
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
	if r := f.feed.state(); !r.closed {
		r.pass(f)
	}
}

func (f *fetch) end() {
	f.engine.mu.Lock()
	defer f.engine.mu.Unlock()
	if r := f.feed.state(); r.current == f {
		r.pass(nil)
	}
}

// look returns the fetch's result, or what it must wait for. It runs between two
// commits, so it never sees only some of the members that one commit starts.
func (f *fetch) look(ctx context.Context, latest *storage.Snapshot, last progress) (next progress, diffs []Diff, err error) {
	f.engine.mu.Lock()
	defer f.engine.mu.Unlock()
	select {
	case <-f.news: // which this look takes in
	default:
	}
	if ctx.Err() != nil {
		return finished, nil, context.Cause(ctx)
	}
	if r := f.feed.state(); r.current != f {
		return finished, nil, r.cause
	}
	if next = last; next != needsBarrier {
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
	f.feed.state().setBarrier(latest)
	f.feed.activate(f.engine, latest)
	if f.HasAfter {
		f.After = resume(f.feed, f.After, latest)
	}
}

// take returns the diffs that are ready, once the barrier has been passed.
func (f *fetch) take() (progress, []Diff, error) {
	r := f.feed.state()
	if r.barrier != nil && f.feed.frontier() < r.barrier.Seq {
		return awaitsQueries, nil, nil
	}
	r.setBarrier(nil)
	if f.HasAfter && len(acknowledgeThrough(f.feed, f.After)) > 0 {
		return needsBarrier, nil, nil
	}
	shown, end := collect(f.feed, f.Limit)
	r.sealed = max(r.sealed, end)
	diffs := f.diffsOf(shown)
	if f.consumesAll {
		acknowledgeThrough(f.feed, end)
	} else if !f.HasAfter {
		dropUnshownThrough(f.feed, end)
	}
	switch f.more = f.hasEntriesAfter(end); {
	case len(diffs) > 0:
		return finished, diffs, nil
	case f.feed.failure() != nil || f.Wait <= 0:
		return finished, nil, f.feed.failure()
	case f.more: // a slower member holds them back, and a barrier gets it to a commit where the others stand
		return needsBarrier, nil, nil
	}
	return awaitsCommit, nil, nil
}

func (f *fetch) diffsOf(entries []queued) []Diff {
	diffs := make([]Diff, len(entries))
	for i, e := range entries {
		diffs[i] = e.diff()
		if !f.HasAfter && !f.consumesAll {
			diffs[i].source = &source{engine: f.engine, queued: e, consumed: e.consumed}
		}
	}
	return diffs
}

func (f *fetch) hasEntriesAfter(end int64) bool {
	for e := range f.feed.pending() {
		if e.seq > end {
			return true
		}
	}
	return false
}
