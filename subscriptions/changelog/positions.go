package changelog

import (
	"context"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

func (l *Logs) storeSoon(r *Reader) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unstored[r] = struct{}{}
	l.scheduleMaintenance()
}

// storePositions stores what readers have acknowledged. One that an open transaction is using is left for later.
func (l *Logs) storePositions(ctx context.Context) error {
	l.mu.Lock()
	readers := l.unstored
	l.unstored = map[*Reader]struct{}{}
	l.mu.Unlock()
	if len(readers) == 0 {
		return nil
	}
	positions := map[schema.ID]int64{}
	for r := range readers {
		positions[r.capture.ID] = r.atLeastAcknowledged(positions[r.capture.ID])
	}
	busy, err := l.advance(ctx, positions)
	for r := range readers {
		if err != nil || busy[r.capture.ID] {
			l.storeSoon(r)
		}
	}
	return err
}

// StorePosition stores at once what a reader has acknowledged. If it cannot, that is still due within MaintenanceInterval.
func (r *Reader) StorePosition() {
	_, _ = r.logs.advance(context.Background(), map[schema.ID]int64{r.capture.ID: r.atLeastAcknowledged(0)})
}

func (l *Logs) advanceAll(ctx context.Context, positions map[schema.ID]int64) (map[schema.ID]bool, error) {
	locked := map[schema.ID]bool{}
	err := l.store.Update(func(tx *storage.Tx) error {
		tx.SetLockTimeout(time.Millisecond)
		for id, position := range positions {
			reader, exists := tx.Catalog().Object(id).(*schema.Capture)
			if !exists {
				continue
			}
			_, err := Advance(ctx, tx, reader, position)
			if sqlerr.Is(err, sqlerr.LockNotAvailable) {
				locked[id] = true
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	return locked, err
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
