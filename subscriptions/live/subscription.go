package live

import (
	"context"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/storage"
)

// subscriptionSize estimates the memory of a subscription, and of a query, without rows or literals.
const subscriptionSize, literalSize = 2 << 10, 64

// Subscription is one reader's position in the diffs of a query.
type Subscription struct {
	*Spec
	fetchState
	queue
	shape    *shape
	literals []parser.Literal
	query    *query    // nil while dormant
	identity *identity // nil while dormant, and without settings

	// joining is the commit of the snapshot that it waits for, or nil. That
	// snapshot's entry will stand for all commits from joinFirst on.
	joining   *storage.Snapshot
	joinFirst int64
	// needsSnapshot is set if the query was failing at that commit.
	needsSnapshot bool
	// discarded is set from when its diffs were dropped for lack of memory until the next fetch.
	discarded bool
	// started is closed, and startErr set, once it has had its first result.
	started  chan struct{}
	startErr error
	// nextCommit is the first commit that its busy query has yet to take in, or 0. It orders a group's busy members.
	nextCommit int64
	charge     *charge // nil unless it is under a Quota
}

// Add starts a subscription at a commit. It must be called from that commit's Notify.
func (e *Engine) Add(spec *Spec, commit *storage.Commit) *Subscription {
	e.Notify(commit)
	s := e.Restore(spec)
	e.mu.Lock()
	defer e.mu.Unlock()
	s.started = make(chan struct{})
	if err := e.budget.Admit(0); err != nil {
		s.start(err)
	}
	e.activate(s, commit.Snapshot)
	return s
}

// Join starts a subscription between two commits. It must be called from CatchUp. For a reader
// that has resumed, a reset stands in for a first snapshot that it does not want.
func (e *Engine) Join(spec *Spec, latest *storage.Snapshot, resumed bool) (*Subscription, error) {
	if err := e.Admit(); err != nil {
		return nil, err
	}
	s := e.Restore(spec)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.position = latest.Seq
	if !resumed {
		s.started = make(chan struct{})
	}
	e.activate(s, latest)
	return s, nil
}

// Restore adds a subscription that is dormant, and costs nothing, until it is fetched.
// It takes spec over.
func (e *Engine) Restore(spec *Spec) *Subscription {
	key, literals := spec.Query.fingerprint()
	e.mu.Lock()
	defer e.mu.Unlock()
	s := &Subscription{Spec: spec, shape: e.shapeFor(key, &spec.Query), literals: literals}
	s.owner = s
	s.budget = e.budget
	e.budget.Grow(s.size())
	if spec.Group != "" {
		s.group = e.groupNamed(groupKey{spec.Query.Owner, spec.Group})
		s.group.members[s] = struct{}{}
		s.group.dormant[s] = struct{}{}
	}
	return s
}

func (s *Subscription) size() int {
	size := subscriptionSize + len(s.Query.Text) + len(s.Group) + len(s.literals)*literalSize
	for _, param := range s.Query.Params {
		size += len(param.Value)
	}
	for name, value := range s.Query.Settings {
		size += literalSize + len(name) + len(value)
	}
	return size
}

// AwaitStart returns the error, if any, with which an added subscription started. It does not wait for a restored one.
func (s *Subscription) AwaitStart(ctx context.Context) error {
	if s.started == nil {
		return nil
	}
	select {
	case <-s.started:
		return s.startErr
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Remove ends a subscription, and its fetches with cause, which may be nil.
func (e *Engine) Remove(s *Subscription, cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	s.close(cause)
	s.releaseQuota()
	e.unfollow(s.identity)
	s.start(cause)
	s.stopJoining()
	s.clear()
	if q := s.query; q != nil {
		delete(q.subscribers, s)
		if len(q.subscribers) == 0 {
			e.drop(q)
		}
		s.query = nil
	}
	e.releaseShape(s.shape)
	e.budget.Grow(-s.size())
	if s.group != nil {
		s.progressed()
		delete(s.group.members, s)
		delete(s.group.dormant, s)
		e.releaseGroup(s.group)
	}
}

func (s *Subscription) starting() bool {
	select {
	case <-s.started:
		return false
	default:
		return s.started != nil
	}
}

func (s *Subscription) start(err error) {
	if s.starting() {
		s.startErr = err
		close(s.started)
	}
}

// receive takes in what a run of the query found.
func (s *Subscription) receive(next entry) {
	switch {
	case s.joining != nil || s.discarded:
		return
	case !s.needsSnapshot || next.kind == KindError:
		s.push(next, s.sealed)
	case s.query.err == nil:
		s.needsSnapshot = false
		s.pushSnapshot(next.first, next.seq)
	}
	if s.mustDiscard() {
		s.discardDiffs()
	}
}

// progressed wakes the fetches that may be waiting for the query. It must follow any change in how far the query has got.
func (s *Subscription) progressed() {
	s.signal()
	s.updateProgress()
	if s.group != nil {
		s.group.signal()
	}
}

func (s *Subscription) updateProgress() {
	if s.group != nil {
		s.group.updateProgress(s)
	}
}

// requiredCommits returns the commits, or nil, that a query which skips ahead must still run on.
func (s *Subscription) requiredCommits() [2]*storage.Snapshot {
	if s.group != nil {
		return [...]*storage.Snapshot{s.joining, s.group.barrier}
	}
	return [...]*storage.Snapshot{s.joining, nil}
}
