package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// leaderTimeout is how long a node goes without a leader, as during an election, before it counts as cut off.
const leaderTimeout = 4 * heartbeatTimeout

// knownLeader is the leader that a node follows. Its id is empty if there is none, and its context ends when that changes.
type knownLeader struct {
	context.Context
	end         context.CancelFunc
	id, address string
}

// leaderTracker is what a node knows of the leader.
type leaderTracker struct {
	nodeCtx     context.Context
	quorumError func() error

	mu     sync.Mutex
	leader *knownLeader
	// inQuorum ends when timer fires, which runs only while there is no leader.
	inQuorum   context.Context
	loseQuorum context.CancelCauseFunc
	timer      *time.Timer
}

// start takes the node's own context, and what to say once it is cut off.
func (t *leaderTracker) start(nodeCtx context.Context, quorumError func() error) {
	t.nodeCtx = nodeCtx
	t.quorumError = quorumError
	t.leader = &knownLeader{end: func() {}}
	t.inQuorum, t.loseQuorum = context.WithCancelCause(nodeCtx)
	t.follow("", "")
}

func (t *leaderTracker) follow(id, address string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.leader.end()
	t.leader = &knownLeader{id: id, address: address}
	t.leader.Context, t.leader.end = context.WithCancel(t.nodeCtx)
	if id == "" {
		loseQuorum := t.loseQuorum
		t.timer = time.AfterFunc(leaderTimeout, func() { loseQuorum(t.quorumError()) })
		return
	}
	if t.timer != nil && !t.timer.Stop() { // the node was cut off, and now is not
		t.inQuorum, t.loseQuorum = context.WithCancelCause(t.nodeCtx)
	}
	t.timer = nil
}

// current returns the leader, and a context that ends when the node is cut off from the majority.
func (t *leaderTracker) current() (*knownLeader, context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.leader, t.inQuorum
}

// followLeaders keeps the leaderTracker up to date with what Raft observes.
func (n *Node) followLeaders() {
	events := make(chan raft.Observation, 1) // one that is dropped finds another waiting
	observer := raft.NewObserver(events, false, nil)
	n.raft.RegisterObserver(observer)
	defer n.raft.DeregisterObserver(observer)
	for {
		address, id := n.raft.LeaderWithID()
		if leader, _ := n.leaderTracker.current(); leader.id != string(id) || leader.address != string(address) {
			n.leaderTracker.follow(string(id), string(address))
			if id == "" {
				n.logger.Info("the cluster has no leader")
			} else {
				n.logger.Info("the cluster has a leader", "node", id)
			}
		}
		n.stateChanged.broadcast()
		select {
		case <-events:
		case <-n.ctx.Done():
			return
		}
	}
}

// WhileInQuorum implements storage.Cluster.
func (n *Node) WhileInQuorum(ctx context.Context) (context.Context, context.CancelFunc) {
	_, inQuorum := n.leaderTracker.current()
	return mergeContexts(ctx, inQuorum)
}

// withLeader calls do with each leader in turn until one does not decline. The context that do is given ends when the leader changes.
func (n *Node) withLeader(ctx context.Context, do func(context.Context, *knownLeader) error) error {
	began := time.Now()
	for {
		leader, inQuorum := n.leaderTracker.current()
		if leader.id != "" {
			within, stop := mergeContexts(ctx, leader)
			err := do(within, leader)
			stop()
			if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if !isNotLeader(err) && !errors.Is(err, context.Canceled) {
				return err
			}
		}
		if inQuorum.Err() != nil || time.Since(began) > 2*leaderTimeout { // the leader may be heard, and yet out of reach
			return n.errNoQuorum()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-leader.Done():
		case <-time.After(retryPause):
		}
	}
}

func (n *Node) errNoQuorum() error {
	stale := fmt.Sprintf("Its data, as of commit %d, may be out of date.", n.Store.Seq())
	return sqlerr.New(sqlerr.CannotConnectNow, "node \"%s\" is cut off from the majority of its cluster", n.ID()).
		WithDetail("%s", cmp.Or(n.statusCache.lastJoinFailure(), stale)).
		WithHint("Connect to another node.")
}

// NotLeader implements storage.Cluster.
func (n *Node) NotLeader() error {
	leader, _ := n.leaderTracker.current()
	if leader.id == "" || leader.id == n.ID() {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot write on node \"%s\": the cluster is electing a leader", n.ID())
	}
	at := ""
	if address := n.statusCache.last(leader.id).ClientAddress; address != "" {
		at = " at " + address
	}
	return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot write on node \"%s\": the leader is \"%s\"%s", n.ID(), leader.id, at).
		WithHint("List all nodes in the connection string, with target_session_attrs=read-write.")
}
