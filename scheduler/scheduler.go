package scheduler

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/alarm"
)

// MaxConcurrentRuns bounds the tasks that run at once. Others that are due wait.
const MaxConcurrentRuns = 64

// Runner runs a job's statements in a transaction, and does not end it.
type Runner func(ctx context.Context, tx *storage.Tx, job Job) error

// Scheduler starts each task when it is due.
type Scheduler struct {
	store  *storage.Store
	clock  clockwork.Clock
	logger *slog.Logger

	// These last from a Start to a Stop.
	runner Runner
	alarm  *alarm.Alarm
	ctx    context.Context
	cancel context.CancelFunc

	permits chan struct{}
	runs    sync.WaitGroup
	// succeeded and failed count the runs since the start.
	succeeded, failed atomic.Int64

	mu      sync.Mutex
	entries map[string]*entry // by key
	// queue holds the entries that have a run to come and none in progress, the earliest first.
	queue *btree.BTreeG[*entry]
}

// New returns a Scheduler that accepts statements but runs nothing yet.
func New(store *storage.Store, clock clockwork.Clock, logger *slog.Logger) *Scheduler {
	return &Scheduler{
		store: store, clock: clock, logger: logger,
		permits: make(chan struct{}, MaxConcurrentRuns), entries: map[string]*entry{},
		queue: btree.NewBTreeGOptions((*entry).before, btree.Options{NoLocks: true}),
	}
}

// Start loads the stored tasks and runs them until ctx ends. Stop must follow, even if it fails.
func (s *Scheduler) Start(ctx context.Context, runner Runner) (err error) {
	s.runner = runner
	s.alarm = alarm.New(s.clock)
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.store.Notifiers.CatchUp(func(at *storage.Snapshot) {
		s.store.Notifiers.Watch(tasks.ID, s)
		view := at.View(nil)
		defer view.Close()
		err = tasks.Scan(view, tasks.Key(), func(row table.Row) error { return s.update(view, row.Key, row.Values) })
	})
	s.alarm.Start(s.startDue)
	return err
}

// Stop cancels the runs in progress, which stay due.
func (s *Scheduler) Stop() {
	s.alarm.Stop()
	s.cancel()
	s.runs.Wait()
	s.store.Notifiers.CatchUp(func(*storage.Snapshot) {
		s.store.Notifiers.Unwatch(tasks.ID, s)
		for _, e := range s.entries {
			s.store.Notifiers.Unwatch(e.task.Watch, e)
		}
		clear(s.entries)
		s.queue.Clear()
	})
}

// Runs counts those that have ended since the start, apart from cancelled ones.
func (s *Scheduler) Runs() (succeeded, failed int64) { return s.succeeded.Load(), s.failed.Load() }

func (s *Scheduler) now() time.Time { return s.clock.Now().Truncate(time.Microsecond) }

// Notify implements storage.Listener for the table of tasks.
func (s *Scheduler) Notify(commit *storage.Commit) {
	view := commit.View(nil)
	defer view.Close()
	for _, w := range commit.Within(storage.PrefixSpan(tasks.Key())) {
		if err := s.update(view, w.Key, tasks.Decode(w.Value)); err != nil {
			s.logger.Error("cannot load a task", "cause", err)
		}
	}
}

// update follows a change to a task's row, which is nil if it was deleted.
func (s *Scheduler) update(view *storage.View, key []byte, row []types.Value) error {
	t, err := decodeTask(row)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.entries[string(key)]
	if e == nil {
		e = &entry{scheduler: s, key: string(key)}
		s.entries[e.key] = e
	}
	if e.task != nil {
		s.store.Notifiers.Unwatch(e.task.Watch, e)
	}
	e.task = t
	e.changed = 0
	if t != nil && t.Watch != 0 {
		s.store.Notifiers.Watch(t.Watch, e)
		e.changed, err = storage.LastSeen(view, view.Catalog.Object(t.Watch).(*schema.Watch))
	}
	if e.running != nil && !t.accepts(e.running) {
		e.cancel()
	}
	e.reschedule()
	return err
}

func (s *Scheduler) startDue(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for e, ok := s.queue.Min(); ok && s.ctx.Err() == nil; e, ok = s.queue.Min() {
		if e.queuedFor.After(now) {
			s.alarm.Set(e.queuedFor)
			return
		}
		s.queue.PopMin()
		s.start(e)
	}
}
