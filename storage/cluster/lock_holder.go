package cluster

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

var errLocksLost = sqlerr.New(sqlerr.AdminShutdown, "terminating connection because its advisory locks have been lost").
	WithDetail("The cluster's leader has changed, or cannot be reached.")

// LockHolder is a lock.Holder whose locks are the leader's. It has a lease for as long as it
// holds or awaits any. One goroutine uses it at a time.
type LockHolder struct {
	node    *Node
	session *lock.Owner
	onLoss  func(cause error)
	lease   *heldLease // or nil
}

// heldLease is a session's side of a lease.
type heldLease struct {
	// Context ends when the lease is given up or lost.
	context.Context
	end    context.CancelFunc
	node   *Node
	leader *knownLeader
	id     string
	serial int64

	// renewed is when the last renewal that has been answered was sent.
	renewed atomic.Pointer[time.Time]
	// held counts the locks.
	held atomic.Int64
}

// NewLockHolder returns a holder for a session on this node. If its locks are lost,
// it calls onLoss, from any goroutine, and that must end the session.
func (n *Node) NewLockHolder(session *lock.Owner, onLoss func(cause error)) *LockHolder {
	return &LockHolder{node: n, session: session, onLoss: onLoss}
}

// Err reports that the holder's locks are lost. A node that was paused learns so here before any timer has fired.
func (h *LockHolder) Err() error {
	if h.lease != nil && h.lease.lost() {
		return errLocksLost
	}
	return nil
}

// Acquire reports whether it got a lock that it does not hold yet. A session that
// has no lock to lose goes on waiting when the leader changes.
func (h *LockHolder) Acquire(ctx context.Context, request lock.Request) (bool, error) {
	for {
		if h.lease == nil {
			if err := h.open(ctx); err != nil {
				return false, err
			}
		}
		granted, err := h.lease.acquire(ctx, request)
		if h.lease.held.Load() == 0 {
			h.close()
		}
		switch {
		case h.Err() != nil:
			h.onLoss(errLocksLost)
			return false, errLocksLost
		case !errors.Is(err, errNotLeader):
			return granted, err
		}
	}
}

// Release releases locks that are held. If the leader cannot be told, the lease is lost.
func (h *LockHolder) Release(locks ...lock.Lock) {
	if h.lease.held.Add(-int64(len(locks))) == 0 {
		h.close()
		return
	}
	h.lease.release(locks)
}

func (h *LockHolder) open(ctx context.Context) error {
	return h.node.withLeader(ctx, func(ctx context.Context, leader *knownLeader) error {
		sent := time.Now()
		lease := &heldLease{node: h.node, leader: leader}
		attempt, cancel := context.WithTimeout(ctx, LockLease)
		defer cancel()
		answer, err := lease.send(attempt, leaseRequest{Action: openLease, session: h.session})
		if err != nil {
			return errNotLeader
		}
		lease.id = answer.Lease
		lease.renewed.Store(&sent)
		lease.Context, lease.end = context.WithCancel(h.node.ctx)
		h.lease = lease
		go func() {
			lease.keepAlive()
			if lease.held.Load() > 0 {
				h.onLoss(errLocksLost)
			}
		}()
		return nil
	})
}

// close gives up a lease under which nothing is held. One that is lost is left to run
// out, so that nobody gets its locks before the session's connection has been closed.
func (h *LockHolder) close() {
	lease := h.lease
	h.lease = nil
	if !lease.lost() {
		_, _ = lease.send(lease, leaseRequest{Action: closeLease}) // or else it runs out
	}
	lease.end()
}

func (l *heldLease) send(ctx context.Context, request leaseRequest) (leaseAnswer, error) {
	request.Lease = l.id
	if l.leader.id == l.node.ID() {
		return l.node.serveLease(ctx, request)
	}
	return leaseCall.send(ctx, l.node, l.leader.address, request)
}

func (l *heldLease) deadline() time.Time { return l.renewed.Load().Add(LockLease) }

// lost reports whether the lease has ended, and ends it if its time is up.
func (l *heldLease) lost() bool {
	if !time.Now().Before(l.deadline()) {
		l.end()
	}
	return l.Err() != nil
}

// keepAlive renews the lease until it ends.
func (l *heldLease) keepAlive() {
	for !l.lost() {
		select {
		case <-time.After(min(renewalInterval, time.Until(l.deadline()))):
			l.renew()
		case <-l.Done():
		}
	}
}

func (l *heldLease) renew() {
	sent := time.Now()
	ctx, cancel := context.WithDeadline(l, l.deadline())
	defer cancel()
	_, err := l.send(ctx, leaseRequest{Action: renewLease})
	switch {
	case isNotLeader(err):
		l.end()
	case err == nil && !l.lost():
		l.renewed.Store(&sent)
	}
}

// acquire fails with errNotLeader if it has lost the lease.
func (l *heldLease) acquire(ctx context.Context, request lock.Request) (bool, error) {
	l.serial++
	within, stop := mergeContexts(ctx, l)
	answer, err := l.send(within, leaseRequest{Action: acquireLock, Serial: l.serial, Acquire: request})
	stop()
	switch {
	case err != nil && ctx.Err() != nil:
		l.release([]lock.Lock{request.Lock}) // it may have been granted meanwhile
		return false, context.Cause(ctx)
	case isNotLeader(err) || errors.Is(err, errUnanswered) || l.lost():
		l.end()
		return false, errNotLeader
	case answer.Granted:
		l.held.Add(1)
	}
	return answer.Granted, err
}

func (l *heldLease) release(locks []lock.Lock) {
	if l.lost() {
		return
	}
	l.serial++
	ctx, cancel := context.WithTimeout(l, rpcTimeout)
	defer cancel()
	if _, err := l.send(ctx, leaseRequest{Action: releaseLocks, Serial: l.serial, Release: locks}); err != nil {
		l.end()
	}
}
