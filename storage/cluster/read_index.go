package cluster

import (
	"context"
	"errors"
	"sync"
)

// readIndexRequest asks the leader for its latest commit, as Raft's ReadIndex does. All readers who came before it was sent share it.
type readIndexRequest struct {
	answered chan struct{}
	// seq is the leader's latest commit.
	seq int64
	err error
}

type readIndexQueue struct {
	mu   sync.Mutex
	next *readIndexRequest // nil while nobody waits for it
	due  chan struct{}
}

func (q *readIndexQueue) join() *readIndexRequest {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.next == nil {
		q.next = &readIndexRequest{answered: make(chan struct{})}
		q.due <- struct{}{}
	}
	return q.next
}

func (q *readIndexQueue) take() (next *readIndexRequest) {
	q.mu.Lock()
	defer q.mu.Unlock()
	next, q.next = q.next, nil
	return next
}

func (n *Node) sendReadIndexRequests() {
	for {
		select {
		case <-n.ctx.Done():
			return
		case <-n.readIndexQueue.due:
		}
		q := n.readIndexQueue.take()
		q.err = n.withLeader(n.ctx, func(ctx context.Context, leader *knownLeader) (err error) {
			if leader.id == n.ID() {
				return n.confirmLeadership(ctx)
			}
			ctx, cancel := context.WithTimeout(ctx, leaderTimeout)
			defer cancel()
			latest, err := currentCall.send(ctx, n, leader.address, struct{}{})
			if err != nil {
				return errNotLeader
			}
			q.seq = latest.Seq
			n.statusCache.note(latest)
			return nil
		})
		close(q.answered)
	}
}

// AwaitCurrent implements storage.Cluster.
func (n *Node) AwaitCurrent(ctx context.Context) error {
	if err := n.confirmLeadership(ctx); !errors.Is(err, errNotLeader) {
		return err
	}
	ctx, stop := n.WhileInQuorum(ctx)
	defer stop()
	q := n.readIndexQueue.join()
	select {
	case <-q.answered:
	case <-ctx.Done():
		if _, inQuorum := n.leaderTracker.current(); inQuorum.Err() != nil {
			return n.errNoQuorum() // as things stand now
		}
		return context.Cause(ctx)
	}
	if q.err != nil {
		return q.err
	}
	return n.awaitCommit(ctx, q.seq)
}

// awaitCommit waits until the store has a commit.
func (n *Node) awaitCommit(ctx context.Context, seq int64) error {
	return n.stateChanged.await(ctx, func() bool { return n.Store.Seq() >= seq })
}
