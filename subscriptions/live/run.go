package live

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/eddydb/eddy/storage"
)

// runOnce runs a busy query once, if it has to.
func (e *Engine) runOnce(q *query) {
	if len(q.subscribers) == 0 {
		return
	}
	defer e.trimBacklog()
	if !e.skipUnaffecting(q) {
		return
	}
	if !e.run(q) {
		return
	}
	if e.skipUnaffecting(q) {
		e.enqueue(q)
	}
}

// skipUnaffecting takes a busy query up to the next commit on which it must run.
// If there is none, it parks the query and reports false.
func (e *Engine) skipUnaffecting(q *query) bool {
	if q.forkedAt != nil {
		return true
	}
	next := q.nextDoubt()
	if q.state != nil {
		next = min(next, q.state.Next())
	}
	if q.state == nil || q.through < q.shape.redefined {
		if !q.evaluated || q.through < e.backlog.floor {
			return true
		}
		pending := e.backlog.after(q.through)
		if i := slices.IndexFunc(pending, q.affectedBy); i >= 0 {
			next = min(next, pending[i].Seq)
		}
	}
	if next == math.MaxInt64 {
		e.park(q)
		return false
	}
	if next-1 > q.through {
		e.advance(q, next-1)
	}
	return true
}

// run evaluates a query once, without the mutex, and reports whether it is still wanted.
func (e *Engine) run(q *query) bool {
	s := commitRange{since: q.through, before: q.before, at: e.runTarget(q).Retain()}
	defer s.at.Release()
	if q.forkedAt != nil {
		q.forkedAt.Release()
		q.forkedAt = nil
	}
	var shared []Row
	regroups := q.mayRegroup(s.at)
	if regroups {
		shared = q.result()
	}
	q.before = nil
	if s.before != nil {
		defer s.before.Release()
	}
	ctx, abort := context.WithCancel(e.ctx)
	defer abort()
	q.abort = abort
	e.mu.Unlock()
	began := time.Now()
	out := q.evaluate(ctx, s)
	took := time.Since(began)
	e.mu.Lock()
	q.abort = nil
	if ctx.Err() != nil {
		q.close()
		return false
	}
	q.slowRuns++
	if took <= QuickRun {
		q.slowRuns = 0
	}
	if regroups {
		e.regroup(q, shared, s.at)
	}
	if len(q.subscribers) == 0 {
		e.drop(q)
		return false
	}
	q.record(out, s.since+1, s.at)
	e.advance(q, s.at.Seq)
	q.chargeQuotas(took)
	return true
}

// runTarget returns the commit on which a query runs next: the one after through if it
// is keeping pace. Otherwise it skips ahead, as far as it can without passing a commit that a subscriber requires.
func (e *Engine) runTarget(q *query) *storage.Snapshot {
	if q.forkedAt != nil {
		return q.forkedAt
	}
	var at *storage.Snapshot
	if q.evaluated {
		if q.through >= e.backlog.floor {
			if next := e.backlog.after(q.through)[0]; e.clock.Since(next.Time) <= MaxLag {
				return next.Snapshot
			}
		}
		at = e.backlog.last().Snapshot
	}
	for s := range q.subscribers {
		for _, required := range s.requiredCommits() {
			if required != nil && required.Seq > q.through && (at == nil || required.Seq < at.Seq) {
				at = required
			}
		}
	}
	return at
}

func (e *Engine) trimBacklog() {
	through := e.position
	if slowest, ok := e.busy.Min(); ok {
		through = slowest.through
	}
	e.backlog.dropThrough(through)
	e.changes.Forget(through)
}
