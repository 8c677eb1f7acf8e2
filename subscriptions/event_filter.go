package subscriptions

import (
	"context"
	"math"
	"slices"

	"github.com/eddydb/eddy/executor/changes"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
)

// eventFilter picks the events that a row-level subscription's owner may see. The reader may be keeping a copy of
// the tables, so a hidden event is skipped only if the copy cannot need it. Any other hidden event is an error.
type eventFilter struct {
	*changes.Audience
	tables []schema.TableRef
	// historyThrough is, for a reader that asked for the whole log, the last event that was in it then.
	historyThrough int64
	// retainedAfter is the stored position. The log has kept the later events on behalf of this subscription.
	retainedAfter int64
}

// newFilter fails while the owner may not read one of the subscription's tables, as of a catalog.
func (r *Registry) newFilter(ctx context.Context, s *subscription, view *storage.View, catalog *schema.Catalog) (*eventFilter, error) {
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
	zone, _, err := types.LoadZone(s.Query.TimeZone)
	if err != nil {
		return nil, err
	}
	call := s.Query.Context(ctx, catalog, zone)
	call.StatementTime = r.clock.Now()
	call.TransactionTime = call.StatementTime
	call.Routines = r.executor.RoutinesOver(view)
	f := &eventFilter{Audience: r.executor.Audience(call, view), tables: s.Tables, retainedAfter: math.MaxInt64}
	var rewind *schema.Rewind
	if s.tail != nil {
		rewind = s.tail.Rewind()
	} else {
		rewind = s.events.Capture().Rewind
	}
	switch {
	case rewind != nil && rewind.After == 0:
		f.historyThrough = rewind.Latest
	case rewind == nil && s.tail == nil:
		f.retainedAfter, err = view.Position(s.events.Capture())
	}
	return f, err
}

// screen implements changelog.Screen. It leaves to admits the events that the owner's privileges do not cover.
func (f *eventFilter) screen(e *storage.Event) (bool, error) {
	if verdict, err := f.Judge(e); err != nil || verdict != changes.Visible && verdict != changes.Doubtful {
		return err == nil, err
	}
	return f.Screen(e)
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
		if e.Seq > f.retainedAfter {
			return true, nil
		}
	case changes.GrantedSince:
		if e.Seq <= f.historyThrough {
			return false, nil
		}
	case changes.NeverGranted: // it may be of another table that once had the name of a subscribed one
		if !slices.ContainsFunc(f.tables, func(own schema.TableRef) bool { return own.ID == e.Table.ID }) {
			return false, nil
		}
	}
	const message = "role \"%s\" may not see event %d, of table \"%s\""
	return false, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, message, f.Rights.Name.Name, e.Seq, e.Table.Label()).
		WithDetail("A role sees a change only if it could read the table at the time, and still can.").
		WithHint(changelog.ResyncHint)
}
