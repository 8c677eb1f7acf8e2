package changelog

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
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
	taps   taps

	trimming sync.Mutex

	mu       sync.Mutex
	unstored map[*Reader]struct{}
}

// Start begins to trim the logs.
func Start(store *storage.Store, clock clockwork.Clock, logger *slog.Logger) *Logs {
	l := &Logs{store: store, clock: clock, logger: logger, alarm: alarm.New(clock), unstored: map[*Reader]struct{}{}}
	l.taps = taps{store: store, byTable: map[schema.TableRef]*tap{}}
	store.Notifiers.Watch(schema.Changes.ID, l)
	store.Notifiers.Watch(schema.CatalogID, l)
	store.Notifiers.Watch(schema.PositionsID, l)
	l.tidySoon()
	l.alarm.Start(func(time.Time) { l.Tidy() })
	return l
}

// Tidy does at once what is otherwise done every TidyInterval.
func (l *Logs) Tidy() {
	l.taps.expire(l.clock.Now(), l.alarm.Set)
	if err := errors.Join(l.storePositions(), l.Trim()); err != nil {
		l.logger.Error("cannot tidy the change log", "cause", err)
	}
}

// Close stores the positions of all readers, which must have stopped.
func (l *Logs) Close() error {
	l.alarm.Stop()
	return l.storePositions()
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

func (l *Logs) storePositions() error {
	l.mu.Lock()
	readers := slices.Collect(maps.Keys(l.unstored))
	clear(l.unstored)
	l.mu.Unlock()
	return l.Store(readers...)
}

// Store stores what readers have acknowledged. One that an open transaction is using
// is left for later.
func (l *Logs) Store(readers ...*Reader) error {
	if len(readers) == 0 {
		return nil
	}
	return l.store.Update(func(tx *storage.Tx) error {
		tx.SetLockTimeout(time.Millisecond)
		for _, r := range readers {
			position, exists, err := r.lock(context.Background(), tx)
			if sqlerr.Is(err, sqlerr.LockNotAvailable) {
				l.storeSoon(r)
				continue
			} else if exists {
				err = tx.SetPosition(r.capture, position)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
