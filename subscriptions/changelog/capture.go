package changelog

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// Toggle is an ENABLE CDC or a DISABLE CDC.
type Toggle struct {
	Database schema.ID
	On       bool
	// Tables is nil for all, future ones too.
	Tables []schema.TableRef
	// Capacity and MaxBytes are negative to be left as they are.
	Capacity, MaxBytes int64
}

// Apply makes the switch part of a transaction.
func (s Toggle) Apply(ctx context.Context, tx *storage.Tx) error {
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
		capture.All = old.All
		capture.Tables = slices.DeleteFunc(slices.Clone(old.Tables), func(listed schema.TableRef) bool {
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
	now, err := latestPoint(view, s.Database)
	if err != nil {
		return err
	}
	capture.Starts = startsAfter(old, capture, now)
	return tx.Define(ctx, capture)
}

// lockEnabled returns the capture of ENABLE CDC, which covers nothing if it is new.
func lockEnabled(ctx context.Context, tx *storage.Tx, database schema.ID) (*schema.Capture, error) {
	if err := tx.Lock(ctx, storage.AppendPrefix(nil, database, schema.Changes.ID)); err != nil {
		return nil, err
	}
	if latest := tx.Store().Catalog().Enabled(database); latest != nil { // the lock fails if it has changed since the snapshot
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
