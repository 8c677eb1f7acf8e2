package live

import (
	"context"

	"github.com/eddydb/eddy/storage"
)

// Subscription is one reader's position in the diffs of a query.
type Subscription struct {
	*Spec
	reader
	queue
	query *query // nil while dormant

	// joining is the commit of the snapshot that it waits for, which is to cover
	// the commits from joinFirst.
	joining   *storage.Snapshot
	joinFirst int64
	// needsSnapshot is set if the query was failing at that commit.
	needsSnapshot bool
	// started is closed, and startErr set, once it has had its first result.
	started  chan struct{}
	startErr error
	// standing is its key among its group's busy members, or 0.
	standing int64
}

// Add starts a subscription at a commit. It must be called from that commit's Notify.
func (e *Engine) Add(spec *Spec, commit *storage.Commit) *Subscription {
	e.Notify(commit)
	s := e.Restore(spec)
	e.mu.Lock()
	defer e.mu.Unlock()
	s.started = make(chan struct{})
	e.activate(s, commit.Snapshot)
	return s
}

// Restore adds a subscription that is dormant, and costs nothing, until it is fetched.
func (e *Engine) Restore(spec *Spec) *Subscription {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := &Subscription{Spec: spec}
	s.owner = s
	if spec.Group != "" {
		s.group = e.groupNamed(groupKey{spec.Query.Owner, spec.Group})
		s.group.members[s], s.group.dormant[s] = struct{}{}, struct{}{}
	}
	return s
}

// AwaitStart returns the error, if any, with which an added subscription started.
func (s *Subscription) AwaitStart(ctx context.Context) error {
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
	s.start(cause)
	s.stopJoining()
	s.clear()
	if q := s.query; q != nil {
		if delete(q.subscribers, s); len(q.subscribers) == 0 {
			e.drop(q)
		}
		s.query = nil
	}
	if s.group != nil {
		s.moved()
		delete(s.group.members, s)
		delete(s.group.dormant, s)
		e.releaseGroup(s.group)
	}
}

// activate starts a dormant subscription. A group's members start at one commit.
func (e *Engine) activate(s *Subscription, at *storage.Snapshot) {
	if s.group != nil {
		s.group.activate(e, at)
	} else if s.query == nil {
		e.attach(s, at)
	}
}

func (e *Engine) attach(s *Subscription, at *storage.Snapshot) {
	s.query = e.queryFor(&s.Query, at)
	s.query.subscribers[s] = struct{}{}
	s.join(at.Seq, at)
}

// join replaces the queue with a snapshot as of the latest commit, at, for a reader
// that may hold anything as of the commit before first.
func (s *Subscription) join(first int64, at *storage.Snapshot) {
	s.stopJoining()
	s.clear()
	s.joining, s.joinFirst = at.Retain(), min(first, at.Seq)
	s.query.joiners[s] = struct{}{}
	s.admitIfReached()
	s.moved()
}

func (s *Subscription) admitIfReached() {
	q, seq := s.query, s.joining.Seq
	if q.busy && q.through < seq {
		return
	}
	s.stopJoining()
	switch s.needsSnapshot = q.err != nil; {
	case q.err != nil:
		s.push(entry{first: s.joinFirst, seq: seq, kind: KindError, err: q.err}, s.sealed)
	case s.NoSnapshots && s.starting():
		s.startWithout(seq)
	default:
		s.pushSnapshot(s.joinFirst, seq)
	}
	s.start(q.err)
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

func (s *Subscription) stopJoining() {
	if s.joining != nil {
		s.joining.Release()
		s.joining = nil
		delete(s.query.joiners, s)
	}
}

func (s *Subscription) pushSnapshot(first, seq int64) {
	snapshot := entry{first: first, seq: seq, kind: KindReset}
	if !s.NoSnapshots {
		snapshot.kind, snapshot.added = KindSnapshot, s.query.rows
	}
	s.push(snapshot, s.sealed)
}

// receive takes in what a run of the query found.
func (s *Subscription) receive(news entry) {
	switch {
	case s.joining != nil:
	case !s.needsSnapshot || news.kind == KindError:
		s.push(news, s.sealed)
	case s.query.err == nil:
		s.needsSnapshot = false
		s.pushSnapshot(news.first, news.seq)
	}
}

// moved follows any change in how far the query has got.
func (s *Subscription) moved() {
	s.signal()
	if s.group != nil {
		s.group.place(s)
	}
}

// stops returns the commits, or nil, that the query must not skip.
func (s *Subscription) stops() [2]*storage.Snapshot {
	if s.group != nil {
		return [...]*storage.Snapshot{s.joining, s.group.barrier}
	}
	return [...]*storage.Snapshot{s.joining, nil}
}

// Status is the state of a subscription.
type Status struct {
	// Seq is the commit up to which its diffs have been computed, or 0 if it is dormant.
	Seq            int64
	Pending, Bytes int
	Err            error
}

// Status returns a subscription's state, given that commit latest has been delivered.
func (e *Engine) Status(s *Subscription, latest int64) Status {
	e.mu.Lock()
	defer e.mu.Unlock()
	if s.query == nil {
		return Status{}
	}
	status := Status{Seq: min(s.frontier(), max(latest, e.position)), Err: s.query.err}
	for _, queued := range s.entries {
		if queued.shown(s.group != nil) {
			status.Pending, status.Bytes = status.Pending+1, status.Bytes+queued.size+queued.snapshotSize()
		}
	}
	return status
}
