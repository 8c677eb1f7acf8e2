package changelog

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// CaptureGracePeriod is how long a table stays captured after its last Tail has closed, so that
// a reader whose connection broke can resume.
const CaptureGracePeriod = time.Minute

// sharedCaptures keeps the tables of a node's tails captured, with one stored reader for each table.
// As those readers are stored, they outlast a change of leader.
type sharedCaptures struct {
	logs   *Logs
	define storage.ForwardedRequest[*schema.Capture, schema.ID]
	drop   storage.ForwardedRequest[[]schema.ID, struct{}]

	mu      sync.Mutex
	byTable map[schema.TableRef]*sharedCapture
}

type sharedCapture struct {
	*Reader
	// opened is where the log stood when the capture began.
	opened ResumePoint
	tails  map[*Tail]struct{}
	// expires is when it is dropped, if it has no tails then.
	expires time.Time
}

func newSharedCaptures(l *Logs) *sharedCaptures {
	sc := &sharedCaptures{logs: l, byTable: map[schema.TableRef]*sharedCapture{}}
	sc.define = storage.NewForwardedRequest(l.store, "share capture", sc.defineOnLeader)
	sc.drop = storage.NewForwardedRequest(l.store, "drop shared captures", sc.dropOnLeader)
	return sc
}

func (sc *sharedCaptures) defineOnLeader(ctx context.Context, c *schema.Capture) (schema.ID, error) {
	id, err := sc.logs.store.NewID()
	if err != nil {
		return 0, err
	}
	c.ID = id
	return id, sc.logs.store.Update(func(tx *storage.Tx) error {
		if err := tx.KeepDatabaseFor(ctx, *c.SharedBy, c.Database); err != nil {
			return err
		}
		return tx.Define(ctx, c)
	})
}

func (sc *sharedCaptures) dropOnLeader(ctx context.Context, ids []schema.ID) (struct{}, error) {
	return struct{}{}, sc.logs.store.Update(func(tx *storage.Tx) error {
		for _, id := range ids {
			if err := tx.LockTable(ctx, id, lock.AccessExclusive); err != nil {
				return err
			}
			capture := tx.Catalog().Object(id)
			if capture == nil {
				continue
			}
			if err := DropReader(ctx, tx, capture.Head().Database, id); err != nil {
				return err
			}
		}
		return nil
	})
}

// attach returns since when each of a tail's tables has been captured. Even if it fails, detach must follow.
func (sc *sharedCaptures) attach(ctx context.Context, t *Tail) (opened []ResumePoint, err error) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	for _, table := range t.capture.Tables {
		if sc.byTable[table] == nil {
			fresh, err := sc.open(ctx, table)
			if err != nil {
				return nil, err
			}
			sc.byTable[table] = fresh
		}
		shared := sc.byTable[table]
		shared.tails[t] = struct{}{}
		opened = append(opened, shared.opened)
		sc.logs.store.Notifiers.Watch(shared.capture.ID, t)
	}
	return opened, nil
}

func (sc *sharedCaptures) open(ctx context.Context, table schema.TableRef) (_ *sharedCapture, err error) {
	capture := &schema.Capture{Header: header(table.Database, 0), Tables: []schema.TableRef{table}, SharedBy: new(sc.logs.store.Node())}
	capture.ID, err = sc.define(ctx, capture)
	if err != nil {
		return nil, err
	}
	view := sc.logs.store.LatestView()
	defer view.Close()
	opened, err := latestPoint(view, table.Database)
	return &sharedCapture{Reader: sc.logs.Reader(capture), opened: opened, tails: map[*Tail]struct{}{}}, err
}

func (sc *sharedCaptures) detach(t *Tail, expires time.Time) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	for _, table := range t.capture.Tables {
		if shared := sc.byTable[table]; shared != nil {
			delete(shared.tails, t)
			sc.logs.store.Notifiers.Unwatch(shared.capture.ID, t)
			shared.expires = expires
		}
	}
}

// maintain moves each shared capture up to its slowest tail, so that the log can be trimmed behind it. It drops
// those whose grace period is over, and those left by an earlier run of this node or by a node that is gone.
func (sc *sharedCaptures) maintain(ctx context.Context, now time.Time) error {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	store := sc.logs.store
	inUse := map[schema.ID]bool{}
	for table, shared := range sc.byTable {
		switch {
		case len(shared.tails) > 0:
			shared.Acknowledge(shared.slowest())
		case shared.expires.After(now):
			sc.logs.alarm.Set(shared.expires)
		default:
			delete(sc.byTable, table)
			continue
		}
		inUse[shared.capture.ID] = true
	}
	var unused []schema.ID
	catalog := store.Catalog()
	for _, database := range catalog.Databases() {
		for _, c := range catalog.Captures(database.Head().ID) {
			if c.SharedBy != nil && !inUse[c.ID] && store.ResponsibleFor(*c.SharedBy) {
				unused = append(unused, c.ID)
			}
		}
	}
	if len(unused) == 0 {
		return nil
	}
	_, err := sc.drop(ctx, unused)
	return err
}

func (t *sharedCapture) slowest() int64 {
	position := int64(math.MaxInt64)
	for tail := range t.tails {
		position = min(position, tail.Position())
	}
	return position
}
