package subscriptions

import (
	"math"
	"slices"

	"github.com/eddydb/eddy/executor/changes"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// eventFilter picks the events that a row-level subscription's owner may see. A reader may be
// keeping a copy, so an event is passed over only where that cannot need it, and is otherwise an error.
type eventFilter struct {
	changes.Audience
	tables []schema.TableRef
	// pastThrough ends the events that were already in the log for a reader that asked for all of it.
	pastThrough int64
	// owedAfter begins the events that the subscription has been holding in the log for its owner.
	owedAfter int64
}

// newFilter fails while the owner may not read one of the subscription's tables, as of a catalog.
func (s *subscription) newFilter(view *storage.View, catalog *schema.Catalog) (*eventFilter, error) {
	rights := catalog.RightsOf(s.Query.Role, s.Query.Database)
	for _, ref := range s.Tables {
		for _, table := range []schema.Object{catalog.Object(ref.ID), catalog.Follow(ref)} {
			if table, ok := table.(*schema.Table); ok && table != nil {
				if err := rights.RequireRead(table); err != nil {
					return nil, err
				}
			}
		}
	}
	f := &eventFilter{Audience: changes.Audience{Rights: rights, View: view}, tables: s.Tables, owedAfter: math.MaxInt64}
	var rewind *schema.Rewind
	if s.tail != nil {
		rewind = s.tail.Rewind()
	} else {
		rewind = s.events.Capture().Rewind
	}
	var err error
	switch {
	case rewind != nil && rewind.After == 0:
		f.pastThrough = rewind.Latest
	case rewind == nil && s.tail == nil:
		f.owedAfter, err = view.Position(s.events.Capture())
	}
	return f, err
}

// admits reports whether the reader is to have an event, and fails with 55000 if it must not go on without.
func (f *eventFilter) admits(e *storage.Event) (bool, error) {
	verdict, err := f.Judge(e)
	if err != nil {
		return false, err
	}
	switch verdict {
	case changes.Visible:
		return true, nil
	case changes.Doubtful:
		if e.Seq > f.owedAfter {
			return true, nil
		}
	case changes.GrantedSince:
		if e.Seq <= f.pastThrough {
			return false, nil
		}
	case changes.NeverGranted: // which is a table that once had the name of one of its own
		if !slices.ContainsFunc(f.tables, func(own schema.TableRef) bool { return own.ID == e.Table.ID }) {
			return false, nil
		}
	}
	return false, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "role \"%s\" may not see event %d, of table \"%s\"", f.Rights.Name.Name, e.Seq, e.Table.Label()).
		WithDetail("A role sees a change only if it could read the table at the time, and still can.").
		WithHint(changelog.CopyAgain)
}
