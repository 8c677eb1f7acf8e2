package scheduler

import (
	"time"

	"github.com/eddydb/eddy/sql/schema"
)

// changeInterval is the least time between two runs of an ON CHANGE task.
const changeInterval = time.Second

// Job is a task's SQL with all that its meaning depends on. It is stored.
type Job struct {
	Database   schema.ID `json:"-"`
	Owner      schema.ID `json:"-"`
	SQL        string    `json:"-"`
	SearchPath []string  `json:"search_path"`
	TimeZone   string    `json:"time_zone"`
	// Style holds the settings that decide how values are written, by name.
	Style map[string]string `json:"style,omitempty"`
	// SessionUser is the role that session_user names, or 0 for the owner. It lends the job no privilege.
	SessionUser schema.ID      `json:"session_user,omitempty"`
	Needs       DatabaseAccess `json:"needs,omitzero"`
}

// task is a stored task.
type task struct {
	name   string
	paused bool
	// next is the time planned for the next run, or zero.
	next      time.Time
	lastRun   time.Time
	runs      int64
	lastError string
	state
}

// state is the part of a task that eddy.tasks does not show as it is.
type state struct {
	// Revision is new with each SCHEDULE.
	Revision schema.ID `json:"revision"`
	// Watch records the changes that wake an ON CHANGE task.
	Watch    schema.ID `json:"watch,omitempty"`
	Schedule Schedule  `json:"schedule"`
	Job      Job       `json:"job"`
	// Seen is the last commit that the latest run is sure to have seen.
	Seen int64 `json:"seen,omitempty"`
	// Requested counts RUN NOW, and Served those that a run has answered.
	Requested int64 `json:"requested,omitempty"`
	Served    int64 `json:"served,omitempty"`
}

// attempt is one run of a task.
type attempt struct {
	// task is a copy from when the run began.
	task              task
	started, finished time.Time
	seen              int64
	failure           string
}

// due returns when the task should next run, given the last commit that changed
// its tables, and false if it should not.
func (t *task) due(changed int64) (time.Time, bool) {
	switch {
	case t.Requested > t.Served:
		return time.Time{}, true
	case t.paused:
		return time.Time{}, false
	case changed > t.Seen:
		return t.lastRun.Add(changeInterval), true
	}
	return t.next, !t.next.IsZero()
}

// accepts reports whether a run that has begun should still take effect.
func (t *task) accepts(a *attempt) bool {
	return t != nil && t.Revision == a.task.Revision && t.runs == a.task.runs && (!t.paused || a.task.Requested > a.task.Served)
}

// finish records a run. One run stands for all the scheduled times that passed before it started.
func (t *task) finish(a *attempt) (err error) {
	t.lastRun = a.started
	t.runs++
	t.lastError = a.failure
	t.Seen = a.seen
	t.Served = min(a.task.Requested, t.Requested)               // a run that recreates its task restarts the count
	if t.Revision != a.task.Revision && !t.Schedule.repeats() { // the run gave its own task a time still to come
		return nil
	}
	if !t.next.IsZero() && !t.next.After(a.started) {
		t.next, err = t.Schedule.next(t.next, a.started)
	}
	return err
}

// resume lets a paused task run again. The times that it was paused for are skipped.
func (t *task) resume(now time.Time) (err error) {
	if t.paused && t.Schedule.repeats() && !t.next.After(now) {
		t.next, err = t.Schedule.next(t.next, now)
	}
	t.paused = false
	return err
}
