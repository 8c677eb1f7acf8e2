package live

import (
	"time"

	"github.com/eddydb/eddy/executor/incremental"
)

// Status is the state of a subscription.
type Status struct {
	Mode Mode
	// Seq is the commit up to which its diffs have been computed, or 0 if it is dormant.
	Seq int64
	// Lag is how long ago the first commit was that the query has yet to take in.
	Lag time.Duration
	// Bytes is the memory of the Pending diffs and of the query, which other subscriptions may share.
	Pending, Bytes int
	// Steps and Runs count how often the query has taken in changes, and has been run whole.
	Steps, Runs int64
	Err         error
}

// Status returns a subscription's state, given that commit latest has been delivered.
func (e *Engine) Status(s *Subscription, latest int64) Status {
	status := e.progress(s, latest)
	if status.Mode != "" {
		return status
	}
	status.Mode = Reevaluated // it has not run yet
	plans, err := e.plansFor(s.shape, &s.Query, s.literals, e.store.Catalog())
	if err == nil && plans.flow != nil {
		status.Mode = Incremental
	}
	if e.budget.Pressure() >= incremental.Short { // listing dormant subscriptions must not crowd out the others
		s.shape.plans.dropUnused(e.budget)
	}
	return status
}

func (e *Engine) progress(s *Subscription, latest int64) Status {
	e.mu.Lock()
	defer e.mu.Unlock()
	q := s.query
	if q == nil {
		return Status{}
	}
	status := Status{
		Mode:  q.mode,
		Seq:   min(s.frontier(), max(latest, e.position)),
		Lag:   e.lagOf(q),
		Bytes: q.bytes,
		Steps: q.steps,
		Runs:  q.runs,
		Err:   q.err,
	}
	for _, queued := range s.entries {
		if queued.visible(s.group != nil) {
			status.Pending++
			status.Bytes += queued.size + queued.snapshotSize()
		}
	}
	return status
}

// Load returns the memory of all subscriptions, and the greatest Lag among them.
func (e *Engine) Load() (bytes int64, lag time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if slowest, ok := e.busy.Min(); ok {
		lag = e.lagOf(slowest)
	}
	return e.budget.Used(), lag
}

func (e *Engine) lagOf(q *query) time.Duration {
	if pending := e.backlog.after(q.through); q.busy && len(pending) > 0 {
		return e.clock.Since(pending[0].Time)
	}
	return 0
}
