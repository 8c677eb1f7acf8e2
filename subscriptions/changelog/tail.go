package changelog

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// ResumePoint is where in a log a Tail starts.
type ResumePoint struct {
	// Event is the last one that its reader has had.
	Event int64
	// Commit is a commit up to which the reader has missed nothing, or 0 if that is not known. Event alone
	// cannot tell, because a table that changes while it is not captured adds no event.
	Commit int64
}

// Tail is a reader of which nothing is stored. While it is open, a shared capture on each
// of its tables logs their changes, and keeps the log from trimming what it has yet to read.
type Tail struct {
	logs    *Logs
	capture *schema.Capture
	wake    func()
	rewind  *schema.Rewind
	// position is atomic because maintenance reads it. Only one goroutine at a time moves it.
	position atomic.Int64
}

// Tail opens a tail on some tables of a database, after a place or, if that is nil, after the
// latest commit. It returns where it stands. Each commit with events for it calls wake, which must not block.
func (l *Logs) Tail(ctx context.Context, tables []schema.TableRef, after *ResumePoint, wake func()) (*Tail, ResumePoint, error) {
	t := &Tail{logs: l, capture: &schema.Capture{Header: header(tables[0].Database, 0), Tables: tables}, wake: wake}
	opened, err := l.shared.attach(ctx, t)
	var start ResumePoint
	if err == nil {
		start, err = t.start(after, opened)
	}
	if err != nil {
		t.Close()
		return nil, start, err
	}
	t.position.Store(start.Event)
	return t, start, nil
}

// start refuses a place since which a change may have gone unlogged. Each of the tail's tables
// has had a shared capture since the point in opened.
func (t *Tail) start(after *ResumePoint, opened []ResumePoint) (ResumePoint, error) {
	view := t.logs.store.LatestView()
	defer view.Close()
	if after == nil {
		return latestPoint(view, t.capture.Database)
	}
	for i, table := range t.capture.Tables {
		if after.follows(opened[i]) {
			continue
		}
		enabled, err := t.enabledSince(view, table, *after)
		if err != nil {
			return *after, err
		}
		if !enabled {
			return *after, uncaptured(table, after.Event).
				WithHint("Start afresh. ENABLE CDC on the table lets a reader resume after a restart or a long absence.")
		}
	}
	latest, err := checkPosition(view, t.capture, after.Event)
	if after.Commit == 0 {
		t.rewind = &schema.Rewind{After: after.Event, Latest: latest, Commit: view.Seq()}
	}
	return *after, err
}

func latestPoint(view *storage.View, database schema.ID) (ResumePoint, error) {
	head, err := view.LogHead(database)
	return ResumePoint{Event: head.Latest, Commit: view.Seq()}, err
}

// Notify implements storage.Listener.
func (t *Tail) Notify(*storage.Commit) { t.wake() }

// Rewind returns where a tail began that was given a bare seq, and otherwise nil.
func (t *Tail) Rewind() *schema.Rewind { return t.rewind }

// Position returns the last event that the tail has passed.
func (t *Tail) Position() int64 { return t.position.Load() }

// Read calls visit for the tail's next events, and moves past them. It reports whether there may
// be more, which is when visit has returned ErrStop. If any has been trimmed, the error is 55000.
func (t *Tail) Read(view *storage.View, screen Screen, visit func(*storage.Event) error) (more bool, err error) {
	err = t.scan(view, screen, func(e *storage.Event) error {
		t.position.Store(e.Seq)
		return visit(e)
	})
	if errors.Is(err, ErrStop) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	head, err := view.LogHead(t.capture.Database)
	if err == nil {
		t.position.Store(head.Latest) // past the events of other tables
	}
	return false, err
}

// Pending counts the events that the tail has yet to read, and their bytes.
func (t *Tail) Pending(view *storage.View, screen Screen) (events, bytes int64, err error) {
	err = t.scan(view, screen, func(e *storage.Event) error {
		events++
		bytes += int64(len(e.Old) + len(e.New))
		return nil
	})
	return events, bytes, err
}

func (t *Tail) scan(view *storage.View, screen Screen, visit func(*storage.Event) error) error {
	after := t.Position()
	tail, err := view.LogTail(t.capture.Database)
	if err != nil {
		return err
	}
	if hasLost(tail, t.capture, after) {
		return errTrimmed(tail, after)
	}
	s := &scan{capture: t.capture, decoder: view.NewEventDecoder(t.capture.Database), left: -1, screen: screen, visit: visit}
	return view.ScanLog(t.capture.Database, after, s.next)
}

// Close leaves the tail's tables captured for CaptureGracePeriod.
func (t *Tail) Close() {
	t.logs.shared.detach(t, t.logs.clock.Now().Add(CaptureGracePeriod))
	t.logs.scheduleMaintenance()
}
