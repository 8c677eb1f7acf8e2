package live

import (
	"context"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// query is the state that the subscriptions to one Query share.
type query struct {
	evaluator
	identity    identity
	number      int
	subscribers map[*Subscription]struct{}
	// joiners are the subscribers that wait for the query to reach their commit.
	joiners  map[*Subscription]struct{}
	watching []schema.Object

	evaluated bool
	rows      []Row // the last good result
	err       error // if the query has failed since
	reads     []storage.Span
	nextLook  time.Time // zero unless it reads the clock

	busy bool
	// through is the commit as of which a busy query is right.
	through int64
	abort   context.CancelFunc // while it runs
}

// queryFor returns the shared state of a Query, which if new is busy reaching at.
func (e *Engine) queryFor(definition *Query, at *storage.Snapshot) *query {
	identity := definition.identity()
	q := e.queries[identity]
	if q == nil {
		e.made++
		q = &query{
			evaluator: evaluator{Query: definition}, identity: identity, number: e.made,
			subscribers: map[*Subscription]struct{}{}, joiners: map[*Subscription]struct{}{},
		}
		e.queries[identity] = q
		e.watch(q, q.tables(at.Catalog))
		e.wake(q, at.Seq-1)
	}
	return q
}

// drop forgets a query that has lost its last subscriber.
func (e *Engine) drop(q *query) {
	delete(e.queries, q.identity)
	e.watch(q, nil)
	if q.abort != nil {
		q.abort()
	}
	if q.busy {
		e.busy.Delete(q)
		e.trimBacklog()
	} else {
		e.unpark(q)
	}
}

// wake makes an idle query busy, and right as of through.
func (e *Engine) wake(q *query, through int64) {
	if q.busy {
		return
	}
	e.unpark(q)
	q.busy = true
	e.advance(q, through)
	e.enqueue(q)
}

func (e *Engine) enqueue(q *query) {
	e.ready = append(e.ready, q)
	e.work.Signal()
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
	q.announce()
	e.router.add(q)
	if !q.nextLook.IsZero() {
		e.clocked.Set(q)
		e.ticks.Set(q.nextLook)
	}
}

func (e *Engine) unpark(q *query) {
	e.router.remove(q)
	e.clocked.Delete(q)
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

func (q *query) affectedBy(commit *storage.Commit) bool {
	return commit.Touches(q.reads) || q.outdatedBy(commit.Catalog) || !q.nextLook.IsZero() && !commit.Time.Before(q.nextLook)
}

// record takes in the outcome of a run that covers the commits from first to at.
func (q *query) record(out outcome, first int64, at *storage.Snapshot) {
	recovered := q.err != nil && out.err == nil
	failedAnew := out.err != nil && (q.err == nil || q.err.Error() != out.err.Error())
	q.evaluated, q.err, q.reads, q.nextLook = true, out.err, out.reads, time.Time{}
	if out.err == nil {
		q.rows = out.rows
	}
	if out.readClock { // queries with one tick look together, and share a commit
		q.nextLook = at.Time.Truncate(q.Tick).Add(q.Tick)
	}
	news := entry{first: first, seq: at.Seq, kind: KindDiff, change: out.change, size: out.change.size(), recovered: recovered}
	if failedAnew {
		news = entry{first: first, seq: at.Seq, kind: KindError, err: out.err}
	} else if out.change.empty() && !recovered && first == at.Seq {
		return
	}
	for s := range q.subscribers {
		s.receive(news)
	}
}
