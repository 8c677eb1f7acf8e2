package subscriptions

import (
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/alarm"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
)

// MaxSubscriptions is the usual Limits.Count.
const MaxSubscriptions = 2_000_000

// Limits bound all of a server's subscriptions together.
type Limits struct {
	Memory live.Memory
	// Count is that of the committed ones at which a new one is refused.
	Count int
}

// Registry holds every subscription.
type Registry struct {
	store     *storage.Store
	engine    *live.Engine
	executor  *executor.Executor
	logs      *changelog.Logs
	clock     clockwork.Clock
	logger    *slog.Logger
	expiry    *alarm.Alarm
	limits    Limits
	forwarded forwardedRequests
	// overdraft is held by the one fetch that may pass the server's budget.
	overdraft chan struct{}
	// caughtUp is set by the first SUBSCRIBE on this node. Until then the node may be replaying commits from before a
	// restart. The subscriptions in those have already sent their first diffs, so they are restored as dormant.
	caughtUp atomic.Bool

	mu     sync.Mutex
	byID   map[int64]*subscription
	groups map[groupKey]*group
	// inFeeds holds the subscriptions of all feeds, and lastFeedNumber numbers them.
	inFeeds        map[*feedMember]struct{}
	lastFeedNumber int64
}

type subscription struct {
	*Definition
	activity
	// Exactly one of these is set: live for a query, events for stored row-level ones, and tail for row-level ones of a Feed.
	live   *live.Subscription
	events *eventReader
	tail   *changelog.Tail
	group  *group // may be nil
	// expired is set between the end of its ttl and the commit that deletes it.
	expired bool
	// wasRemote is set if another node was responsible for it when expiry last checked it. This node has not seen
	// the fetches there, so when it takes the subscription over it must restart the ttl, or it would expire it at once.
	wasRemote bool
}

type groupKey struct {
	live.Owner
	name string
}

// group exists while it has members or is being fetched.
type group struct {
	activity
	key     groupKey
	members map[*subscription]struct{}
	// remote counts the members that are assigned to other nodes.
	remote int
}

// Start loads the stored subscriptions and serves eddy.subscriptions.
func Start(
	store *storage.Store, programs *executor.Executor, logs *changelog.Logs,
	limits Limits, clock clockwork.Clock, logger *slog.Logger,
) (*Registry, error) {
	r := &Registry{
		store:     store,
		executor:  programs,
		engine:    live.Start(store, programs, limits.Memory, clock, logger),
		overdraft: make(chan struct{}, 1),
		logs:      logs,
		clock:     clock,
		logger:    logger,
		limits:    limits,
		expiry:    alarm.New(clock),
		byID:      map[int64]*subscription{},
		groups:    map[groupKey]*group{},
		inFeeds:   map[*feedMember]struct{}{},
	}
	r.forwarded = r.newForwardedRequests()
	programs.ServeView(listing, r.list)
	var err error
	store.Notifiers.CatchUp(func(at *storage.Snapshot) {
		store.Notifiers.Watch(definitions.ID, r)
		err = r.restore(at)
	})
	r.expiry.Start(r.expire)
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Registry) restore(at *storage.Snapshot) error {
	view := at.View(nil)
	defer view.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	return definitions.Scan(view, definitions.Key(), func(row table.Row) error {
		d, err := decodeDefinition(row.Values)
		if err == nil {
			r.add(d, at.Catalog, r.engine.Restore)
		}
		return err
	})
}

// Close must follow the end of every statement.
func (r *Registry) Close() {
	r.expiry.Stop()
	r.store.Notifiers.CatchUp(func(*storage.Snapshot) { r.store.Notifiers.Unwatch(definitions.ID, r) })
	for id := range r.byID {
		r.remove(id, false)
	}
	r.engine.Close()
}

// Notify implements storage.Listener.
func (r *Registry) Notify(commit *storage.Commit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, w := range commit.Within(storage.PrefixSpan(definitions.Key())) {
		if err := r.apply(w, commit); err != nil {
			r.logger.Error("cannot start a subscription", "cause", err)
		}
	}
}

// apply follows one write to the table of definitions.
func (r *Registry) apply(w storage.Write, commit *storage.Commit) error {
	var old *subscription
	if w.Old != nil {
		id := definitions.Decode(w.Old)[0].Int()
		old = r.byID[id]
		r.remove(id, w.Value != nil)
	}
	if w.Value == nil {
		return nil
	}
	d, err := decodeDefinition(definitions.Decode(w.Value))
	if err != nil {
		return err
	}
	start := r.engine.Restore
	movedHere := old != nil && !r.isLocal(old.Definition)
	if r.caughtUp.Load() && !d.Dormant && r.isLocal(d) && !movedHere {
		start = func(spec *live.Spec) *live.Subscription { return r.engine.Add(spec, commit) }
	}
	r.add(d, commit.Catalog, start)
	if old != nil && old.RowLevel() { // the old reader knows what has been acknowledged
		r.byID[d.ID].events = old.events
	}
	return nil
}

func (r *Registry) add(d *Definition, catalog *schema.Catalog, start func(*live.Spec) *live.Subscription) {
	s := &subscription{Definition: d, activity: activity{renewed: r.clock.Now()}, wasRemote: !r.isLocal(d)}
	if d.RowLevel() {
		s.events = r.newEventReader(d, catalog)
	} else {
		s.live = start(&d.Spec)
	}
	if d.Group != "" {
		s.group = r.groupNamed(groupKey{d.Query.Owner, d.Group})
		s.group.members[s] = struct{}{}
		if !r.isLocal(d) {
			s.group.remote++
		}
	}
	r.byID[d.ID] = s
	r.engine.RecordMemory(d.size())
	if s.TTL != 0 {
		r.expiry.Set(s.renewed.Add(s.TTL))
	}
}

func (r *Registry) remove(id int64, replaced bool) {
	s := r.byID[id]
	if s == nil {
		return
	}
	delete(r.byID, id)
	r.engine.RecordMemory(-s.size())
	if s.group != nil {
		delete(s.group.members, s)
		if !r.isLocal(s.Definition) {
			s.group.remote--
		}
		r.releaseGroup(s.group)
	}
	switch {
	case s.RowLevel() && replaced:
		s.events.cancelFetch(errSuperseded)
	case s.RowLevel():
		s.events.cancelFetch(errUnknown(id))
	case replaced:
		r.engine.Remove(s.live, nil)
	default:
		r.engine.Remove(s.live, errUnknown(id))
	}
}

func (r *Registry) groupNamed(key groupKey) *group {
	if r.groups[key] == nil {
		r.groups[key] = &group{key: key, members: map[*subscription]struct{}{}}
	}
	return r.groups[key]
}

func (r *Registry) releaseGroup(g *group) {
	if len(g.members) == 0 && g.fetches == 0 {
		delete(r.groups, g.key)
	}
}

// catchUp brings the registry up to every acknowledged commit, and returns the last.
func (r *Registry) catchUp() (seq int64) {
	r.store.Notifiers.CatchUp(func(at *storage.Snapshot) { seq = at.Seq })
	return seq
}

// with calls use, under the mutex, with one of owner's subscriptions.
func (r *Registry) with(owner live.Owner, id int64, use func(*subscription)) error {
	r.catchUp()
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.byID[id]
	if s == nil || s.Query.Owner != owner || r.hasExpired(s, r.clock.Now()) {
		return errUnknown(id)
	}
	use(s)
	return nil
}

func errUnknown(id int64) error {
	return sqlerr.New(sqlerr.UndefinedObject, "subscription %d does not exist", id).
		WithHint("A subscription is dropped when it has not been fetched for the length of its ttl.")
}
