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

// TapLinger is how long a table stays captured after its last Tail has closed, so that
// a reader whose connection broke can resume.
const TapLinger = time.Minute

// taps keeps the tables of a node's tails captured. A tap is a stored reader, so it outlasts a change of leader.
type taps struct {
	logs   *Logs
	define storage.ForwardedRequest[*schema.Capture, schema.ID]
	drop   storage.ForwardedRequest[[]schema.ID, struct{}]

	mu      sync.Mutex
	byTable map[schema.TableRef]*tap
}

type tap struct {
	*Reader
	opened Place
	tails  map[*Tail]struct{}
	// closes is when it goes, if it has no tails.
	closes time.Time
}

func newTaps(l *Logs) *taps {
	ts := &taps{logs: l, byTable: map[schema.TableRef]*tap{}}
	ts.define = storage.NewForwardedRequest(l.store, "tap", func(ctx context.Context, c *schema.Capture) (_ schema.ID, err error) {
		c.ID, err = l.store.NewID()
		if err != nil {
			return 0, err
		}
		return c.ID, l.store.Update(func(tx *storage.Tx) error {
			if err := tx.KeepDatabaseFor(ctx, *c.TapOf, c.Database); err != nil {
				return err
			}
			return tx.Define(ctx, c)
		})
	})
	ts.drop = storage.NewForwardedRequest(l.store, "untap", func(ctx context.Context, ids []schema.ID) (struct{}, error) {
		return struct{}{}, l.store.Update(func(tx *storage.Tx) (err error) {
			for _, id := range ids {
				if err = tx.LockTable(ctx, id, lock.AccessExclusive); err == nil && tx.Catalog().Object(id) != nil {
					err = DropReader(ctx, tx, tx.Catalog().Object(id).Head().Database, id)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
	return ts
}

// attach returns since when each of a tail's tables has been tapped. Even if it fails, detach must follow.
func (ts *taps) attach(ctx context.Context, t *Tail) (opened []Place, err error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, table := range t.capture.Tables {
		if ts.byTable[table] == nil {
			fresh, err := ts.open(ctx, table)
			if err != nil {
				return nil, err
			}
			ts.byTable[table] = fresh
		}
		tap := ts.byTable[table]
		tap.tails[t], opened = struct{}{}, append(opened, tap.opened)
		ts.logs.store.Notifiers.Watch(tap.capture.ID, t)
	}
	return opened, nil
}

func (ts *taps) open(ctx context.Context, table schema.TableRef) (_ *tap, err error) {
	capture := &schema.Capture{Header: header(table.Database, 0), Tables: []schema.TableRef{table}, TapOf: new(ts.logs.store.Node())}
	capture.ID, err = ts.define(ctx, capture)
	if err != nil {
		return nil, err
	}
	view := ts.logs.store.LatestView()
	defer view.Close()
	opened, err := latestPlace(view, table.Database)
	return &tap{Reader: ts.logs.Reader(capture), opened: opened, tails: map[*Tail]struct{}{}}, err
}

func (ts *taps) detach(t *Tail, lingerUntil time.Time) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, table := range t.capture.Tables {
		if tap := ts.byTable[table]; tap != nil {
			delete(tap.tails, t)
			ts.logs.store.Notifiers.Unwatch(tap.capture.ID, t)
			tap.closes = lingerUntil
		}
	}
}

// tidy moves each tap up to its slowest tail. It drops those that have lingered long enough, and
// those that an earlier run has left, or a node that is gone.
func (ts *taps) tidy(ctx context.Context, now time.Time) error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	store, inUse := ts.logs.store, map[schema.ID]bool{}
	for table, tap := range ts.byTable {
		switch {
		case len(tap.tails) > 0:
			tap.Acknowledge(tap.slowest())
		case tap.closes.After(now):
			ts.logs.alarm.Set(tap.closes)
		default:
			delete(ts.byTable, table)
			continue
		}
		inUse[tap.capture.ID] = true
	}
	var unused []schema.ID
	catalog := store.Catalog()
	for _, database := range catalog.Databases() {
		for _, c := range catalog.Captures(database.Head().ID) {
			if c.TapOf != nil && !inUse[c.ID] && store.ResponsibleFor(*c.TapOf) {
				unused = append(unused, c.ID)
			}
		}
	}
	if len(unused) == 0 {
		return nil
	}
	_, err := ts.drop(ctx, unused)
	return err
}

func (t *tap) slowest() int64 {
	position := int64(math.MaxInt64)
	for tail := range t.tails {
		position = min(position, tail.Position())
	}
	return position
}
