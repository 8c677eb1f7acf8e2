package changelog

import (
	"errors"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// startOf returns since when ENABLE CDC has covered a table, which it must.
func startOf(enabled *schema.Capture, table schema.TableRef) ResumePoint {
	for _, start := range enabled.Starts {
		if start.Table == nil || table.Succeeds(*start.Table) {
			return ResumePoint{Event: start.Event, Commit: start.Commit}
		}
	}
	return ResumePoint{}
}

// startsAfter returns the starting points of a capture that replaces old. A table that both cover keeps its own.
func startsAfter(old, capture *schema.Capture, now ResumePoint) (starts []schema.CaptureStart) {
	named := slices.Concat(capture.Tables, old.Tables)
	rest := now
	for _, start := range old.Starts {
		if start.Table != nil {
			named = append(named, *start.Table)
		} else {
			rest = ResumePoint{Event: start.Event, Commit: start.Commit}
		}
	}
	for _, table := range named {
		if !capture.Covers(table) || slices.ContainsFunc(starts, func(o schema.CaptureStart) bool { return o.Table.ID == table.ID }) {
			continue
		}
		since := now
		if old.Covers(table) {
			since = startOf(old, table)
		}
		starts = append(starts, schema.CaptureStart{Table: &table, Event: since.Event, Commit: since.Commit})
	}
	if capture.All {
		starts = append(starts, schema.CaptureStart{Event: rest.Event, Commit: rest.Commit})
	}
	return starts
}

// follows reports whether a reader at p is known to be at or past the start of a capture.
func (p ResumePoint) follows(start ResumePoint) bool {
	return p.Event > start.Event || p.Commit >= start.Commit
}

// enabledSince reports whether ENABLE CDC has covered one of the tail's tables ever since a resume point.
//
// A point without a commit is ambiguous if its event is the last before the capture began. If a tail could have
// delivered that event, the reader may have left long before, and is refused. Otherwise the reader can only have
// taken the seq from eddy.cdc_latest_seq(), along with a copy of the table.
func (t *Tail) enabledSince(view *storage.View, table schema.TableRef, after ResumePoint) (bool, error) {
	enabled := view.Catalog.Enabled(table.Database)
	if enabled == nil || !enabled.Covers(table) {
		return false, nil
	}
	start := startOf(enabled, table)
	if after.Commit != 0 || after.Event != start.Event {
		return after.follows(start), nil
	}
	if after.Event == 0 {
		return true, nil
	}
	foreign := false
	err := view.ScanLog(table.Database, after.Event-1, func(e *storage.Event, _ []byte) error {
		foreign = e.Seq == after.Event && !t.capture.Covers(e.Table.Header)
		return ErrStop
	})
	if errors.Is(err, ErrStop) {
		err = nil
	}
	return foreign, err
}
