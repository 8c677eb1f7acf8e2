package live

import (
	"context"
	"time"

	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// query is the state that the subscriptions to one Query share.
type query struct {
	evaluator
	constants   constants
	number      int
	subscribers map[*Subscription]struct{}
	// joiners are the subscribers that wait for the query to reach their commit.
	joiners map[*Subscription]struct{}

	// These are as its last run left them.
	evaluated   bool
	steps, runs int64
	mode        Mode
	bytes       int
	snapshot    *snapshot // once a subscriber has wanted it
	copies      *copies   // likewise
	err         error     // if the query has failed since its last good result
	reads       []storage.Span
	nextLook    time.Time // zero unless it reads the clock

	busy bool
	// through is the commit as of which a busy query is right. If it has a state, nothing
	// that it watches has changed between before and that.
	through int64
	before  *storage.Snapshot
	abort   context.CancelFunc // while it runs
	// overruns counts its latest runs that were slow.
	overruns int
}

// queryFor returns the shared state of a subscription's Query, which if new is busy reaching at.
func (e *Engine) queryFor(s *Subscription, at *storage.Snapshot) *query {
	key := constantsOf(&s.Query, s.literals)
	if q := s.shape.queries[key]; q != nil {
		return q
	}
	e.made++
	q := &query{
		evaluator: evaluator{Query: &s.Query, engine: e, shape: s.shape, literals: s.literals}, constants: key, number: e.made,
		subscribers: map[*Subscription]struct{}{},
	}
	for _, param := range q.Params {
		value, _ := types.DecodeStored(param.Value)
		q.params = append(q.params, value)
	}
	q.wake = func() { e.wakeForCommit(q) }
	q.shape.queries[key] = q
	if len(q.shape.queries) == 1 {
		e.watch(q.shape, q.tables(at.Catalog))
	}
	e.wake(q, at.Seq-1)
	return q
}

// drop forgets a query that has lost its last subscriber.
func (e *Engine) drop(q *query) {
	delete(q.shape.queries, q.constants)
	if len(q.shape.queries) == 0 {
		e.watch(q.shape, nil)
	}
	if q.abort != nil { // its worker closes it
		q.abort()
	} else {
		q.close()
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
		s.place()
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
	q.announce()
}

// park makes a query idle.
func (e *Engine) park(q *query) {
	e.busy.Delete(q)
	q.busy = false
	q.setBefore(nil)
	q.announce()
	e.router.add(q)
	if !q.nextLook.IsZero() {
		e.clocked.Set(q)
		e.ticks.Set(q.nextLook)
	}
}

func (e *Engine) unpark(q *query) {
	e.router.remove(q)
	if !q.nextLook.IsZero() {
		e.clocked.Delete(q)
	}
}

// announce tells the subscribers how far the query has got.
func (q *query) announce() {
	for s := range q.joiners {
		s.admitIfReached()
	}
	for s := range q.subscribers {
		s.moved()
	}
}

// affectedBy leaves out the changes that an incremental state is given.
func (q *query) affectedBy(commit *storage.Commit) bool {
	return commit.Touches(q.reads) || q.outdatedBy(commit.Catalog) || !q.nextLook.IsZero() && !commit.Time.Before(q.nextLook)
}

// record takes in the outcome of a run that covers the commits from first to at.
func (q *query) record(out outcome, first int64, at *storage.Snapshot) {
	recovered := q.err != nil && out.err == nil
	failedAnew := out.err != nil && (q.err == nil || q.err.Error() != out.err.Error())
	q.evaluated = true
	q.err = out.err
	q.reads = out.reads
	q.nextLook = time.Time{}
	q.snapshot = nil
	if out.stepped {
		q.steps++
	} else {
		q.runs++
		q.replaceCopies()
	}
	q.mode = Reevaluated
	q.bytes = q.held
	if q.state != nil {
		q.mode, q.bytes = Incremental, q.state.Bytes()
		q.setBefore(at)
	}
	if out.readClock { // queries with one tick look together, and share a commit
		q.nextLook = at.Time.Truncate(q.Tick).Add(q.Tick)
	}
	news := entry{first: first, seq: at.Seq, kind: KindDiff, change: out.change, size: out.change.size(), recovered: recovered, positions: q.Positions}
	if failedAnew {
		news = entry{first: first, seq: at.Seq, kind: KindError, err: out.err}
	} else if out.change.empty() && !recovered && first == at.Seq {
		return
	} else if len(q.subscribers) > 1 {
		news.shared = &sharing{}
	}
	for s := range q.subscribers {
		s.receive(news)
	}
}
