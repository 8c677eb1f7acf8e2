package storage

import (
	"slices"
	"sync"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
)

// maxUndelivered bounds the published commits that listeners have yet to see.
const maxUndelivered = 4096

// Listener hears of commits.
type Listener interface {
	// Notify is called once for each commit that touches anything the listener
	// watches, in order. It holds up all other listeners, so it must not wait for
	// a client or a commit. The commit's snapshot is only lent.
	Notify(*Commit)
}

// Notifiers tells each table's listeners of its commits, off the writers' path.
// Besides tables, one can watch schema.AnyTable, schema.CatalogID, the ID of a schema.Watch or
// schema.Capture, and any ID given to Store.Touch.
type Notifiers struct {
	queue chan *Commit
	wake  chan struct{}
	done  chan struct{}
	// memory counts the commits in queue. They cannot be refused, but they make transactions spill sooner.
	memory *memory.Pool

	delivering sync.Mutex
	position   *Snapshot  // of the last commit delivered
	recipients []Listener // of the commit being delivered

	mu     sync.Mutex
	tables map[schema.ID]map[Listener]struct{}
}

func startNotifiers(at *Snapshot, pool *memory.Pool) *Notifiers {
	n := &Notifiers{
		queue:    make(chan *Commit, maxUndelivered),
		wake:     make(chan struct{}, 1),
		done:     make(chan struct{}),
		memory:   pool,
		position: at.Retain(),
		tables:   map[schema.ID]map[Listener]struct{}{},
	}
	go func() {
		defer close(n.done)
		for range n.wake {
			n.CatchUp(func(*Snapshot) {})
		}
	}()
	return n
}

func (n *Notifiers) stop() {
	close(n.wake)
	<-n.done
	n.position.Release()
}

// Watch adds a listener to a table. Called from Notify or CatchUp, it takes
// effect exactly at the next commit.
func (n *Notifiers) Watch(table schema.ID, listener Listener) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.tables[table] == nil {
		n.tables[table] = map[Listener]struct{}{}
	}
	n.tables[table][listener] = struct{}{}
}

// Unwatch removes a listener from a table.
func (n *Notifiers) Unwatch(table schema.ID, listener Listener) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.tables[table], listener)
	if len(n.tables[table]) == 0 {
		delete(n.tables, table)
	}
}

// CatchUp delivers every commit acknowledged so far, and then calls do between
// two commits, lending it the snapshot of the earlier. The limits of Notify
// apply to do.
func (n *Notifiers) CatchUp(do func(at *Snapshot)) {
	n.delivering.Lock()
	defer n.delivering.Unlock()
	for range len(n.queue) {
		commit := <-n.queue
		n.deliver(commit)
		n.memory.Record(-commit.queuedSize)
		n.position.Release()
		n.position = commit.Snapshot
	}
	do(n.position)
}

func (n *Notifiers) deliver(commit *Commit) {
	n.recipients = n.appendListeners(n.recipients[:0], commit)
	for _, listener := range n.recipients {
		listener.Notify(commit)
	}
	clear(n.recipients)
}

// deliverLocally delivers messages as if the last commit had carried them.
func (n *Notifiers) deliverLocally(messages []*Message) {
	n.CatchUp(func(at *Snapshot) {
		n.deliver(&Commit{Snapshot: at, WriteSet: &WriteSet{}, Messages: messages, notify: []schema.ID{schema.MessagesID}})
	})
}

// Previous lends a listener, during Notify, the snapshot of the commit before.
func (n *Notifiers) Previous() *Snapshot { return n.position }

func (n *Notifiers) enqueue(commit *Commit) {
	commit.Retain()
	if n.pass(commit) {
		return
	}
	commit.queuedSize = commit.memorySize()
	for _, message := range commit.Messages {
		commit.queuedSize += message.Size()
	}
	n.memory.Record(commit.queuedSize)
	n.queue <- commit
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

// pass moves on to a commit at once, if it is the next and nobody listens to it.
func (n *Notifiers) pass(commit *Commit) bool {
	if !n.delivering.TryLock() {
		return false
	}
	defer n.delivering.Unlock()
	if len(n.queue) > 0 || n.hasListeners(commit) {
		return false
	}
	n.position.Release()
	n.position = commit.Snapshot
	return true
}

func (n *Notifiers) hasListeners(commit *Commit) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	watched := func(id schema.ID) bool { return n.tables[id] != nil }
	return slices.ContainsFunc(commit.Tables, watched) || slices.ContainsFunc(commit.notify, watched) ||
		slices.ContainsFunc(anyTableOf(commit), watched)
}

var anyTable = []schema.ID{schema.AnyTable}

func anyTableOf(commit *Commit) []schema.ID { return anyTable[:min(len(commit.Tables), 1)] }

func (n *Notifiers) appendListeners(listeners []Listener, commit *Commit) []Listener {
	n.mu.Lock()
	defer n.mu.Unlock()
	seen := map[Listener]bool{}
	for _, ids := range [...][]schema.ID{commit.Tables, commit.notify, anyTableOf(commit)} {
		for _, id := range ids {
			for listener := range n.tables[id] {
				if !seen[listener] {
					listeners = append(listeners, listener)
					seen[listener] = true
				}
			}
		}
	}
	return listeners
}
