package lock

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Manager holds all locks. The zero Manager is ready for use.
type Manager struct {
	mu        sync.Mutex
	resources map[string]*resource
	peak      int // of len(resources)
}

// Owner is a transaction, as locks know it. One goroutine uses it at a time.
type Owner struct {
	// Timeout, if not zero, bounds each wait.
	Timeout time.Duration
	// Session, if not nil, is another owner that the same goroutine uses. The two never
	// wait for each other, and count as one in a deadlock.
	Session *Owner

	held    []grant // in order of acquisition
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

type resource struct {
	name    string
	holders []holder
	queue   []*waiter
}

type holder struct {
	owner *Owner
	modes Mode
}

type grant struct {
	resource *resource
	mode     Mode
}

type waiter struct {
	grant
	owner *Owner
	// jumpsQueue lets the waiter pass the queue, where waiting its turn would deadlock.
	jumpsQueue bool
	granted    chan struct{}
}

var (
	errDeadlock = sqlerr.New(sqlerr.DeadlockDetected, "deadlock detected")
	errTimeout  = sqlerr.New(sqlerr.LockNotAvailable, "canceling statement due to lock timeout")
)

// TryAcquire is Acquire if that needs no wait, and otherwise reports false.
func (m *Manager) TryAcquire(owner *Owner, name []byte, mode Mode) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.resource(name).tryGrant(owner, mode)
}

// TryOvertake is TryAcquire for which only holders count, and no waiter does.
func (m *Manager) TryOvertake(owner *Owner, name []byte, mode Mode) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.resource(name)
	if r.modesOf(owner)&mode == 0 && !r.conflictsWithHolder(owner, mode) {
		r.grantTo(owner, mode)
	}
	return r.modesOf(owner)&mode != 0
}

// Acquire waits until owner holds the named resource in mode.
func (m *Manager) Acquire(ctx context.Context, owner *Owner, name []byte, mode Mode) error {
	m.mu.Lock()
	r := m.resource(name)
	if r.tryGrant(owner, mode) {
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
func (o *Owner) Held() int { return len(o.held) }

// Holds reports whether owner holds the named resource in mode.
func (m *Manager) Holds(owner *Owner, name []byte, mode Mode) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.resources[string(name)]
	return r != nil && r.modesOf(owner)&mode != 0
}

// ReleaseTo releases all but the first keep of owner's locks.
func (m *Manager) ReleaseTo(owner *Owner, keep int) {
	const batch = 4096 // so that a huge transaction does not stall all others
	for len(owner.held) > keep {
		from := max(keep, len(owner.held)-batch)
		m.mu.Lock()
		for _, g := range owner.held[from:] {
			g.resource.revoke(owner, g.mode)
			m.wakeOrRemove(g.resource)
		}
		m.mu.Unlock()
		owner.held = slices.Delete(owner.held, from, len(owner.held))
	}
}

func (m *Manager) resource(name []byte) *resource {
	r := m.resources[string(name)]
	if r == nil {
		if m.resources == nil {
			m.resources = map[string]*resource{}
		}
		r = &resource{name: string(name)}
		m.resources[r.name] = r
		m.peak = max(m.peak, len(m.resources))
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
	if len(r.holders) > 0 {
		return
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

// tryGrant grants a mode that conflicts with no holder and with no waiter ahead of the owner's place.
func (r *resource) tryGrant(owner *Owner, mode Mode) bool {
	if r.modesOf(owner)&mode != 0 {
		return true
	}
	if r.conflictsWithHolder(owner, mode) {
		return false
	}
	for _, w := range r.queue[:r.queuePosition(owner)] {
		if w.mode&mode.conflicts() != 0 {
			return false
		}
	}
	r.grantTo(owner, mode)
	return true
}

// queuePosition returns where an owner joins the queue: ahead of the first who waits for it, or else at the end.
func (r *resource) queuePosition(owner *Owner) int {
	if len(r.queue) == 0 {
		return 0
	}
	var held Mode
	for _, h := range r.holders {
		if h.owner.group() == owner.group() {
			held |= h.modes
		}
	}
	for i := 0; held != 0 && i < len(r.queue); i++ {
		if held&r.queue[i].mode.conflicts() != 0 {
			return i
		}
	}
	return len(r.queue)
}

// wake grants each waiter that conflicts with no holder and no earlier waiter.
func (r *resource) wake() {
	var ahead Mode
	r.queue = slices.DeleteFunc(r.queue, func(w *waiter) bool {
		if !w.jumpsQueue && ahead&w.mode.conflicts() != 0 || r.conflictsWithHolder(w.owner, w.mode) {
			ahead |= w.mode
			return false
		}
		r.grantTo(w.owner, w.mode)
		w.owner.group().waiting = nil
		close(w.granted)
		return true
	})
}

func (r *resource) indexOf(owner *Owner) int {
	return slices.IndexFunc(r.holders, func(h holder) bool { return h.owner == owner })
}

func (r *resource) modesOf(owner *Owner) Mode {
	if i := r.indexOf(owner); i >= 0 {
		return r.holders[i].modes
	}
	return 0
}

func (r *resource) conflictsWithHolder(owner *Owner, mode Mode) bool {
	return slices.ContainsFunc(r.holders, func(h holder) bool { return h.blocks(owner, mode) })
}

func (h holder) blocks(owner *Owner, mode Mode) bool {
	return h.owner.group() != owner.group() && h.modes&mode.conflicts() != 0
}

func (r *resource) grantTo(owner *Owner, mode Mode) {
	owner.held = append(owner.held, grant{r, mode})
	if i := r.indexOf(owner); i >= 0 {
		r.holders[i].modes |= mode
	} else {
		r.holders = append(r.holders, holder{owner, mode})
	}
}

func (r *resource) revoke(owner *Owner, mode Mode) {
	i := r.indexOf(owner)
	r.holders[i].modes &^= mode
	if r.holders[i].modes == 0 {
		r.holders = slices.Delete(r.holders, i, i+1)
	}
}
