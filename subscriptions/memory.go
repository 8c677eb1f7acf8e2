package subscriptions

import (
	"context"
	"slices"
	"time"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// These estimate the memory of a row-level subscription with its capture, and of each of its tables.
const rowLevelSize, tableRefSize = 1536, 192

// size estimates the memory of a subscription, apart from what package live counts for a query.
func (d *Definition) size() int {
	if !d.RowLevel() {
		return len(d.Name)
	}
	return rowLevelSize + len(d.Name) + len(d.Query.Text) + len(d.Tables)*tableRefSize
}

const (
	// smallText is the text that a fetch may always render: about what its connection buffers anyway.
	smallText = 64 << 10
	// MaxMemoryWait is how long a fetch waits for the memory to render its diffs. It goes by the real clock.
	MaxMemoryWait = 5 * time.Second
)

// Reservation is memory for the text of some diffs. It must be released once they have been sent.
type Reservation struct {
	registry  *Registry
	bytes     int
	overdrawn bool
}

// Reserve takes memory to render diffs. If the server has none, fetches take turns at passing the budget, so
// that neither a large statement nor a large result stops them. One that waits too long for its turn fails with 53200.
func (r *Registry) Reserve(ctx context.Context, bytes int) (Reservation, error) {
	server := r.limits.Memory.Server
	reserved := Reservation{registry: r, bytes: bytes}
	if bytes <= smallText {
		server.Record(bytes)
		return reserved, nil
	}
	if server.Grow(bytes) == nil {
		return reserved, nil
	}
	select {
	case r.overdraft <- struct{}{}:
		server.Record(bytes)
		reserved.overdrawn = true
		return reserved, nil
	case <-time.After(MaxMemoryWait):
		return reserved, server.Grow(bytes)
	case <-ctx.Done():
		return reserved, context.Cause(ctx)
	}
}

// Release must be called once, and only if Reserve has succeeded.
func (r Reservation) Release() {
	r.registry.limits.Memory.Server.Record(-r.bytes)
	if r.overdrawn {
		<-r.registry.overdraft
	}
}

// eventRowSize estimates the memory of a row of eddy.changes, apart from its JSON.
const eventRowSize = 512

// eventBatch is the events of one fetch or one push, as rows of eddy.changes. It must be released.
type eventBatch struct {
	rows   [][]types.Value
	memory memory.Account
}

func (r *Registry) newEventBatch() *eventBatch {
	return &eventBatch{memory: r.limits.Memory.Server.Account()}
}

// add keeps a copy of an event's row, and reports whether there is memory to go on. The rest can wait in the log.
func (b *eventBatch) add(e *storage.Event, row []types.Value) bool {
	b.rows = append(b.rows, slices.Clone(row))
	size := eventRowSize + 2*(len(e.Old)+len(e.New))
	if b.memory.TryGrow(size) {
		return true
	}
	b.memory.Record(size)
	return false
}

func (b *eventBatch) release() { b.memory.Release() }
