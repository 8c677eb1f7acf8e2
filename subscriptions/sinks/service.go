package sinks

import (
	"cmp"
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
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/alarm"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// Service runs all sinks, between a Start and a Stop. At other times, as on a follower, it still accepts
// statements, and eddy.sinks shows the progress that was last stored.
type Service struct {
	store  *storage.Store
	logs   *changelog.Logs
	clock  clockwork.Clock
	logger *slog.Logger
	stdout *output
	// memory is the server's budget.
	memory *memory.Pool

	// alarm rings when a sink's progress is due to be stored.
	alarm   *alarm.Alarm
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	sinks map[schema.ID]*sink // by reader, or nil while it is stopped
}

// New returns a Service that delivers nothing yet, and serves eddy.sinks.
func New(
	store *storage.Store, programs *executor.Executor, logs *changelog.Logs, budget *memory.Pool,
	stdout io.Writer, clock clockwork.Clock, logger *slog.Logger,
) *Service {
	s := &Service{store: store, logs: logs, clock: clock, logger: logger, stdout: newOutput(stdout), memory: budget}
	programs.ServeView(statuses, s.list)
	return s
}

// Start loads the stored sinks and delivers until ctx ends. Stop must follow, even if it fails.
func (s *Service) Start(ctx context.Context) (err error) {
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.alarm = alarm.New(s.clock)
	s.alarm.Start(s.storeDue)
	s.store.Notifiers.CatchUp(func(at *storage.Snapshot) {
		s.setSinks(map[schema.ID]*sink{})
		s.store.Notifiers.Watch(definitions.ID, s)
		view := at.View(nil)
		defer view.Close()
		err = definitions.Scan(view, definitions.Key(), func(row table.Row) error { return s.follow(view, row.Stored) })
	})
	return err
}

// Stop abandons the requests in progress, and stores each sink's progress if this node still leads.
func (s *Service) Stop() (err error) {
	s.store.Notifiers.CatchUp(func(*storage.Snapshot) { s.store.Notifiers.Unwatch(definitions.ID, s) })
	s.cancel()
	s.running.Wait()
	s.alarm.Stop()
	for _, k := range s.all() {
		if !k.storeDeadline().IsZero() {
			err = errors.Join(err, k.storeProgress())
		}
	}
	s.setSinks(nil)
	return err
}

func (s *Service) setSinks(sinks map[schema.ID]*sink) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sinks = sinks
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

// load returns a worker that has not started, and whose sink has the stored progress. It returns nil for a nil definition.
func (s *Service) load(view *storage.View, stored []byte) (*worker, error) {
	d, err := decodeDefinition(definitions.Decode(stored))
	if d == nil {
		return nil, err
	}
	capture := view.Catalog.Object(d.reader).(*schema.Capture)
	k := &sink{service: s, id: d.reader, counter: &eventCounter{}}
	k.progress, err = loadProgress(view, d.reader)
	if err != nil {
		return nil, err
	}
	k.progress.position, err = view.Position(capture)
	if err != nil {
		return nil, err
	}
	return &worker{sink: k, definition: d, stored: stored, capture: capture, log: s.logs.Reader(capture), done: make(chan struct{})}, nil
}

// follow gives a sink a new worker for its stored definition.
func (s *Service) follow(view *storage.View, stored []byte) error {
	w, err := s.load(view, stored)
	if w == nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	position := w.sink.progress.position
	k := cmp.Or(s.sinks[w.reader], w.sink)
	w.sink = k
	s.sinks[k.id] = k
	w.ctx, w.cancel = context.WithCancel(s.ctx)
	previous := k.replaceWorker(w, position)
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
		due := k.storeDeadline()
		if due.After(now) {
			s.alarm.Set(due)
		} else if !due.IsZero() {
			if err := k.storeProgress(); err != nil {
				s.logger.Error("cannot store a sink's progress", "cause", err)
			}
		}
	}
}
