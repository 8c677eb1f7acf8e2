package changes

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// Audience decides which events a role may see: those of the tables that it may SELECT
// from. For a table that has been dropped, its privileges at the time of the event count.
// It is not for concurrent use.
type Audience struct {
	Rights *schema.Rights

	last *storage.Layout
	sees bool
}

// Sees reports whether the role may see an event.
func (a *Audience) Sees(e *storage.Event) bool {
	if e.Table != a.last {
		a.last, a.sees = e.Table, a.Rights.RequireRead(&schema.Table{Header: e.Table.Header, Access: e.Table.Access}) == nil
	}
	return a.sees
}
