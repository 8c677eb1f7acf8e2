package lock

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// releaseBatch is how many locks are released under one hold of the mutex, so that a huge transaction does not stall all others.
const releaseBatch = 4096

// Manager holds all locks. The zero Manager is ready for use.
type Manager struct {
	// Memory is the budget that a Holder draws from, or nil.
	Memory *memory.Pool

	mu        sync.Mutex
	resources map[string]*resource
	peak      int // of len(resources)
	// compactOwners are those that have a compactSet.
	compactOwners []*Owner
}

// Owner is a transaction, as locks know it. One goroutine uses it at a time.
type Owner struct {
	// Timeout, if not zero, bounds each wait.
	Timeout time.Duration
	// Session, if not nil, is another owner that the same goroutine uses. The two never
	// wait for each other, and count as one in a deadlock.
	Session *Owner
	// Memory counts what the locks take. It is empty again once they have all been released.
	Memory memory.Account

	// held has the first locks, in order of acquisition, and compact the rest. That is nil until it is needed.
	held      []grant
	heldBytes int
	compact   *compactSet
	// anyOrder is set if locks are released in any order, which a compactSet does not allow.
	anyOrder bool

	waiting *waiter
	// delegate is set while an owner that works on this one's behalf is waiting.
	delegate *Owner
}

type callerKey struct{}

// OnBehalfOf returns a context for work that caller waits for. Another owner that waits for a lock under
// it does so as part of caller: under its timeout, and in a deadlock with whoever waits for caller.
func OnBehalfOf(ctx context.Context, caller *Owner) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

var (
	errDeadlock = sqlerr.New(sqlerr.DeadlockDetected, "deadlock detected")
	errTimeout  = sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout")
)

// TryAcquire is Acquire if that needs no wait, and otherwise reports false. It leaves the memory to CheckRoom.
func (m *Manager) TryAcquire(owner *Owner, name []byte, mode Mode) bool {
	m.makeRoom(owner)
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.resource(name)
	defer m.removeIfUnneeded(r)
	return r.tryGrant(owner, mode)
}

// TryOvertake is TryAcquire for which only holders count, and no waiter does.
func (m *Manager) TryOvertake(owner *Owner, name []byte, mode Mode) bool {
	m.makeRoom(owner)
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.resource(name)
	defer m.removeIfUnneeded(r)
	if r.modesOf(owner)&mode == 0 && !r.conflictsWithHolder(owner, mode) {
		r.grantTo(owner, mode)
	}
	return r.modesOf(owner)&mode != 0
}

// Acquire waits until owner holds the named resource in mode.
func (m *Manager) Acquire(ctx context.Context, owner *Owner, name []byte, mode Mode) error {
	if err := owner.reserve(len(name)); err != nil {
		return err
	}
	m.makeRoom(owner)
	m.mu.Lock()
	r := m.resource(name)
	if r.tryGrant(owner, mode) {
		m.removeIfUnneeded(r)
		m.mu.Unlock()
		return nil
	}
	w := &waiter{grant: grant{r, mode}, owner: owner, granted: make(chan struct{})}
	r.queue = slices.Insert(r.queue, r.queuePosition(owner), w)
	owner.group().waiting = w
	timeout := owner.Timeout
	if caller, _ := ctx.Value(callerKey{}).(*Owner); caller != nil && caller.group() != owner.group() {
		timeout = cmp.Or(timeout, caller.Timeout)
		caller.group().delegate = owner.group()
		defer m.clearDelegate(caller)
	}
	deadlocked := !resolveCycles(owner)
	if deadlocked {
		m.withdraw(w)
	}
	m.mu.Unlock()
	if deadlocked {
		return errDeadlock
	}
	return m.wait(ctx, w, timeout)
}

func (m *Manager) clearDelegate(caller *Owner) {
	m.mu.Lock()
	defer m.mu.Unlock()
	caller.group().delegate = nil
}

func (m *Manager) wait(ctx context.Context, w *waiter, timeout time.Duration) error {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, errTimeout)
		defer cancel()
	}
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
		m.mu.Lock()
		defer m.mu.Unlock()
		if w.owner.group().waiting != w { // it has been granted meanwhile
			return nil
		}
		m.withdraw(w)
		return context.Cause(ctx)
	}
}

func (o *Owner) group() *Owner { return cmp.Or(o.Session, o) }

// Awaited names the resource that an owner, or any in its session, is waiting for. Any goroutine may ask.
func (m *Manager) Awaited(session *Owner) (name string, waits bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if w := cmp.Or(session.delegate, session).waiting; w != nil {
		return w.resource.name, true
	}
	return "", false
}

// Held returns the number of locks held, as a mark for ReleaseTo.
func (o *Owner) Held() int { return len(o.held) + o.compact.len() }

// Holds reports whether owner holds the named resource in mode.
func (m *Manager) Holds(owner *Owner, name []byte, mode Mode) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.resources[string(name)]; r != nil {
		return r.modesOf(owner)&mode != 0
	}
	return owner.compact != nil && owner.compact.modes(hashName(string(name)))&mode != 0
}

// ReleaseTo releases all but the first keep of owner's locks.
func (m *Manager) ReleaseTo(owner *Owner, keep int) {
	if owner.compact != nil {
		m.releaseCompact(owner, max(keep-len(owner.held), 0))
	}
	for len(owner.held) > keep {
		from := max(keep, len(owner.held)-releaseBatch)
		m.mu.Lock()
		for _, g := range owner.held[from:] {
			g.resource.revoke(owner, g.mode)
			m.wakeOrRemove(g.resource)
			owner.heldBytes -= grantOverhead + len(g.resource.name)
		}
		m.mu.Unlock()
		owner.held = slices.Delete(owner.held, from, len(owner.held))
	}
	owner.returnMemory()
}

// resource finds a resource or makes one, in which it lists the owners that hold the name in their compact sets.
func (m *Manager) resource(name []byte) *resource {
	r := m.resources[string(name)]
	if r == nil {
		if m.resources == nil {
			m.resources = map[string]*resource{}
		}
		r = &resource{name: string(name)}
		m.resources[r.name] = r
		m.peak = max(m.peak, len(m.resources))
		m.addCompactHolders(r)
	}
	return r
}

func (m *Manager) withdraw(w *waiter) {
	w.resource.queue = slices.DeleteFunc(w.resource.queue, func(other *waiter) bool { return other == w })
	w.owner.group().waiting = nil
	m.wakeOrRemove(w.resource)
}

// wakeOrRemove follows any change that may unblock a waiter or leave r unused.
func (m *Manager) wakeOrRemove(r *resource) {
	r.wake()
	m.removeIfUnneeded(r)
}

func (m *Manager) removeIfUnneeded(r *resource) {
	if r.isNeeded() {
		return
	}
	for _, h := range r.holders {
		h.owner.compact.unlink(r)
	}
	delete(m.resources, r.name)
	if m.peak > 1<<16 && len(m.resources) < m.peak/64 { // a map never shrinks by itself
		smaller := make(map[string]*resource, len(m.resources))
		for _, r := range m.resources {
			smaller[r.name] = r
		}
		m.resources, m.peak = smaller, len(smaller)
	}
}
