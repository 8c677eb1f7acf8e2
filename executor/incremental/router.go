package incremental

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"sync"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// MaxHistoryBytes bounds the writes that are kept for States that lag, and so does what
// the server's budget can spare. The latest commit is kept at any size.
const MaxHistoryBytes = 256 << 20

// These estimate what the history, and the inboxes that point into it, take beyond the keys and values that were written.
const commitSize, writeSize, batchSize, versionSize, deliverySize = 512, 72, 160, 56, 24

// Router hands the rows that commits change to the States that watch them.
type Router struct {
	budget   *Budget
	rowCount func(*schema.Table) int64

	mu sync.Mutex
	// routes and byTable hold the routes that some State uses.
	routes  map[identity]*route
	byTable map[schema.ID][]*route
	// history is the commits after historyStart. Only their writes are used, never their snapshots.
	history       []routed
	historyMemory memory.Account
	historyStart  int64
	// resumed gives, for a table, the commit up to which the history may lack its changes.
	resumed map[schema.ID]int64
}

type routed struct {
	*storage.Commit
	batches []*batch
	bytes   int
}

// delivery is a batch in a State's inbox.
type delivery struct {
	*batch
	to *watch
}

// NewRouter returns a Router without States.
func NewRouter(budget *Budget, rowCount func(*schema.Table) int64) *Router {
	return &Router{
		budget:        budget,
		rowCount:      rowCount,
		routes:        map[identity]*route{},
		byTable:       map[schema.ID][]*route{},
		resumed:       map[schema.ID]int64{},
		historyMemory: budget.Server.Account(),
	}
}

// Resume says that Route may have missed commits to a table, and gets all that follow after. It drops
// the table's indexes in memory, which a State that is about to be closed may have kept over the gap.
func (r *Router) Resume(table schema.ID, after int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.resumed[table] = after
	routes := r.byTable[table]
	if table == schema.AnyTable {
		routes = slices.Concat(slices.Collect(maps.Values(r.byTable))...)
	}
	for _, route := range routes {
		route.dropIndex()
	}
}

// Route must be called, in order, with every commit to a table that a State reads.
// It returns the last commit that has left the history.
func (r *Router) Route(commit *storage.Commit) (forgotten int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry := routed{Commit: commit, bytes: commitSize + commit.Size() + len(commit.Writes)*writeSize}
	for _, table := range commit.Tables {
		for _, route := range r.byTable[table] {
			if route.classify != nil {
				entry.batches = route.partition(entry.batches, commit)
			}
		}
	}
	for _, b := range entry.batches {
		entry.bytes += batchSize + len(b.rows)*versionSize
		b.route.watchers.each(b.address, func(w *watch) {
			s := w.instance.state
			if len(s.inbox) == 0 {
				s.wake()
			}
			s.receive(delivery{b, w})
			entry.bytes += deliverySize
		})
	}
	r.makeRoom(entry.bytes)
	r.history = append(r.history, entry)
	return r.historyStart
}

// makeRoom takes the memory for one more commit, and forgets the oldest ones as long as it does not fit.
func (r *Router) makeRoom(bytes int) {
	for len(r.history) > 0 {
		if r.historyMemory.Used()+bytes <= MaxHistoryBytes && r.historyMemory.TryGrow(bytes) {
			return
		}
		r.forget(r.history[0].Seq)
	}
	r.historyMemory.Record(bytes)
}

// Forget drops the history through a commit. No State that is loading or has changes to take may be behind that commit.
func (r *Router) Forget(through int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forget(through)
}

func (r *Router) forget(through int64) {
	for len(r.history) > 0 && r.history[0].Seq <= through {
		oldest := r.history[0]
		for _, b := range oldest.batches {
			b.route.forget(b)
		}
		r.historyStart = oldest.Seq
		r.historyMemory.Shrink(oldest.bytes)
		r.history[0] = routed{}
		r.history = r.history[1:]
	}
	if len(r.history) == 0 {
		r.historyMemory.Release()
	}
}

// receive queues a delivery, or marks the State lost if it lags by more than the history.
func (s *State) receive(d delivery) {
	s.lost = s.lost || len(s.inbox) > 0 && s.inbox[0].seq <= s.program.router.historyStart
	if s.lost {
		s.inbox = nil
	} else {
		s.inbox = append(s.inbox, d)
	}
}

// collect moves a State's changes up to a commit to its watches, and returns the number of
// rows. It reports false if they do not tell all that happened.
func (r *Router) collect(s *State, through int64) (rows int, complete bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	due := s.inbox[:sort.Search(len(s.inbox), func(i int) bool { return s.inbox[i].seq > through })]
	complete = !s.lost
	for _, d := range due {
		if d.route == d.to.route { // otherwise the watch has ended, or has moved to another route and got the rows there
			rows += len(d.rows)
			complete = complete && !d.unknownRows
			d.to.pending = append(d.to.pending, d.batch)
			d.to.instance.markDirty()
		}
	}
	clear(due)
	s.inbox = s.inbox[len(due):]
	if len(s.inbox) == 0 {
		s.inbox = nil
	}
	return rows, complete
}

// update registers the keys that watches have requested, as of a commit, and removes the watches that have ended.
func (r *Router) update(requesting, ended []*watch, at int64) {
	for _, w := range requesting {
		w.keepNewKeys()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, w := range ended {
		w.requesting = false
		if w.route != nil {
			w.route.watchers.remove(w)
		}
	}
	for _, w := range requesting {
		if w.requesting {
			r.register(w, at)
		}
	}
	if len(requesting) > 0 {
		s := requesting[0].instance.state
		s.lost = s.lost || at < r.historyStart
		slices.SortFunc(s.inbox, func(a, b delivery) int { return cmp.Compare(a.seq, b.seq) })
	}
}

// register registers a watch's requested keys, and queues their changes after a commit.
func (r *Router) register(w *watch, at int64) {
	s := w.instance.state
	size := w.size()
	known := w.route != nil
	catchUp := func(hash uint64) {
		recent := w.route.recent[hash]
		for _, b := range recent[sort.Search(len(recent), func(i int) bool { return recent[i].seq > at }):] {
			if b.address == everywhere || w.admits(b.address) {
				s.inbox = append(s.inbox, delivery{b, w})
			}
		}
	}
	if w.route != w.wanted {
		if known {
			w.route.watchers.remove(w)
		}
		w.route = w.wanted
		r.activate(w.route)
		w.route.watchers.enter(w)
		catchUp(everywhere.hash)
	}
	added := slices.DeleteFunc(w.requested, func(hash uint64) bool { return !w.route.watchers.add(w, hash) })
	for _, hash := range added {
		catchUp(hash)
		if known {
			s.lateKeys++
		}
	}
	w.hashes = merged(w.hashes, added)
	w.requested = nil
	w.requesting = false
	w.instance.grow(w.size() - size)
}

// activate starts classifying commits for a route, beginning with those in the history.
func (r *Router) activate(route *route) {
	if route.classify != nil {
		return
	}
	route.classify = route.newClassifier()
	route.watchers = newWatchers()
	route.recent = map[uint64][]*batch{}
	for i := range r.history {
		r.history[i].batches = route.partition(r.history[i].batches, r.history[i].Commit)
	}
}

// intern returns the route in use that equals made, or else made.
func (r *Router) intern(made *route) *route {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(r.routes[made.identity], made)
}

func (r *Router) retain(routes []*route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, route := range routes {
		route.users++
		if route.users == 1 {
			r.routes[route.identity] = route
			r.byTable[route.table.ID] = append(r.byTable[route.table.ID], route)
		}
	}
}

func (r *Router) release(routes []*route) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, unused := range routes {
		unused.users--
		if unused.users > 0 {
			continue
		}
		if r.routes[unused.identity] == unused {
			delete(r.routes, unused.identity)
		}
		table := unused.table.ID
		r.byTable[table] = slices.DeleteFunc(r.byTable[table], func(other *route) bool { return other == unused })
		if len(r.byTable[table]) == 0 {
			delete(r.byTable, table)
		}
		unused.dropIndex()
		unused.classify = nil
		unused.watchers = watchers{}
		unused.recent = nil
	}
}
