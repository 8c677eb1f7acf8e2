package live

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/storage"
)

// runWorker gives busy queries one run each, in turn.
func (e *Engine) runWorker() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for e.ctx.Err() == nil {
		if len(e.ready) == 0 {
			e.work.Wait()
			continue
		}
		q := e.ready[0]
		e.ready[0], e.ready = nil, e.ready[1:]
		if len(q.subscribers) == 0 {
			continue
		}
		if e.skipUnaffecting(q) && e.run(q) && e.skipUnaffecting(q) {
			e.enqueue(q)
		}
		e.trimBacklog()
	}
}

// skipUnaffecting takes a busy query up to the next commit on which it must run.
// If there is none, it parks the query and reports false.
func (e *Engine) skipUnaffecting(q *query) bool {
	if !q.evaluated || q.through < e.backlog.floor {
		return true
	}
	pending := e.backlog.after(q.through)
	next := slices.IndexFunc(pending, q.affectedBy)
	if next < 0 {
		e.park(q)
	} else if through := pending[next].Seq - 1; through > q.through {
		e.advance(q, through)
	}
	return next >= 0
}

// run evaluates a query once, without the mutex, and reports whether it is still wanted.
func (e *Engine) run(q *query) bool {
	at := e.target(q).Retain()
	defer at.Release()
	ctx, abort := context.WithCancel(e.ctx)
	defer abort()
	q.abort = abort
	e.mu.Unlock()
	out := e.evaluate(ctx, &q.evaluator, at, q.rows)
	e.mu.Lock()
	q.abort = nil
	if ctx.Err() != nil {
		return false
	}
	q.record(out, q.through+1, at)
	e.advance(q, at.Seq)
	return true
}

// target returns the commit on which a query runs next: the one after through if it
// is keeping pace, and otherwise the latest that passes nobody's barrier.
func (e *Engine) target(q *query) *storage.Snapshot {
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
		for _, stop := range s.stops() {
			if stop != nil && stop.Seq > q.through && (at == nil || stop.Seq < at.Seq) {
				at = stop
			}
		}
	}
	return at
}

func (e *Engine) trimBacklog() {
	if slowest, ok := e.busy.Min(); ok {
		e.backlog.dropThrough(slowest.through)
	} else {
		e.backlog.dropThrough(e.position)
	}
}
