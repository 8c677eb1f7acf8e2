package sinks

import (
	"context"
	"errors"
	"sync"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// eventCounter remembers how far the log has been counted for eddy.sinks, so that no event is scanned twice
// however often the view is read. It counts from the same event as sink.passed, so the difference is what is pending.
type eventCounter struct {
	mu              sync.Mutex
	through, events int64
}

// known returns the sinks at work or, on a node that does not lead, as they were last stored.
func (s *Service) known() (sinks []*sink, err error) {
	s.store.Notifiers.CatchUp(func(*storage.Snapshot) { sinks = s.all() })
	if len(sinks) > 0 {
		return sinks, nil
	}
	view := s.store.LatestView()
	defer view.Close()
	err = definitions.Scan(view, definitions.Key(), func(row table.Row) error {
		w, err := s.load(view, row.Stored)
		if err == nil {
			w.sink.current = w
			sinks = append(sinks, w.sink)
		}
		return err
	})
	return sinks, err
}

// list yields the rows of the view statuses.
func (s *Service) list(ctx *functions.Context, emit func([]types.Value) error) error {
	sinks, err := s.known()
	if err != nil {
		return err
	}
	for _, k := range sinks {
		_, p, pending, err := k.status(ctx.Cancel)
		if err != nil {
			return err
		}
		if err := emit(append(p.row(k.id), types.NewInt(pending))); err != nil {
			return err
		}
	}
	return nil
}

// Status is how a sink is doing.
type Status struct {
	Name
	// Pending and Dropped count events.
	Pending, Dropped int64
	Failing          bool
}

// Statuses returns that of every sink.
func (s *Service) Statuses(ctx context.Context) (statuses []Status, err error) {
	sinks, err := s.known()
	if err != nil {
		return nil, err
	}
	for _, k := range sinks {
		name, p, pending, err := k.status(ctx)
		if err != nil {
			return nil, err
		}
		statuses = append(statuses, Status{Name: name, Pending: pending, Dropped: p.dropped, Failing: p.lastError != ""})
	}
	return statuses, nil
}

func (k *sink) status(ctx context.Context) (name Name, p progress, pending int64, err error) {
	k.mu.Lock()
	w := k.current
	p = k.progress
	passed := k.passed
	t := k.counter
	k.mu.Unlock()
	pending, err = t.pending(ctx, w, p.position, passed)
	return w.name, p, pending, err
}

// pending counts the events after a position. Across a gap it is an upper bound.
func (t *eventCounter) pending(ctx context.Context, w *worker, position, passed int64) (int64, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	view := w.sink.service.store.LatestView()
	defer view.Close()
	if t.through <= position {
		t.through = position
		t.events = passed
	}
	err := w.log.Read(view, t.through, -1, func(e *storage.Event) error {
		t.through = e.Seq
		t.events++
		return context.Cause(ctx)
	})
	if changelog.IsGap(err) {
		head, headErr := view.LogHead(w.name.Database)
		tail, tailErr := view.LogTail(w.name.Database)
		return t.events - passed + tail.Between(t.through, head.Latest), errors.Join(headErr, tailErr)
	}
	return t.events - passed, err
}
