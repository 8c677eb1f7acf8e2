package changelog

import (
	"errors"
	"math"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// TapLinger is how long a table stays captured after its last Tail has closed, so that
// a reader whose connection broke can resume.
const TapLinger = time.Minute

// taps keeps the tables of all tails captured.
type taps struct {
	store *storage.Store

	mu      sync.Mutex
	byTable map[schema.TableRef]*tap
}

type tap struct {
	opened Place
	untap  func()
	tails  map[*Tail]struct{}
	// closes is when it goes, if it has no tails.
	closes time.Time
}

// attach returns since when each of a tail's tables has been tapped. Even if it fails, detach must follow.
func (ts *taps) attach(t *Tail) (opened []Place, err error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, table := range t.capture.Tables {
		if ts.byTable[table] == nil {
			view, untap := ts.store.Tap(table)
			place, failure := latestPlace(view, table.Database)
			if view.Close(); failure != nil {
				place, err = Place{math.MaxInt64, math.MaxInt64}, errors.Join(err, failure)
			}
			ts.byTable[table] = &tap{opened: place, untap: untap, tails: map[*Tail]struct{}{}}
		}
		ts.byTable[table].tails[t] = struct{}{}
		opened = append(opened, ts.byTable[table].opened)
	}
	return opened, err
}

func (ts *taps) detach(t *Tail, lingerUntil time.Time) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, table := range t.capture.Tables {
		delete(ts.byTable[table].tails, t)
		ts.byTable[table].closes = lingerUntil
	}
}

// expire closes the taps that have lingered long enough, and calls again with the time for each other unused one.
func (ts *taps) expire(now time.Time, again func(time.Time)) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for table, tap := range ts.byTable {
		switch {
		case len(tap.tails) > 0:
		case tap.closes.After(now):
			again(tap.closes)
		default:
			tap.untap()
			delete(ts.byTable, table)
		}
	}
}

// slowest returns the lowest position among the tails of a table.
func (ts *taps) slowest(table schema.Header) int64 {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	position := int64(math.MaxInt64)
	for tapped, tap := range ts.byTable {
		if table.Succeeds(tapped) {
			for t := range tap.tails {
				position = min(position, t.Position())
			}
		}
	}
	return position
}
