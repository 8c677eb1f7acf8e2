package changelog

import (
	"context"
	"errors"
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// Rewind makes a reader that tx has added start after an event that is already in the log.
// It fails with 55000 if one of its tables has changed since without being captured.
func Rewind(ctx context.Context, tx *storage.Tx, reader *schema.Capture, after int64) error {
	view := tx.Store().LatestView()
	defer view.Close()
	latest, err := checkPosition(view, reader, after)
	if err != nil {
		return err
	}
	for _, table := range reader.Tables {
		change, err := view.LastUncaptured(table.Name)
		if err != nil {
			return err
		}
		missed := change.Event > after
		if change.Event == after {
			missed, err = mayHaveMissed(view, reader, table, after)
			if err != nil {
				return err
			}
		}
		if missed {
			return errUncaptured(table, after)
		}
	}
	rewind := &schema.Rewind{After: after, Latest: latest, Commit: view.Seq()}
	if err := tx.Define(ctx, &schema.Capture{Header: reader.Header, Tables: reader.Tables, Rewind: rewind}); err != nil {
		return err
	}
	return tx.SetPosition(reader, after)
}

// mayHaveMissed reports whether a reader at seq may have missed an uncaptured change that a table had while seq was
// the latest event. The reader has seen that change only if it copied the table and read seq from eddy.cdc_latest_seq()
// after capture began. That is impossible if the table is still not captured, and is not assumed if seq is an event
// that the reader could have been sent.
func mayHaveMissed(view *storage.View, reader *schema.Capture, table schema.TableRef, seq int64) (bool, error) {
	if !slices.ContainsFunc(view.Catalog.Captures(table.Database), func(c *schema.Capture) bool { return c.Covers(table) }) {
		return true, nil
	}
	tail, err := view.LogTail(table.Database)
	if err != nil || seq == 0 {
		return false, err
	}
	own := hasLost(tail, reader, seq-1)
	err = view.ScanLog(table.Database, seq-1, func(e *storage.Event, _ []byte) error {
		own = own || e.Seq == seq && reader.Covers(e.Table.Header)
		return ErrStop
	})
	if errors.Is(err, ErrStop) {
		err = nil
	}
	return own, err
}

// CheckCaptured fails with 55000 if one of the reader's tables has changed uncaptured after a seq. That happens
// if the seq is from before the reader began, or if the table changed between the reader's Rewind and its commit.
func (r *Reader) CheckCaptured(view *storage.View, after int64) error {
	for _, table := range r.capture.Tables {
		change, err := view.LastUncaptured(table.Name)
		if err != nil {
			return err
		}
		unchecked := r.capture.Rewind != nil && change.Commit > r.capture.Rewind.Commit
		if change.Event > after || change.Event == after && unchecked {
			return errUncaptured(table, after)
		}
	}
	return nil
}

func uncaptured(table schema.TableRef, after int64) *sqlerr.Error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
		"changes to table \"%s\" after seq %d may not have been captured", table.Label(), after)
}

func errUncaptured(table schema.TableRef, after int64) error {
	const hint = "Subscribe without AFTER, and copy the tables again. " +
		"A named subscription or ENABLE CDC keeps them captured while the reader is away."
	return uncaptured(table, after).WithHint(hint)
}

// AssumeUncapturedChanges counts each table that is not captured as having just changed. It is for data
// of format 1, which kept no record of such changes.
func AssumeUncapturedChanges(tx *storage.Tx) {
	for object := range tx.Catalog().Objects() {
		if table, ok := object.(*schema.Table); ok && !table.WrittenByServer() && !tx.Captures(table) {
			tx.SkipRecording(table.ID)
		}
	}
}
