package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// Advisory locks live in the leader's memory, and a session on any node holds them under a lease.
//
// The session's node renews the lease, and the leader answers only while it is sure to lead. If no renewal
// that was sent within LockLease has been answered, the node ends the session. The leader releases the locks
// only after lockExpiry without a renewal, and a new leader grants none for that long, since it knows nothing
// of earlier leases. So whoever loses a lock has been told before another can have it.
const (
	// LockLease is how long a session keeps its advisory locks without word from the leader.
	LockLease = 2 * time.Second
	// lockExpiry allows for clocks that run apart, as leaseLength does.
	lockExpiry = LockLease * 3 / 2
	// renewalInterval leaves time for several attempts.
	renewalInterval = LockLease / 8
)

// leaseAction is what a leaseRequest asks for.
type leaseAction string

const (
	openLease    leaseAction = "open"
	renewLease   leaseAction = "renew"
	acquireLock  leaseAction = "acquire"
	releaseLocks leaseAction = "release"
	closeLease   leaseAction = "close"
)

type leaseRequest struct {
	Action leaseAction `json:"action"`
	Lease  string      `json:"lease,omitempty"`
	// Serial numbers what a session asks, so that a request that it has given up cannot overtake a later one.
	Serial  int64        `json:"serial,omitempty"`
	Acquire lock.Request `json:"acquire,omitzero"`
	Release []lock.Lock  `json:"release,omitempty"`

	// session is set for one on the leader itself, whose other locks count in a deadlock.
	session *lock.Owner
}

type leaseAnswer struct {
	Lease   string `json:"lease,omitempty"`
	Granted bool   `json:"granted,omitempty"`
}

// leaseTable is the leases that the leader has given in one term.
type leaseTable struct {
	term  *storage.LeaderTerm
	locks *lock.Manager
	// earlierLeases ends once those of earlier terms have run out.
	earlierLeases context.Context

	mu   sync.Mutex
	byID map[string]*grantedLease
}

// grantedLease is the leader's side of a lease.
type grantedLease struct {
	// Context ends when the lease is closed, runs out, or outlives its term.
	context.Context
	end    context.CancelFunc
	expiry *time.Timer

	mu     sync.Mutex // is held throughout a request, also while that waits
	serial int64
	holder *lock.Holder
}

func newLeaseTable(term *storage.LeaderTerm, locks *lock.Manager) *leaseTable {
	earlier, stop := context.WithTimeout(term, lockExpiry)
	context.AfterFunc(earlier, stop)
	return &leaseTable{term: term, locks: locks, earlierLeases: earlier, byID: map[string]*grantedLease{}}
}

// serveLease answers a request on the leader. It is declined on any other node, and for a lease that has ended.
func (n *Node) serveLease(ctx context.Context, request leaseRequest) (leaseAnswer, error) {
	table := n.leases.Load()
	if table == nil || n.confirmLeadership(ctx) != nil || table.term.Over() {
		return leaseAnswer{}, errNotLeader
	}
	if request.Action == openLease {
		return leaseAnswer{Lease: table.open(request.session)}, nil
	}
	lease := table.find(request.Lease)
	if lease == nil {
		return leaseAnswer{}, errNotLeader
	}
	switch request.Action {
	case renewLease:
		lease.expiry.Reset(lockExpiry)
	case acquireLock:
		granted, err := table.acquire(ctx, lease, request)
		return leaseAnswer{Granted: granted}, err
	case releaseLocks:
		lease.release(request)
	case closeLease:
		lease.close()
	}
	return leaseAnswer{}, nil
}

func (t *leaseTable) open(session *lock.Owner) (id string) {
	id = rand.Text()
	lease := &grantedLease{holder: t.locks.NewHolder(session)}
	lease.Context, lease.end = context.WithCancel(t.term)
	lease.expiry = time.AfterFunc(lockExpiry, lease.end)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.byID[id] = lease
	context.AfterFunc(lease, func() {
		lease.close()
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.byID, id)
	})
	return id
}

func (t *leaseTable) find(id string) *grantedLease {
	t.mu.Lock()
	defer t.mu.Unlock()
	if lease := t.byID[id]; lease != nil && lease.Err() == nil {
		return lease
	}
	return nil
}

func (t *leaseTable) acquire(ctx context.Context, lease *grantedLease, request leaseRequest) (bool, error) {
	ctx, stop := mergeContexts(ctx, lease)
	defer stop()
	select {
	case <-t.earlierLeases.Done():
	case <-ctx.Done():
	}
	lease.mu.Lock()
	defer lease.mu.Unlock()
	if request.Serial <= lease.serial || lease.Err() != nil || ctx.Err() != nil {
		return false, errNotLeader
	}
	lease.serial = request.Serial
	granted, err := lease.holder.Acquire(ctx, request.Acquire)
	// The end of the term frees locks whose holders have yet to hear of it.
	if t.term.Over() || errors.Is(err, context.Canceled) {
		return false, errNotLeader
	}
	return granted, err
}

func (l *grantedLease) release(request leaseRequest) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.serial = request.Serial
	l.holder.Release(request.Release...)
}

func (l *grantedLease) close() {
	l.end()
	l.expiry.Stop()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.holder.ReleaseAll()
}
