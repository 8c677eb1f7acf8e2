package subscriptions

import (
	"context"
	"errors"
	"time"

	"github.com/eddydb/eddy/executor/changes"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
)

// MaxFetchBytes ends a fetch of events early, once their rows take this much.
const MaxFetchBytes = 64 << 20

// eventReader is a row-level subscription: a reader of the log, with one fetch at a time.
type eventReader struct {
	*changelog.Reader
	// fetchLock is held by the fetch in progress, which cancelFetch ends. The registry's mutex guards cancelFetch.
	fetchLock   chan struct{}
	cancelFetch context.CancelCauseFunc
}

var errSuperseded = errors.New("a newer fetch has begun")

func (r *Registry) newEventReader(d *Definition, catalog *schema.Catalog) *eventReader {
	capture := catalog.Object(d.Reader).(*schema.Capture)
	return &eventReader{Reader: r.logs.Reader(capture), fetchLock: make(chan struct{}, 1), cancelFetch: func(error) {}}
}

// addReader gives a new row-level subscription its place in the log.
func (d *Definition) addReader(ctx context.Context, tx *storage.Tx) error {
	reader, err := changelog.AddReader(ctx, tx, d.Query.Database, d.Tables, "")
	if err != nil {
		return err
	}
	d.Reader = reader.ID
	if d.After != nil {
		return changelog.Rewind(ctx, tx, reader, *d.After)
	}
	return nil
}

func (s *subscription) renderer() (*changes.Renderer, error) {
	zone, _, err := types.LoadZone(s.Query.TimeZone)
	env := s.Query.Env(zone)
	return &changes.Renderer{Env: &env, QuoteNumbers: s.Format.QuoteNumbers}, err
}

// FetchEvents gives emit a row-level subscription's next events, as rows of eddy.changes.
// Without AFTER, each is acknowledged just before that, so those that a driver does not ask for stay.
func (r *Registry) FetchEvents(
	ctx context.Context, own *storage.Tx, owner live.Owner, id int64, request live.Request, emit func([]types.Value) error,
) error {
	s, done, err := r.use(ctx, own, owner, id, true)
	if s == nil {
		return err
	}
	batch := r.newEventBatch()
	defer batch.release()
	err = r.fetchExclusively(ctx, s, request, batch)
	done()
	if errors.Is(err, errSuperseded) {
		return nil
	}
	if err != nil {
		return err
	}
	if r.store.Replicated() && !request.HasAfter && len(batch.rows) > 0 {
		defer s.events.StorePosition() // since the next fetch may come to another node
	}
	for _, row := range batch.rows {
		if !request.HasAfter && !s.events.Acknowledge(row[0].Int()) {
			return nil // another fetch has taken it
		}
		if err := emit(row); err != nil {
			return err
		}
	}
	return nil
}

// fetchExclusively ends the fetch that is in progress, if any, and waits for events.
func (r *Registry) fetchExclusively(ctx context.Context, s *subscription, request live.Request, batch *eventBatch) error {
	ctx, stop := r.store.WhileInQuorum(ctx)
	defer stop()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	r.mu.Lock()
	s.events.cancelFetch(errSuperseded)
	s.events.cancelFetch = end
	r.mu.Unlock()
	select {
	case s.events.fetchLock <- struct{}{}:
		defer func() { <-s.events.fetchLock }()
		return r.awaitEvents(ctx, s, request, batch)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (r *Registry) awaitEvents(ctx context.Context, s *subscription, request live.Request, batch *eventBatch) error {
	wakeup, stop := s.events.Watch()
	defer stop()
	var timeUp <-chan time.Time
	for {
		err := r.readEvents(ctx, s, request, batch)
		if err != nil || len(batch.rows) > 0 || request.Wait <= 0 {
			return err
		}
		if timeUp == nil {
			timer := r.clock.NewTimer(request.Wait)
			defer timer.Stop()
			timeUp = timer.Chan()
			if request.Idle != nil {
				defer request.Idle()()
			}
		}
		select {
		case <-wakeup:
		case <-timeUp:
			request.Wait = 0
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (r *Registry) readEvents(ctx context.Context, s *subscription, request live.Request, batch *eventBatch) error {
	renderer, err := s.renderer()
	if err != nil {
		return err
	}
	view := r.store.LatestView()
	defer view.Close()
	filter, err := r.newFilter(ctx, s, view, view.Catalog)
	if err != nil {
		return err
	}
	position := request.After
	if position == 0 {
		position, err = s.events.Position(view)
		if err != nil {
			return err
		}
	}
	position = s.events.PastHidden(position)
	if err := s.events.CheckCaptured(view, position); err != nil {
		return err
	}
	size := 0
	err = s.events.ReadScreened(view, position, filter.screen, func(e *storage.Event) error {
		admitted, err := filter.admits(e)
		if err != nil && len(batch.rows) > 0 { // the next fetch will meet it
			return changelog.ErrStop
		}
		if !admitted {
			return err
		}
		hasRoom := batch.add(e, renderer.Row(e))
		size += len(e.Old) + len(e.New)
		if !hasRoom || size >= MaxFetchBytes || len(batch.rows) == request.Limit {
			return changelog.ErrStop
		}
		return nil
	})
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	s.events.Acknowledge(s.events.PastHidden(position))
	return nil
}

// Consume gives emit up to limit of a row-level subscription's next events in view,
// or all for a negative limit. They are acknowledged if tx commits.
func (r *Registry) Consume(
	ctx context.Context, tx *storage.Tx, view *storage.View, owner live.Owner, id, limit int64, emit func([]types.Value) error,
) error {
	s, done, err := r.use(ctx, tx, owner, id, true)
	if s == nil {
		return err
	}
	defer done()
	renderer, err := s.renderer()
	if err != nil {
		return err
	}
	filter, err := r.newFilter(ctx, s, view, tx.LatestCatalog())
	if err != nil || limit == 0 {
		return err
	}
	emitted := false
	admit := func(e *storage.Event) (bool, error) {
		admitted, err := filter.admits(e)
		if err != nil && emitted { // failing now would roll back the events already emitted, so the next call fails instead
			return false, changelog.ErrStop
		}
		return admitted, err
	}
	return s.events.Consume(ctx, tx, view, filter.screen, admit, func(e *storage.Event) error {
		emitted = true
		if err := emit(renderer.Row(e)); err != nil {
			return err
		}
		limit--
		if limit == 0 {
			return changelog.ErrStop
		}
		return nil
	})
}
