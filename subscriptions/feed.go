package subscriptions

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
)

// MaxPush bounds the diffs or events that an Outlet is given at once, though never by
// splitting a commit's diffs. MaxPushBytes ends the events early, once their rows take this much.
const MaxPush, MaxPushBytes = 1000, 1 << 20

// Outlet is where a Feed's subscriptions go. It gets one call at a time, which may block.
// An error ends the feed.
type Outlet interface {
	// Started precedes all else about a subscription. A query's place has only its Commit.
	Started(d *Definition, at changelog.Place) error
	// Diffs leaves all of the feed's queries at the same commit.
	Diffs([]live.Diff) error
	// Events gives rows of eddy.changes.
	Events(id int64, rows [][]types.Value) error
	// Ended is the last about a subscription. Its cause is nil after Remove.
	Ended(id int64, cause error) error
}

// Feed pushes the subscriptions of one connection to it. They are not stored,
// and their IDs are the connection's own. One goroutine calls its methods.
//
// Its queries are a group, which one goroutine follows. Another reads the events of its tables.
// While the outlet blocks, diffs wait in their bounded queues and events in the log.
type Feed struct {
	registry *Registry
	owner    live.Owner
	group    string
	outlet   Outlet

	ctx      context.Context
	stop     context.CancelFunc
	fail     func(error)
	pumps    sync.WaitGroup
	fetching sync.Once
	tailing  sync.Once
	unread   unread

	// mu is held while the outlet is called, so nothing follows a member's end.
	mu      sync.Mutex
	members map[int64]*member
}

// member is a subscription of a feed.
type member struct {
	subscription
	// listedAs is its id in eddy.subscriptions. It is negative, so no stored subscription has it.
	listedAs int64
	// waiting is set while it is among the feed's unread, under their mutex.
	waiting bool
}

// NewFeed returns a feed without subscriptions, which must be closed. It calls fail if it cannot go on.
func (r *Registry) NewFeed(ctx context.Context, owner live.Owner, outlet Outlet, fail func(error)) *Feed {
	f := &Feed{registry: r, owner: owner, outlet: outlet, fail: fail, members: map[int64]*member{}}
	f.group = fmt.Sprintf("\x00%p", f) // which no statement can name
	ctx, release := r.store.WhileInQuorum(ctx)
	f.ctx, f.stop = context.WithCancel(ctx)
	context.AfterFunc(f.ctx, func() {
		release()
		if storage.Leaderless(context.Cause(f.ctx)) {
			fail(context.Cause(f.ctx))
		}
	})
	return f
}

// Add starts a subscription, whose ID must be free, and takes its definition over. A row-level one
// goes on after a place, if one is given. A query then starts with a snapshot or a reset, whatever the place.
func (f *Feed) Add(d *Definition, after *changelog.Place) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.registry.checkRoom(); err != nil {
		return err
	}
	d.TTL = 0
	m := &member{subscription: subscription{Definition: d}}
	var start changelog.Place
	if d.RowLevel() {
		start, err = f.startTail(m, after)
	} else {
		start.Commit, err = f.startQuery(m, after != nil)
	}
	if err != nil {
		return err
	}
	f.members[d.ID] = m
	f.registry.enlist(m)
	f.check(f.outlet.Started(d, start))
	return nil
}

func (f *Feed) startQuery(m *member, resumed bool) (seq int64, err error) {
	m.Group = f.group
	f.registry.store.Notifiers.CatchUp(func(at *storage.Snapshot) {
		m.live, err = f.registry.engine.Join(&m.Spec, at, resumed)
		seq = at.Seq
	})
	f.fetching.Do(func() { f.pump(f.followQueries) })
	return seq, err
}

// Has reports whether an ID is in use.
func (f *Feed) Has(id int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.members[id] != nil
}

// Remove ends a subscription, if there is one with that ID.
func (f *Feed) Remove(id int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if m := f.members[id]; m != nil {
		f.drop(m)
	}
	f.check(f.outlet.Ended(id, nil))
}

func (f *Feed) drop(m *member) {
	delete(f.members, m.ID)
	f.registry.delist(m)
	if m.RowLevel() {
		m.tail.Close()
	} else {
		f.registry.engine.Remove(m.live, nil)
	}
}

// Close waits for a call of the outlet that is in progress, and frees all subscriptions.
func (f *Feed) Close() {
	f.stop()
	f.pumps.Wait()
	for _, m := range f.members {
		f.drop(m)
	}
}

func (f *Feed) check(err error) {
	if err != nil && f.ctx.Err() == nil {
		f.fail(err)
	}
}

// pump calls follow, which returns only to fail, in a goroutine of its own.
func (f *Feed) pump(follow func() error) {
	f.pumps.Go(func() {
		var err error
		defer func() {
			if cause := recover(); sqlerr.Aborted(cause) != nil { // as for a value that is too large to write
				err = sqlerr.Aborted(cause)
			} else if cause != nil {
				f.registry.logger.Error("a feed panicked", "cause", cause, "stack", string(debug.Stack()))
				err = sqlerr.New(sqlerr.InternalError, "internal error: %v", cause)
			}
			f.check(err)
		}()
		err = follow()
	})
}

func (f *Feed) followQueries() error {
	return f.registry.engine.Follow(f.ctx, f.owner, f.group, MaxPush, f.pushDiffs)
}

func (f *Feed) pushDiffs(diffs []live.Diff) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	diffs = slices.DeleteFunc(diffs, func(d live.Diff) bool { // removed since the fetch
		m := f.members[d.ID]
		return m == nil || &m.Spec != d.Spec
	})
	if len(diffs) == 0 {
		return nil
	}
	return f.outlet.Diffs(diffs)
}

func (r *Registry) enlist(m *member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.enlisted++
	m.listedAs = -r.enlisted
	r.members[m] = struct{}{}
}

func (r *Registry) delist(m *member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.members, m)
}
