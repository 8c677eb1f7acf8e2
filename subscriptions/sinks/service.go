package sinks

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/alarm"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// Service runs all sinks.
type Service struct {
	store  *storage.Store
	logs   *changelog.Logs
	clock  clockwork.Clock
	logger *slog.Logger
	stdout *output
	// alarm rings when a sink's progress is due to be stored.
	alarm *alarm.Alarm

	ctx    context.Context // lasts until Close
	cancel context.CancelFunc

	mu      sync.Mutex
	sinks   map[schema.ID]*sink // by reader
	running sync.WaitGroup
}

// New returns a Service that accepts statements but delivers nothing yet. It must be closed.
func New(store *storage.Store, logs *changelog.Logs, stdout io.Writer, clock clockwork.Clock, logger *slog.Logger) *Service {
	s := &Service{
		store: store, logs: logs, clock: clock, logger: logger, stdout: newOutput(stdout),
		alarm: alarm.New(clock), sinks: map[schema.ID]*sink{},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.alarm.Start(s.storeDue)
	return s
}

// Start loads the stored sinks and begins to deliver.
func (s *Service) Start(programs *executor.Executor) (err error) {
	programs.ServeView(statuses, s.list)
	s.store.Notifiers.CatchUp(func(at *storage.Snapshot) {
		s.store.Notifiers.Watch(definitions.ID, s)
		view := at.View(nil)
		defer view.Close()
		err = definitions.Scan(view, definitions.Key(), func(row table.Row) error { return s.follow(view, row.Stored) })
	})
	return err
}

// Close abandons the requests in progress, and stores each sink's progress.
func (s *Service) Close() (err error) {
	s.store.Notifiers.CatchUp(func(*storage.Snapshot) { s.store.Notifiers.Unwatch(definitions.ID, s) })
	s.cancel()
	s.running.Wait()
	s.alarm.Stop()
	for _, k := range s.all() {
		if !k.storeBy().IsZero() {
			err = errors.Join(err, k.storeProgress())
		}
	}
	return err
}

func (s *Service) all() []*sink {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.sinks))
}

// Notify implements storage.Listener for the table of definitions.
func (s *Service) Notify(commit *storage.Commit) {
	view := commit.View(nil)
	defer view.Close()
	for _, k := range s.all() {
		if view.Catalog.Object(k.id) == nil {
			s.forget(k)
		}
	}
	for _, w := range commit.Within(storage.PrefixSpan(definitions.Key())) {
		if err := s.follow(view, w.Value); err != nil {
			s.logger.Error("cannot load a sink", "cause", err)
		}
	}
}

func (s *Service) forget(k *sink) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sinks, k.id)
	k.current.cancel()
}

// follow gives a sink a new worker for its stored definition.
func (s *Service) follow(view *storage.View, stored []byte) error {
	d, err := decodeDefinition(definitions.Decode(stored))
	if d == nil {
		return err
	}
	capture := view.Catalog.Object(d.reader).(*schema.Capture)
	position, err := view.Position(capture)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	k := s.sinks[d.reader]
	if k == nil {
		k = &sink{service: s, id: d.reader}
		if k.progress, err = loadProgress(view, d.reader); err != nil {
			return err
		}
		s.sinks[k.id] = k
	}
	w := &worker{sink: k, definition: d, stored: stored, capture: capture, log: s.logs.Reader(capture), done: make(chan struct{})}
	w.ctx, w.cancel = context.WithCancel(s.ctx)
	previous := k.handOver(w, position)
	s.running.Go(func() {
		defer close(w.done)
		if previous != nil {
			<-previous.done
		}
		w.work()
	})
	return nil
}

// position returns the last event that a sink is known to have passed.
func (s *Service) position(reader schema.ID) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if k := s.sinks[reader]; k != nil {
		return k.state().position
	}
	return 0
}

func (s *Service) storeDue(now time.Time) {
	for _, k := range s.all() {
		if due := k.storeBy(); due.After(now) {
			s.alarm.Set(due)
		} else if !due.IsZero() {
			if err := k.storeProgress(); err != nil {
				s.logger.Error("cannot store a sink's progress", "cause", err)
			}
		}
	}
}
