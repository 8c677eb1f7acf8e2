package scheduler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// MaxErrorLength bounds the characters stored and logged of a run's error, which may quote any value.
const MaxErrorLength = 2000

// retryInterval is the pause after a run whose outcome could not be stored.
const retryInterval = time.Second

// errObsolete ends a run whose task was paused, replaced or dropped meanwhile.
var errObsolete = errors.New("the task has changed")

// start begins a run. The caller holds the mutex.
func (s *Scheduler) start(e *entry) {
	ctx, cancel := context.WithCancel(s.ctx)
	a := &attempt{task: *e.task}
	e.running = a
	e.cancel = cancel
	s.runs.Go(func() {
		defer cancel()
		var retry time.Time
		err := s.run(ctx, a)
		if err != nil && ctx.Err() == nil && !errors.Is(err, errObsolete) {
			s.logger.Error("cannot record a task's run", "task", a.task.name, "cause", err)
			retry = s.now().Add(retryInterval)
		}
		s.store.Notifiers.CatchUp(func(*storage.Snapshot) {}) // so that the entry has seen the run's commit
		s.mu.Lock()
		defer s.mu.Unlock()
		e.running = nil
		e.retry = retry
		e.reschedule()
	})
}

// run commits the body with its record or, if that fails, the record of the failure.
func (s *Scheduler) run(ctx context.Context, a *attempt) error {
	select {
	case s.permits <- struct{}{}:
		defer func() { <-s.permits }()
	case <-ctx.Done():
		return ctx.Err()
	}
	a.started = s.now()
	a.seen = s.store.Seq()
	err := s.store.Update(func(tx *storage.Tx) error {
		tx.Unwatched = a.task.Watch
		if err := a.task.authorize(tx.Catalog()); err != nil {
			return err
		}
		if err := s.runner(ctx, tx, a.task.Job); err != nil {
			return err
		}
		return s.record(ctx, tx, a)
	})
	if err == nil {
		s.succeeded.Add(1)
		return nil
	}
	if ctx.Err() != nil || errors.Is(err, errObsolete) {
		return err
	}
	s.failed.Add(1)
	a.failure = fmt.Sprintf("%.*s", MaxErrorLength, sqlerr.From(err).Message)
	s.logger.Warn("a task failed", "task", a.task.name, "code", sqlerr.From(err).Code, "cause", a.failure)
	return s.store.Update(func(tx *storage.Tx) error { return s.record(ctx, tx, a) })
}

// record adds a run's bookkeeping to its transaction. The task's row is locked only
// now, so that a run which hangs can still be paused or dropped.
func (s *Scheduler) record(ctx context.Context, tx *storage.Tx, a *attempt) error {
	tx.SetLockTimeout(0)
	locked, err := lockTask(ctx, tx, a.task.key())
	if err != nil {
		return err
	}
	// The body may have changed its own task, so it is the committed row that counts.
	view := s.store.LatestView()
	defer view.Close()
	stored, err := view.Get(a.task.key())
	if err != nil {
		return err
	}
	committed, err := decodeTask(tasks.Decode(stored))
	switch {
	case err != nil:
		return err
	case !committed.accepts(a):
		return errObsolete
	case locked.task == nil:
		return nil
	}
	a.finished = s.now()
	if err := locked.finish(a); err != nil {
		return err
	}
	if err := locked.logRun(ctx, a); err != nil {
		return err
	}
	return locked.save(ctx)
}
