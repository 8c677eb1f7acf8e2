package changelog

import (
	"context"
	"errors"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// SetPattern changes the pattern of a reader that has acknowledged an event. The reader
// moves up to its first unread one, so that it is not owed the past of tables it gains.
func SetPattern(ctx context.Context, tx *storage.Tx, id schema.ID, pattern string, acknowledged int64) error {
	if err := tx.LockTable(ctx, id, lock.AccessExclusive); err != nil {
		return err
	}
	old := tx.Catalog().Object(id).(*schema.Capture)
	r := &Reader{capture: old, acknowledged: acknowledged}
	position, exists, err := r.lock(ctx, tx)
	if exists { // a reader has no position until the commit that adds it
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
