package changelog

import (
	"context"
	"errors"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// IsGap reports whether a read failed because the reader's events have been trimmed.
func IsGap(err error) bool { return sqlerr.Is(err, sqlerr.ObjectNotInPrerequisiteState) }

// SkipGap returns the first position, from after on, that is followed by whole commits
// only, and the number of the reader's events that are passed over. That is an upper
// bound, because trimmed events of other tables cannot be told from its own.
func (r *Reader) SkipGap(view *storage.View, after int64) (position, lost int64, err error) {
	tail, err := view.LogTail(r.capture.Database)
	if err != nil {
		return 0, 0, err
	}
	last := storage.TrimmedTable{Trimmed: after}
	for _, table := range tail.Tables {
		if table.Trimmed > last.Trimmed && r.capture.Covers(table.Header) {
			last = table
		}
	}
	position = last.Trimmed
	lost = tail.Between(after, last.Trimmed)
	err = r.Read(view, position, -1, func(e *storage.Event) error {
		if e.CommitSeq != last.CommitSeq {
			return ErrEnough
		}
		position = e.Seq
		lost = lost + 1
		return nil
	})
	return position, lost, err
}

// Advance stores a position, unless the stored one is further on. It reports false if
// the reader is gone.
func Advance(ctx context.Context, tx *storage.Tx, reader *schema.Capture, position int64) (exists bool, err error) {
	stored, exists, err := (&Reader{capture: reader}).lock(ctx, tx)
	if !exists || stored >= position {
		return exists, err
	}
	return true, tx.SetPosition(reader, position)
}

// SetPattern changes the pattern of a reader that has acknowledged an event. The reader
// moves up to its first unread one, so that it is not owed the past of tables it gains.
func SetPattern(ctx context.Context, tx *storage.Tx, id schema.ID, pattern string, acknowledged int64) error {
	if err := tx.LockTable(ctx, id, lock.AccessExclusive); err != nil {
		return err
	}
	old := tx.Catalog().Object(id).(*schema.Capture)
	r := &Reader{capture: old, acknowledged: acknowledged}
	position, exists, err := r.lock(ctx, tx)
	if exists { // which it does not until the commit that adds it
		position, err = r.beforeNext(tx.Store(), position)
		if err == nil {
			err = tx.SetPosition(old, position)
		}
	}
	if err != nil {
		return err
	}
	return tx.Define(ctx, &schema.Capture{Header: old.Header, All: old.All, Tables: old.Tables, Pattern: pattern})
}

// beforeNext moves a position over the events of other tables, but not over a gap.
func (r *Reader) beforeNext(store *storage.Store, position int64) (int64, error) {
	view := store.LatestView()
	defer view.Close()
	head, headErr := view.LogHead(r.capture.Database)
	next := head.Latest + 1
	err := r.Read(view, position, 1, func(e *storage.Event) error {
		next = e.Seq
		return nil
	})
	if IsGap(err) {
		return position, nil
	}
	return next - 1, errors.Join(headErr, err)
}
