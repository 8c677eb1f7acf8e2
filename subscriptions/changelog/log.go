package changelog

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/alarm"
)

// MaintenanceInterval is how long positions may go unstored, and logs untrimmed.
const MaintenanceInterval = time.Second

// Logs stores the readers' positions and trims the change logs of all databases, in the background.
type Logs struct {
	store  *storage.Store
	clock  clockwork.Clock
	logger *slog.Logger
	alarm  *alarm.Alarm
	shared *sharedCaptures
	// advance stores positions, by reader. It returns the readers that it skipped because a transaction has locked them.
	advance storage.ForwardedRequest[map[schema.ID]int64, map[schema.ID]bool]

	trimming sync.Mutex

	mu       sync.Mutex
	unstored map[*Reader]struct{}
}

// Start begins to trim the logs.
func Start(store *storage.Store, clock clockwork.Clock, logger *slog.Logger) *Logs {
	l := &Logs{store: store, clock: clock, logger: logger, alarm: alarm.New(clock), unstored: map[*Reader]struct{}{}}
	l.shared = newSharedCaptures(l)
	l.advance = storage.NewForwardedRequest(store, "store positions", l.advanceAll)
	store.Notifiers.Watch(schema.Changes.ID, l)
	store.Notifiers.Watch(schema.CatalogID, catalogListener{l})
	store.Notifiers.Watch(schema.PositionsID, l)
	l.scheduleMaintenance()
	l.alarm.Start(func(time.Time) { l.Maintain() })
	return l
}

// Maintain drops unused shared captures, stores positions and trims the logs. It also runs by itself, every MaintenanceInterval.
func (l *Logs) Maintain() {
	ctx := context.Background()
	sharedErr := l.shared.maintain(ctx, l.clock.Now())
	positionsErr := l.storePositions(ctx)
	trimErr := l.Trim()
	err := errors.Join(sharedErr, positionsErr, trimErr)
	if storage.Leaderless(err) {
		l.scheduleMaintenance()
	} else if err != nil {
		l.logger.Error("cannot maintain the change log", "cause", err)
	}
}

// Close stores the positions of all readers, which must have stopped.
func (l *Logs) Close() error {
	l.alarm.Stop()
	if err := l.storePositions(context.Background()); !storage.Leaderless(err) { // without a leader, readers get those events again
		return err
	}
	return nil
}

// Notify implements storage.Listener.
func (l *Logs) Notify(*storage.Commit) { l.scheduleMaintenance() }

// scheduleMaintenance has the logs trimmed within MaintenanceInterval.
func (l *Logs) scheduleMaintenance() { l.alarm.Set(l.clock.Now().Add(MaintenanceInterval)) }

// catalogListener schedules maintenance after DDL, which may have dropped a reader or lowered a limit.
type catalogListener struct{ logs *Logs }

// Notify implements storage.Listener. Temporary objects have no part in any log.
func (c catalogListener) Notify(commit *storage.Commit) {
	previous := c.logs.store.Notifiers.Previous()
	if !commit.Catalog.SamePermanentObjects(previous.Catalog) {
		c.logs.scheduleMaintenance()
	}
}
