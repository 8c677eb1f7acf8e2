package changelog

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// Switch is an ENABLE CDC or a DISABLE CDC.
type Switch struct {
	Database schema.ID
	On       bool
	// Tables is nil for all, future ones too.
	Tables []schema.TableRef
	// Capacity and MaxBytes are negative to be left as they are.
	Capacity, MaxBytes int64
}

// Apply makes the switch part of a transaction.
func (s Switch) Apply(ctx context.Context, tx *storage.Tx) error {
	old, err := lockEnabled(ctx, tx, s.Database)
	if err != nil {
		return err
	}
	retention := *old.Retention
	if s.Capacity >= 0 {
		retention.Capacity = s.Capacity
	}
	if s.MaxBytes >= 0 {
		retention.MaxBytes = s.MaxBytes
	}
	capture := &schema.Capture{Header: old.Header, All: s.On, Retention: &retention}
	if s.Tables != nil {
		capture.All, capture.Tables = old.All, slices.DeleteFunc(slices.Clone(old.Tables), func(listed schema.TableRef) bool {
			return slices.ContainsFunc(s.Tables, listed.Succeeds)
		})
		if s.On != capture.All {
			capture.Tables = append(capture.Tables, s.Tables...)
		}
	} else if !s.On {
		tx.ClearLog(s.Database)
	}
	view := tx.Store().LatestView()
	defer view.Close()
	now, err := latestPlace(view, s.Database)
	if err != nil {
		return err
	}
	capture.Onsets = onsetsAfter(old, capture, now)
	return tx.Define(ctx, capture)
}

// lockEnabled returns the capture of ENABLE CDC, which covers nothing if it is new.
func lockEnabled(ctx context.Context, tx *storage.Tx, database schema.ID) (*schema.Capture, error) {
	if err := tx.Lock(ctx, storage.AppendPrefix(nil, database, schema.Changes.ID)); err != nil {
		return nil, err
	}
	if latest := tx.Store().Catalog().Enabled(database); latest != nil { // which fails if the snapshot's is older
		if err := tx.LockTable(ctx, latest.ID, lock.AccessExclusive); err != nil {
			return nil, err
		}
	}
	if enabled := tx.Catalog().Enabled(database); enabled != nil {
		return enabled, nil
	}
	id, err := tx.Store().NewID()
	return &schema.Capture{Header: header(database, id), Retention: &schema.DefaultRetention}, err
}

func header(database, id schema.ID) schema.Header {
	return schema.Header{ID: id, Name: schema.Name{Database: database}}
}

// Capturing reports whether anything asks for changes to be logged in a database.
func Capturing(catalog *schema.Catalog, database schema.ID) bool {
	return slices.ContainsFunc(catalog.Captures(database), func(c *schema.Capture) bool { return c.All || len(c.Tables) > 0 })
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

// CopyAgain is the hint for a reader that cannot go on from where it is.
const CopyAgain = "Copy the tables again, and go on from eddy.cdc_latest_seq() as read in the same transaction."

// checkPosition refuses a position from which the log cannot take a reader on. It
// returns the log's latest event.
func checkPosition(view *storage.View, reader *schema.Capture, after int64) (int64, error) {
	head, err := view.LogHead(reader.Database)
	if err != nil {
		return 0, err
	}
	if after > head.Latest {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "the change log has no event %d: its latest seq is %d", after, head.Latest)
	}
	tail, err := view.LogTail(reader.Database)
	for _, skipped := range tail.Skipped {
		if skipped.After < after && after < skipped.Through {
			return 0, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "seq %d belongs to a history that a restore has replaced after seq %d", after, skipped.After).
				WithHint(CopyAgain)
		}
	}
	lost := hasLost(tail, reader, after)
	if err == nil && !lost && after < tail.Forgotten {
		// Nothing of a reader's is forgotten beyond its stored position. Before that, or if it has none, it may be.
		var stored int64
		stored, err = view.Position(reader)
		lost = after < stored || view.Catalog.Object(reader.ID) == nil
	}
	if lost {
		return 0, errTrimmed(tail, after)
	}
	return head.Latest, err
}

// hasLost reports whether the log remembers having trimmed one of a reader's events after a seq.
func hasLost(tail storage.LogTail, reader *schema.Capture, after int64) bool {
	return slices.ContainsFunc(tail.Tables, func(t storage.TrimmedTable) bool { return t.Trimmed > after && reader.Covers(t.Header) })
}

func errTrimmed(tail storage.LogTail, after int64) error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "events after seq %d have been trimmed: the oldest seq left is %d", after, tail.Trimmed+1).
		WithHint(CopyAgain)
}

// Since calls visit for each event after a seq. It fails if any has been trimmed.
func Since(view *storage.View, database schema.ID, after int64, visit func(*storage.Event) error) error {
	if _, err := checkPosition(view, &schema.Capture{Header: header(database, 0), All: true}, after); sqlerr.Is(err, sqlerr.InvalidParameterValue) {
		return nil // nothing follows it yet
	} else if err != nil {
		return err
	}
	return view.ScanLog(database, after, func(e *storage.Event, _ []byte) error { return visit(e) })
}
