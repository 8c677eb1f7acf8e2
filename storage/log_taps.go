package storage

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// Tap has a table's changes logged until untap is called or the store is closed, without a
// commit that says so. That begins exactly after the view, which the caller must close.
// The table's listeners hear of each commit that it logs.
func (s *Store) Tap(table schema.TableRef) (from *View, untap func()) {
	w := &s.logWriter
	tap := &schema.Capture{Header: table, Tables: []schema.TableRef{table}}
	w.turn.Lock()
	defer w.turn.Unlock()
	w.taps, w.catalog = append(w.taps, tap), nil
	return s.LatestView(), func() {
		w.turn.Lock()
		defer w.turn.Unlock()
		w.taps, w.catalog = slices.DeleteFunc(w.taps, func(c *schema.Capture) bool { return c == tap }), nil
	}
}
