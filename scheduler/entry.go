package scheduler

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/eddydb/eddy/storage"
)

// entry is the Scheduler's state for one task name. It outlives a dropped task until
// the last run has ended, so that a new task of that name cannot run at the same time.
type entry struct {
	scheduler *Scheduler
	key       string
	task      *task // nil if dropped
	// changed is the last commit that the task's watch has seen.
	changed int64
	// retry is the time before which not to run, after a run could not be recorded.
	retry   time.Time
	running *attempt
	cancel  context.CancelFunc
	// queuedFor orders the entry in the Scheduler's queue, and is fixed while it is there.
	queuedFor time.Time
}

func (e *entry) before(other *entry) bool {
	return cmp.Or(e.queuedFor.Compare(other.queuedFor), strings.Compare(e.key, other.key)) < 0
}

// Notify implements storage.Listener for the task's watch.
func (e *entry) Notify(commit *storage.Commit) {
	e.scheduler.mu.Lock()
	defer e.scheduler.mu.Unlock()
	if e.task != nil && e.task.Watch != 0 {
		e.changed = commit.Seq
		e.reschedule()
	}
}

func (e *entry) due() (at time.Time, ok bool) {
	if e.task == nil || e.running != nil {
		return at, false
	}
	at, ok = e.task.due(e.changed)
	if at.Before(e.retry) {
		at = e.retry
	}
	return at, ok
}

// reschedule puts the entry in its place in the queue, or forgets it. It must follow any change to the entry.
func (e *entry) reschedule() {
	s := e.scheduler
	s.queue.Delete(e)
	if at, ok := e.due(); ok {
		e.queuedFor = at
		if at.IsZero() {
			at = s.now()
		}
		s.queue.Set(e)
		s.alarm.Set(at)
	} else if e.task == nil && e.running == nil {
		delete(s.entries, e.key)
	}
}
