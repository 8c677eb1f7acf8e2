package sinks

import (
	"bytes"
	"time"

	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// MaxBatchBytes bounds the stored size of a batch. A larger transaction travels alone.
const MaxBatchBytes = 4 << 20

// eventOverhead is what an event counts for besides its rows.
const eventOverhead = 64

// batch is a range of the log that holds whole transactions.
type batch struct {
	first, last                 int64 // events
	lastIndex                   int64
	transactions, events, bytes int64
	// committed is the time of the first transaction.
	committed time.Time
	full      bool
}

// nextBatch waits until a batch is full, or its first transaction has waited long enough.
func (w *worker) nextBatch(wakeup <-chan struct{}) (*batch, error) {
	clock := w.sink.service.clock
	b := &batch{last: w.sink.state().position}
	for b.transactions == 0 {
		if err := w.extend(b); err != nil {
			return nil, err
		}
		if b.transactions == 0 {
			select {
			case <-wakeup:
			case <-w.ctx.Done():
			}
		}
	}
	if now := clock.Now(); now.Before(b.committed) { // the clock has been set back
		b.committed = now
	}
	for deadline := b.committed.Add(w.maxBatchDelay); !b.full && clock.Now().Before(deadline); {
		w.sleep(clock.Until(deadline), wakeup)
		if err := w.extend(b); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// extend adds to a batch the transactions that follow it, while they fit.
func (w *worker) extend(b *batch) error {
	view := w.sink.service.store.LatestView()
	stored, err := view.Get(w.name.key())
	if err == nil && !bytes.Equal(stored, w.stored) { // the sink has been altered, so wait to be replaced
		view.Close()
		<-w.ctx.Done()
		return w.ctx.Err()
	}
	defer view.Close()
	if err != nil {
		return err
	}
	grown := *b
	err = w.log.Read(view, b.last, -1, func(e *storage.Event) error {
		if grown.events == 0 {
			grown.first = e.Seq
			grown.committed = time.UnixMicro(e.Time)
		}
		grown.events++
		grown.bytes += int64(len(e.Old) + len(e.New) + eventOverhead)
		if grown.bytes > MaxBatchBytes && b.transactions > 0 {
			b.full = true
		} else if e.Last {
			grown.last = e.Seq
			grown.lastIndex = e.CommitSeq
			grown.transactions++
			grown.full = grown.transactions == w.maxBatchSize || grown.bytes >= MaxBatchBytes
			*b = grown
		}
		if b.full {
			return changelog.ErrStop
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.ctx.Err()
}
