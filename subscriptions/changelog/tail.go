package changelog

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// Place is where in a log a Tail starts.
type Place struct {
	// Event is the last one that its reader has had.
	Event int64
	// Commit, if it is not 0, is one up to which the reader has missed nothing. It tells apart
	// two times with the same last event, between which tables may have changed uncaptured.
	Commit int64
}

// Tail is a reader of which nothing is stored. While it is open, a tap on each of its
// tables has them captured, and has the log keep what it has yet to read.
type Tail struct {
	logs    *Logs
	capture *schema.Capture
	wake    func()
	rewind  *schema.Rewind
	// position is atomic for its taps' sake. One goroutine reads at a time.
	position atomic.Int64
}

// Tail opens a tail on some tables of a database, after a place or, if that is nil, after the
// latest commit. It returns where it stands. Each commit with events for it calls wake, which must not block.
func (l *Logs) Tail(ctx context.Context, tables []schema.TableRef, after *Place, wake func()) (*Tail, Place, error) {
	t := &Tail{logs: l, capture: &schema.Capture{Header: header(tables[0].Database, 0), Tables: tables}, wake: wake}
	opened, err := l.taps.attach(ctx, t)
	var start Place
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
// has been tapped since its place in opened.
func (t *Tail) start(after *Place, opened []Place) (Place, error) {
	view := t.logs.store.LatestView()
	defer view.Close()
	if after == nil {
		return latestPlace(view, t.capture.Database)
	}
	for i, table := range t.capture.Tables {
		if after.follows(opened[i]) {
			continue
		}
		if enabled, err := t.enabledSince(view, table, *after); err != nil {
			return *after, err
		} else if !enabled {
			return *after, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "changes to table \"%s\" after seq %d may not have been captured", table.Label(), after.Event).
				WithHint("Start afresh. ENABLE CDC on the table lets a reader resume after a restart or a long absence.")
		}
	}
	latest, err := checkPosition(view, t.capture, after.Event)
	if after.Commit == 0 {
		t.rewind = &schema.Rewind{After: after.Event, Latest: latest, Commit: view.Seq()}
	}
	return *after, err
}

func latestPlace(view *storage.View, database schema.ID) (Place, error) {
	head, err := view.LogHead(database)
	return Place{Event: head.Latest, Commit: view.Seq()}, err
}

// Notify implements storage.Listener.
func (t *Tail) Notify(*storage.Commit) { t.wake() }

// Rewind returns where a tail began that was given a bare seq, and otherwise nil.
func (t *Tail) Rewind() *schema.Rewind { return t.rewind }

// Position returns the last event that the tail has passed.
func (t *Tail) Position() int64 { return t.position.Load() }

// Read calls visit for the tail's next events, and moves past them. It reports whether there may
// be more, which is when visit has returned ErrEnough. If any has been trimmed, the error is 55000.
func (t *Tail) Read(view *storage.View, visit func(*storage.Event) error) (more bool, err error) {
	err = t.scan(view, func(e *storage.Event) error {
		t.position.Store(e.Seq)
		return visit(e)
	})
	if errors.Is(err, ErrEnough) {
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
func (t *Tail) Pending(view *storage.View) (events, bytes int64, err error) {
	err = t.scan(view, func(e *storage.Event) error {
		events, bytes = events+1, bytes+int64(len(e.Old)+len(e.New))
		return nil
	})
	return events, bytes, err
}

func (t *Tail) scan(view *storage.View, visit func(*storage.Event) error) error {
	after := t.Position()
	if tail, err := view.LogTail(t.capture.Database); err != nil {
		return err
	} else if hasLost(tail, t.capture, after) {
		return errTrimmed(tail, after)
	}
	s := &scan{capture: t.capture, decoder: view.NewEventDecoder(t.capture.Database), left: -1, visit: visit}
	return view.ScanLog(t.capture.Database, after, s.next)
}

// Close leaves the tail's tables captured for TapLinger.
func (t *Tail) Close() {
	t.logs.taps.detach(t, t.logs.clock.Now().Add(TapLinger))
	t.logs.tidySoon()
}
