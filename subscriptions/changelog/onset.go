package changelog

import (
	"errors"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// onsetOf returns since when ENABLE CDC has covered a table, which it must.
func onsetOf(enabled *schema.Capture, table schema.TableRef) Place {
	for _, onset := range enabled.Onsets {
		if onset.Table == nil || table.Succeeds(*onset.Table) {
			return Place{Event: onset.Event, Commit: onset.Commit}
		}
	}
	return Place{}
}

// onsetsAfter returns the onsets of a capture that replaces old. The tables that both cover keep theirs.
func onsetsAfter(old, capture *schema.Capture, now Place) (onsets []schema.Onset) {
	named := slices.Concat(capture.Tables, old.Tables)
	rest := now
	for _, onset := range old.Onsets {
		if onset.Table != nil {
			named = append(named, *onset.Table)
		} else {
			rest = Place{Event: onset.Event, Commit: onset.Commit}
		}
	}
	for _, table := range named {
		if !capture.Covers(table) || slices.ContainsFunc(onsets, func(o schema.Onset) bool { return o.Table.ID == table.ID }) {
			continue
		}
		since := now
		if old.Covers(table) {
			since = onsetOf(old, table)
		}
		onsets = append(onsets, schema.Onset{Table: &table, Event: since.Event, Commit: since.Commit})
	}
	if capture.All {
		onsets = append(onsets, schema.Onset{Event: rest.Event, Commit: rest.Commit})
	}
	return onsets
}

// follows reports whether a reader at p is known to have missed nothing before onset.
func (p Place) follows(onset Place) bool { return p.Event > onset.Event || p.Commit >= onset.Commit }

// enabledSince reports whether ENABLE CDC has covered one of the tail's tables ever since a place.
//
// A bare seq at the very onset is in doubt if the tail could have given that event, as its reader may have
// left long before. Any other was not taken from a stream, but from eddy.cdc_latest_seq().
func (t *Tail) enabledSince(view *storage.View, table schema.TableRef, after Place) (bool, error) {
	enabled := view.Catalog.Enabled(table.Database)
	if enabled == nil || !enabled.Covers(table) {
		return false, nil
	}
	onset := onsetOf(enabled, table)
	if after.Commit != 0 || after.Event != onset.Event {
		return after.follows(onset), nil
	}
	if after.Event == 0 {
		return true, nil
	}
	foreign := false
	err := view.ScanLog(table.Database, after.Event-1, func(e *storage.Event, _ []byte) error {
		foreign = e.Seq == after.Event && !t.capture.Covers(e.Table.Header)
		return ErrEnough
	})
	if errors.Is(err, ErrEnough) {
		err = nil
	}
	return foreign, err
}
