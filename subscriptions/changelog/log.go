package changelog

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/alarm"
)

// TidyInterval is how long positions may go unstored, and logs untrimmed.
const TidyInterval = time.Second

// Logs looks after all change logs.
type Logs struct {
	store  *storage.Store
	clock  clockwork.Clock
	logger *slog.Logger
	alarm  *alarm.Alarm
	taps   *taps
	// advance stores positions, by reader, and tells which are in use.
	advance storage.ForwardedRequest[map[schema.ID]int64, map[schema.ID]bool]

	trimming sync.Mutex

	mu       sync.Mutex
	unstored map[*Reader]struct{}
}

// Start begins to trim the logs.
func Start(store *storage.Store, clock clockwork.Clock, logger *slog.Logger) *Logs {
	l := &Logs{store: store, clock: clock, logger: logger, alarm: alarm.New(clock), unstored: map[*Reader]struct{}{}}
	l.taps, l.advance = newTaps(l), storage.NewForwardedRequest(store, "store positions", l.advanceAll)
	store.Notifiers.Watch(schema.Changes.ID, l)
	store.Notifiers.Watch(schema.CatalogID, l)
	store.Notifiers.Watch(schema.PositionsID, l)
	l.tidySoon()
	l.alarm.Start(func(time.Time) { l.Tidy() })
	return l
}

// Tidy does at once what is otherwise done every TidyInterval.
func (l *Logs) Tidy() {
	ctx := context.Background()
	if err := errors.Join(l.taps.tidy(ctx, l.clock.Now()), l.storePositions(ctx), l.Trim()); storage.Leaderless(err) {
		l.tidySoon()
	} else if err != nil {
		l.logger.Error("cannot tidy the change log", "cause", err)
	}
}

// Close stores the positions of all readers, which must have stopped.
func (l *Logs) Close() error {
	l.alarm.Stop()
	if err := l.storePositions(context.Background()); !storage.Leaderless(err) { // for which events may be repeated
		return err
	}
	return nil
}

// Notify implements storage.Listener.
func (l *Logs) Notify(*storage.Commit) { l.tidySoon() }

// tidySoon has the logs trimmed within TidyInterval.
func (l *Logs) tidySoon() { l.alarm.Set(l.clock.Now().Add(TidyInterval)) }

func (l *Logs) storeSoon(r *Reader) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unstored[r] = struct{}{}
	l.tidySoon()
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

// StorePosition stores at once what a reader has acknowledged. If it cannot, that is still due within TidyInterval.
func (r *Reader) StorePosition() {
	_, _ = r.logs.advance(context.Background(), map[schema.ID]int64{r.capture.ID: r.atLeastAcknowledged(0)})
}

func (l *Logs) advanceAll(ctx context.Context, positions map[schema.ID]int64) (busy map[schema.ID]bool, _ error) {
	busy = map[schema.ID]bool{}
	return busy, l.store.Update(func(tx *storage.Tx) error {
		tx.SetLockTimeout(time.Millisecond)
		for id, position := range positions {
			if reader, exists := tx.Catalog().Object(id).(*schema.Capture); !exists {
				continue
			} else if _, err := Advance(ctx, tx, reader, position); sqlerr.Is(err, sqlerr.LockNotAvailable) {
				busy[id] = true
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}
