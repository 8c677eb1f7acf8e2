package subscriptions

import (
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
)

const (
	// MaxPush bounds the diffs or events that a FeedWriter is given at once, though never by splitting a commit's diffs.
	MaxPush = 1000
	// MaxPushBytes ends a batch of events early, once their rows take this much.
	MaxPushBytes = 1 << 20
)

// FeedWriter writes a Feed's messages to its client. It gets one call at a time, which may block.
// An error ends the feed.
type FeedWriter interface {
	// Started precedes all else about a subscription. A query's place has only its Commit.
	Started(d *Definition, at changelog.ResumePoint) error
	// Diffs leaves all of the feed's queries at the commit seq. It has none only after ReportProgress.
	Diffs(diffs []live.Diff, seq int64) error
	// Events gives rows of eddy.changes.
	Events(id int64, rows [][]types.Value) error
	// Ended is the last about a subscription. Its cause is nil after Remove.
	Ended(id int64, cause error) error
}

// Origin is the request from which a subscription of a feed has come.
type Origin interface {
	// Define returns the subscription, as the connection's session would now make it.
	Define() (*Definition, error)
	// Release is called once an added subscription has ended.
	Release()
}

// Feed pushes the subscriptions of one connection to it. They are not stored,
// and their IDs are the connection's own. One goroutine calls its methods.
//
// Its queries are a group, which one goroutine follows. Another reads the events of its tables.
// While the writer blocks, diffs wait in their bounded queues and events in the log.
type Feed struct {
	registry *Registry
	writer   FeedWriter
	quota    *live.Quota // may be nil
	queries  *feedQueries

	ctx        context.Context
	stop       context.CancelFunc
	fail       func(error)
	goroutines sync.WaitGroup
	tailing    sync.Once
	ready      readyQueue

	// paused is held from Pause until its end, and otherwise only for an instant.
	paused sync.Mutex
	// reportsProgress is set once ReportProgress has been called.
	reportsProgress bool

	// mu is held while the writer is called, so nothing is written about a member after Ended.
	mu      sync.Mutex
	members map[int64]*feedMember
}

// feedMember is a subscription of a feed.
type feedMember struct {
	subscription
	origin Origin
	// removal takes a query out of the engine, and refused is set if that is for its quota.
	removal sync.Once
	refused atomic.Bool
	// listedAs is its id in eddy.subscriptions. It is negative, so no stored subscription has it.
	listedAs int64
	// waiting is set while it is in the feed's readyQueue, whose mutex guards it.
	waiting bool
}

// NewFeed returns a feed without subscriptions, which must be closed. It calls fail if it cannot go on. The quota may be nil.
func (r *Registry) NewFeed(ctx context.Context, owner live.Owner, quota *live.Quota, writer FeedWriter, fail func(error)) *Feed {
	f := &Feed{registry: r, quota: quota, writer: writer, fail: fail, members: map[int64]*feedMember{}}
	f.queries = f.newQueries(owner)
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

// Add starts a subscription, whose ID must be free. A row-level one goes on after a
// place, if one is given. A query then starts with a snapshot or a reset, whatever the place.
func (f *Feed) Add(id int64, origin Origin, after *changelog.ResumePoint) error {
	d, err := defineMember(id, origin)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.registry.checkRoom(); err != nil {
		return err
	}
	m := &feedMember{subscription: subscription{Definition: d}, origin: origin}
	var start changelog.ResumePoint
	if d.RowLevel() {
		start, err = f.startTail(m, after)
	} else {
		start.Commit, err = f.join(m, after != nil)
	}
	if err != nil {
		return err
	}
	f.enter(m)
	if !d.RowLevel() {
		f.followQueries()
	}
	f.check(f.writer.Started(d, start))
	return nil
}

func defineMember(id int64, origin Origin) (*Definition, error) {
	d, err := origin.Define()
	if err != nil {
		return nil, err
	}
	d.ID = id
	d.TTL = 0
	return d, nil
}

// enter makes a subscription that has started a member.
func (f *Feed) enter(m *feedMember) {
	f.members[m.ID] = m
	f.registry.addFeedMember(m)
	if f.quota != nil && !m.RowLevel() {
		f.registry.engine.Limit(m.live, f.quota, func(cause error) { f.refuse(m, cause) })
	}
}

// Has reports whether an ID is in use.
func (f *Feed) Has(id int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.members[id] != nil
}

// Len counts the subscriptions.
func (f *Feed) Len() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.members)
}

// Remove ends a subscription, if there is one with that ID.
func (f *Feed) Remove(id int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if m := f.members[id]; m != nil {
		f.drop(m)
	}
	f.check(f.writer.Ended(id, nil))
}

// drop ends a member for good.
func (f *Feed) drop(m *feedMember) {
	f.leave(m)
	m.origin.Release()
}

// leave undoes enter, and stops the subscription.
func (f *Feed) leave(m *feedMember) {
	delete(f.members, m.ID)
	f.registry.removeFeedMember(m)
	if m.RowLevel() {
		m.tail.Close()
	} else {
		f.removeQuery(m)
	}
}

// Close waits for a call of the writer that is in progress, and frees all subscriptions.
func (f *Feed) Close() {
	f.stop()
	f.goroutines.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, m := range f.members {
		f.drop(m)
	}
}

func (f *Feed) check(err error) {
	if err != nil && f.ctx.Err() == nil {
		f.fail(err)
	}
}

// spawn runs a loop in a goroutine of its own. Its error fails the feed.
func (f *Feed) spawn(follow func() error) {
	f.goroutines.Go(func() {
		var err error
		defer func() {
			cause := recover()
			if sqlerr.Aborted(cause) != nil { // as for a value that is too large to write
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

func (r *Registry) addFeedMember(m *feedMember) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastFeedNumber++
	m.listedAs = -r.lastFeedNumber
	r.inFeeds[m] = struct{}{}
	r.engine.RecordMemory(m.size())
}

func (r *Registry) removeFeedMember(m *feedMember) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.inFeeds, m)
	r.engine.RecordMemory(-m.size())
}
