package scheduler

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/eddydb/eddy/storage"
)

// slot is what the Scheduler knows of one name. It outlives its task until the
// last run has ended, so that runs never overlap.
type slot struct {
	scheduler *Scheduler
	key       string
	task      *task // nil if dropped
	// changed is the last commit that the task's watch has seen.
	changed int64
	// retry is the time before which not to run, after a run could not be recorded.
	retry   time.Time
	running *attempt
	cancel  context.CancelFunc
	// queuedFor orders the slot in the Scheduler's queue, and is fixed while it is there.
	queuedFor time.Time
}

func (sl *slot) before(other *slot) bool {
	return cmp.Or(sl.queuedFor.Compare(other.queuedFor), strings.Compare(sl.key, other.key)) < 0
}

// Notify implements storage.Listener for the task's watch.
func (sl *slot) Notify(commit *storage.Commit) {
	sl.scheduler.mu.Lock()
	defer sl.scheduler.mu.Unlock()
	if sl.task != nil && sl.task.Watch != 0 {
		sl.changed = commit.Seq
		sl.settle()
	}
}

func (sl *slot) due() (at time.Time, ok bool) {
	if sl.task == nil || sl.running != nil {
		return at, false
	}
	at, ok = sl.task.due(sl.changed)
	if at.Before(sl.retry) {
		at = sl.retry
	}
	return at, ok
}

// settle follows any change to a slot.
func (sl *slot) settle() {
	s := sl.scheduler
	s.queue.Delete(sl)
	if at, ok := sl.due(); ok {
		sl.queuedFor = at
		if at.IsZero() {
			at = s.now()
		}
		s.queue.Set(sl)
		s.alarm.Set(at)
	} else if sl.task == nil && sl.running == nil {
		delete(s.slots, sl.key)
	}
}
