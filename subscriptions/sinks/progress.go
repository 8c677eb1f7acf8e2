package sinks

import (
	"context"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// progress is how far a sink has got.
type progress struct {
	// position is the last event that has been delivered or dropped.
	position       int64
	deliveredIndex int64
	dropped        int64
	// haltedRun is the definition's run in which the sink met a gap, or 0.
	haltedRun int64
	lastError string
}

// sink is the state of a sink that outlasts an ALTER SINK, which replaces its worker.
type sink struct {
	service *Service
	id      schema.ID // of its reader

	mu       sync.Mutex
	current  *worker
	progress progress
	// due is when progress must be stored, or zero if it has been.
	due time.Time
	// passed counts the events that position has moved over since counter was made.
	passed  int64
	counter *eventCounter
}

func (k *sink) state() progress {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.progress
}

// replaceWorker makes w the sink's worker, and tells the previous one to stop.
func (k *sink) replaceWorker(w *worker, storedPosition int64) (previous *worker) {
	k.mu.Lock()
	defer k.mu.Unlock()
	previous = k.current
	k.current = w
	if previous != nil {
		previous.cancel()
	}
	k.progress.position = max(k.progress.position, storedPosition)
	k.passed = 0
	k.counter = &eventCounter{}
	if !k.due.IsZero() { // the interval may have shrunk
		k.storeSoon()
	}
	return previous
}

// record changes the progress, over a number of events that is negative if it is not known.
func (w *worker) record(events int64, change func(*progress)) {
	k := w.sink
	k.mu.Lock()
	defer k.mu.Unlock()
	before := k.progress
	change(&k.progress)
	if k.progress == before {
		return
	}
	k.progress.position = max(k.progress.position, before.position)
	k.passed += events
	if events < 0 || w != k.current {
		k.passed = 0
		k.counter = &eventCounter{}
	}
	k.storeSoon()
}

// storeSoon is called with mu held.
func (k *sink) storeSoon() {
	due := k.service.clock.Now().Add(k.current.watermarkInterval)
	if k.due.IsZero() || due.Before(k.due) {
		k.due = due
		k.service.alarm.Set(due)
	}
}

func (k *sink) storeDeadline() time.Time {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.due
}

// storeProgress stores the high watermark. It is put off while an open transaction is
// changing the sink's reader.
func (k *sink) storeProgress() error {
	k.mu.Lock()
	p := k.progress
	capture := k.current.capture
	k.due = time.Time{}
	k.mu.Unlock()
	err := k.service.store.Update(func(tx *storage.Tx) error {
		tx.SetLockTimeout(time.Millisecond)
		if exists, err := changelog.Advance(context.Background(), tx, capture, p.position); !exists || err != nil {
			return err
		}
		return putProgress(context.Background(), tx, k.id, p.row(k.id))
	})
	if err == nil || storage.Leaderless(err) { // the next leader goes on from the last watermark
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.storeSoon()
	if sqlerr.Is(err, sqlerr.LockNotAvailable) {
		return nil
	}
	return err
}
