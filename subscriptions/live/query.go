package live

import (
	"context"
	"time"

	"github.com/eddydb/eddy/storage"
)

// query is the state that the subscriptions to one Query share.
type query struct {
	evaluator
	key queryKey
	// number breaks ties in the engine's ordered sets.
	number      int
	subscribers map[*Subscription]struct{}
	// joiners are the subscribers that wait for the query to reach the commit of their snapshot.
	joiners map[*Subscription]struct{}

	// identity is that of its settings under the plans identified, and nil without settings.
	identity   *identity
	identified *planSet
	// doubted holds those of its and its subscribers' identities that a commit may have changed.
	doubted map[*identity]struct{}
	// forkedAt is the commit of a fork's first run, until that begins.
	forkedAt *storage.Snapshot

	// These are as its last run left them.
	evaluated   bool
	steps, runs int64
	mode        Mode
	bytes       int
	snapshot    *snapshot      // nil until a subscriber wants one
	generation  *rowGeneration // nil until a snapshot points into it
	err         error          // set if the query has failed since its last good result
	reads       []storage.Span
	nextTick    time.Time // zero unless it reads the clock

	busy bool
	// through is the commit as of which a busy query's result is right.
	through int64
	// before is what an incremental step reads as the old data. It may be older than
	// through, but nothing that the query watches has changed between the two.
	before *storage.Snapshot
	abort  context.CancelFunc // set while it runs
	// slowRuns counts its latest runs in a row that took longer than QuickRun.
	slowRuns int
}

// queryFor returns the query that a subscription shares with others. A new one is queued for its first run, as of at.
func (e *Engine) queryFor(s *Subscription, at *storage.Snapshot) *query {
	key := queryKey{constants: constantsOf(&s.Query, s.literals)}
	if len(s.Query.Settings) > 0 {
		s.identity = e.identify(&s.Query, s.literals, s.shape.cachedPlans(s.literals, at.Catalog), at)
		key.identity = s.identity.key
	}
	if q := s.shape.queries[key]; q != nil {
		return q
	}
	q := e.newQuery(s, key)
	if len(q.shape.queries) == 1 {
		e.watch(q.shape, at.Catalog)
	}
	e.wake(q, at.Seq-1)
	return q
}

// newQuery returns an idle query that has not run, with a subscription's constants and settings.
func (e *Engine) newQuery(s *Subscription, key queryKey) *query {
	e.queriesMade++
	q := &query{
		evaluator: evaluator{Query: &s.Query, engine: e, shape: s.shape, literals: s.literals, params: s.Query.paramValues()},
		number:    e.queriesMade, subscribers: map[*Subscription]struct{}{},
	}
	q.wake = func() { e.wakeForCommit(q) }
	q.register(key)
	return q
}

// drop forgets a query that has lost its last subscriber.
func (e *Engine) drop(q *query) {
	delete(q.shape.queries, q.key)
	if len(q.shape.queries) == 0 {
		e.unwatch(q.shape)
	}
	if q.abort != nil { // its worker closes it
		q.abort()
	} else {
		q.close()
	}
	e.unfollow(q.identity)
	if q.forkedAt != nil {
		q.forkedAt.Release()
	}
	q.setBefore(nil)
	if q.busy {
		e.busy.Delete(q)
		e.trimBacklog()
	} else {
		e.unpark(q)
	}
}

// wakeForCommit is wake for the commit of which the engine is being notified.
func (e *Engine) wakeForCommit(q *query) {
	if !q.busy && q.state != nil {
		q.setBefore(e.store.Notifiers.Previous())
	}
	e.wake(q, e.position-1)
}

// wake makes an idle query busy, and right as of through.
func (e *Engine) wake(q *query, through int64) {
	if q.busy {
		return
	}
	e.unpark(q)
	q.busy = true
	q.through = through
	e.busy.Set(q)
	for s := range q.subscribers {
		s.updateProgress()
	}
	e.enqueue(q)
}

func (q *query) setBefore(at *storage.Snapshot) {
	if q.before != nil {
		q.before.Release()
	}
	q.before = at
	if at != nil {
		at.Retain()
	}
}

// advance records that a busy query is right as of through.
func (e *Engine) advance(q *query, through int64) {
	e.busy.Delete(q)
	q.through = through
	e.busy.Set(q)
	q.reportProgress()
}

// park makes a query idle.
func (e *Engine) park(q *query) {
	e.busy.Delete(q)
	q.busy = false
	q.setBefore(nil)
	q.reportProgress()
	e.router.add(q.reads, q)
	if !q.nextTick.IsZero() {
		e.clocked.Set(q)
		e.ticks.Set(q.nextTick)
	}
}

func (e *Engine) unpark(q *query) {
	e.router.remove(q.reads, q)
	if !q.nextTick.IsZero() {
		e.clocked.Delete(q)
	}
}

// reportProgress tells the subscribers how far the query has got.
func (q *query) reportProgress() {
	for s := range q.joiners {
		s.finishJoin()
	}
	for s := range q.subscribers {
		s.progressed()
	}
}

// affectedBy reports whether a commit makes the query run again. It ignores the rows that are routed to an incremental state.
func (q *query) affectedBy(commit *storage.Commit) bool {
	return commit.Touches(q.reads) || q.outdatedBy(commit.Catalog) || !q.nextTick.IsZero() && !commit.Time.Before(q.nextTick)
}

// record takes in the outcome of a run that covers the commits from first to at, and queues it for the subscribers.
func (q *query) record(out outcome, first int64, at *storage.Snapshot) {
	recovered := q.err != nil && out.err == nil
	failedAnew := out.err != nil && (q.err == nil || q.err.Error() != out.err.Error())
	q.updateStatus(out, at)
	if failedAnew {
		q.publish(entry{first: first, seq: at.Seq, kind: KindError, err: out.err})
		return
	}
	if out.change.empty() && !recovered && first == at.Seq {
		return
	}
	diff := entry{
		first:     first,
		seq:       at.Seq,
		kind:      KindDiff,
		change:    out.change,
		size:      out.change.size(),
		recovered: recovered,
		positions: q.Positions,
	}
	if len(q.subscribers) > 1 {
		diff.shared = &sharedDiff{}
	}
	q.publish(diff)
}

func (q *query) updateStatus(out outcome, at *storage.Snapshot) {
	q.evaluated = true
	q.err = out.err
	q.reads = out.reads
	q.nextTick = time.Time{}
	q.snapshot = nil
	if out.stepped {
		q.steps++
	} else {
		q.runs++
		q.endGeneration()
	}
	q.mode = Reevaluated
	q.bytes = q.held
	if q.state != nil {
		q.mode = Incremental
		q.bytes = q.state.Bytes()
		q.setBefore(at)
	}
	if out.readClock { // queries with the same Tick become due together, and share one commit
		q.nextTick = at.Time.Truncate(q.Tick).Add(q.Tick)
	}
}

func (q *query) publish(e entry) {
	for s := range q.subscribers {
		s.receive(e)
	}
}
