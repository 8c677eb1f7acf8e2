package live

import (
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// tickRetry is the pause after a tick that has not moved the clock far enough.
const tickRetry = 20 * time.Millisecond

// tick makes an empty commit, on which the queries that read the clock run again.
func (e *Engine) tick(now time.Time) {
	if next, ok := e.nextTick(); ok && !now.Before(next) {
		if err := e.store.Touch(e.ctx, schema.TickID); err != nil {
			e.logger.Debug("cannot advance the clock of live queries", "cause", err)
		}
		e.store.Notifiers.CatchUp(func(*storage.Snapshot) {})
	}
	next, ok := e.nextTick()
	if !ok {
		return
	}
	if !next.After(now) { // there is no leader, or its clock is behind this node's
		next = now.Add(tickRetry)
	}
	e.ticks.Set(next)
}

// wakeDue wakes the queries whose tick has come at a commit's time.
func (e *Engine) wakeDue(now time.Time) {
	for {
		q, ok := e.clocked.Min()
		if !ok || now.Before(q.nextTick) {
			return
		}
		e.wakeForCommit(q)
	}
}

func (e *Engine) nextTick() (time.Time, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if q, ok := e.clocked.Min(); ok {
		return q.nextTick, true
	}
	return time.Time{}, false
}
