package changelog

import (
	"context"
	"errors"
	"sync"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// Reader reads the events that one capture covers. It is safe for concurrent use.
type Reader struct {
	logs    *Logs
	capture *schema.Capture

	mu sync.Mutex
	// acknowledged may be ahead of the stored position.
	acknowledged int64
	// The events after skipFrom and up to skipThrough are known to be hidden or of other tables, so a read need not scan them again.
	skipFrom, skipThrough int64
	// lastHidden is the last event that a screen has hidden.
	lastHidden int64
}

// Reader returns a reader for a capture from AddReader.
func (l *Logs) Reader(capture *schema.Capture) *Reader { return &Reader{logs: l, capture: capture} }

// Capture returns the reader's definition.
func (r *Reader) Capture() *schema.Capture { return r.capture }

// Position returns the last event that the reader has acknowledged.
func (r *Reader) Position(view *storage.View) (int64, error) {
	stored, err := view.Position(r.capture)
	return r.atLeastAcknowledged(stored), err
}

func (r *Reader) atLeastAcknowledged(position int64) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return max(position, r.acknowledged)
}

// Acknowledge moves the position up to an event, and reports false if it was already that far.
// It is stored within MaintenanceInterval.
func (r *Reader) Acknowledge(seq int64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if seq <= r.acknowledged {
		return false
	}
	r.acknowledged = seq
	r.logs.storeSoon(r)
	return true
}

// lock locks the reader's position and returns it, or false if it has none stored.
func (r *Reader) lock(ctx context.Context, tx *storage.Tx) (position int64, exists bool, err error) {
	if err := tx.Lock(ctx, storage.PositionKey(r.capture)); err != nil {
		return 0, false, err
	}
	position, exists, err = tx.Position(r.capture)
	return r.atLeastAcknowledged(position), exists && err == nil, err
}

// Read calls visit for each of the reader's events after a seq, until it fails or, if
// limit is not negative, has had that many.
// An event's Last marks the last of its commit that is the reader's. If any of the
// reader's events after that seq has been trimmed, the error is 55000.
func (r *Reader) Read(view *storage.View, after, limit int64, visit func(*storage.Event) error) error {
	return r.read(view, &scan{left: limit, visit: visit, last: after})
}

// ReadScreened is Read, without a limit, for the events that pass a screen.
func (r *Reader) ReadScreened(view *storage.View, after int64, screen Screen, visit func(*storage.Event) error) error {
	return r.read(view, &scan{left: -1, screen: screen, visit: visit, last: after})
}

func (r *Reader) read(view *storage.View, s *scan) error {
	latest, err := checkPosition(view, r.capture, s.last)
	if err != nil || s.left == 0 {
		return err
	}
	s.capture = r.capture
	s.decoder = view.NewEventDecoder(r.capture.Database)
	err = view.ScanLog(r.capture.Database, r.skipOtherTables(s.last), s.next)
	if errors.Is(err, ErrStop) {
		return nil
	}
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.skipFrom = s.last
		r.skipThrough = latest
		r.lastHidden = max(r.lastHidden, s.lastHidden)
	}
	return err
}

// PastHidden moves a position over the events that a screen has hidden right after it, so that the log need not keep them.
func (r *Reader) PastHidden(position int64) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if position >= r.skipFrom {
		return max(position, min(r.lastHidden, r.skipThrough))
	}
	return position
}

func (r *Reader) skipOtherTables(after int64) int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if after >= r.skipFrom {
		return max(after, r.skipThrough)
	}
	return after
}

// Consume is ReadScreened from the reader's position, which tx moves past each event that
// it gives to visit. It also moves past those that admit rejects, but not one for which
// that fails. Another transaction that consumes waits until tx has ended.
func (r *Reader) Consume(
	ctx context.Context, tx *storage.Tx, view *storage.View, screen Screen,
	admit func(*storage.Event) (bool, error), visit func(*storage.Event) error,
) error {
	from, exists, err := r.lock(ctx, tx)
	if !exists {
		return err
	}
	head, err := view.LogHead(r.capture.Database)
	if err != nil || from >= head.Latest { // another transaction may have consumed events beyond this view
		return err
	}
	if err := r.CheckCaptured(view, from); err != nil {
		return err
	}
	err = r.ReadScreened(view, from, screen, func(e *storage.Event) error {
		admitted, err := admit(e)
		if err != nil {
			return err
		}
		from = e.Seq
		if err := tx.SetPosition(r.capture, from); err != nil || !admitted {
			return err
		}
		return visit(e)
	})
	if past := min(r.PastHidden(from), head.Latest); err == nil && past > from {
		return tx.SetPosition(r.capture, past)
	}
	return err
}

// Watch returns a channel that is signalled after each commit with events for the
// reader, until stop is called.
func (r *Reader) Watch() (wakeup <-chan struct{}, stop func()) {
	signal := make(signal, 1)
	r.logs.store.Notifiers.Watch(r.capture.ID, signal)
	return signal, func() { r.logs.store.Notifiers.Unwatch(r.capture.ID, signal) }
}

type signal chan struct{}

// Notify implements storage.Listener.
func (s signal) Notify(*storage.Commit) {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Pending counts the reader's events that it has not acknowledged, and their bytes.
func (r *Reader) Pending(view *storage.View, screen Screen) (events, bytes int64, err error) {
	position, err := r.Position(view)
	if err != nil {
		return 0, 0, err
	}
	err = r.ReadScreened(view, position, screen, func(e *storage.Event) error {
		events++
		bytes += int64(len(e.Old) + len(e.New))
		return nil
	})
	return events, bytes, err
}

// AddReader defines a reader of tables, or of all if that is nil, whose labels match
// pattern. It starts with the events of tx's own commit.
func AddReader(ctx context.Context, tx *storage.Tx, database schema.ID, tables []schema.TableRef, pattern string) (*schema.Capture, error) {
	id, err := tx.Store().NewID()
	if err != nil {
		return nil, err
	}
	reader := &schema.Capture{Header: header(database, id), All: tables == nil, Tables: tables, Pattern: pattern}
	return reader, tx.Define(ctx, reader)
}

// DropReader removes a reader, once no other transaction is consuming its events.
func DropReader(ctx context.Context, tx *storage.Tx, database, id schema.ID) error {
	if err := tx.Lock(ctx, storage.PositionKey(&schema.Capture{Header: header(database, id)})); err != nil {
		return err
	}
	if tx.Catalog().Object(id) == nil {
		return storage.ErrConcurrentUpdate
	}
	return tx.Drop(ctx, id)
}

// Since calls visit for each event after a seq. It fails if any has been trimmed.
func Since(view *storage.View, database schema.ID, after int64, visit func(*storage.Event) error) error {
	allTables := &schema.Capture{Header: header(database, 0), All: true}
	_, err := checkPosition(view, allTables, after)
	if sqlerr.Is(err, sqlerr.InvalidParameterValue) {
		return nil // nothing follows it yet
	}
	if err != nil {
		return err
	}
	return view.ScanLog(database, after, func(e *storage.Event, _ []byte) error { return visit(e) })
}
