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

// leaderTimeout is how long a node goes without a leader before it counts as cut off. It must outlast an election. Nodes notice
// a leader's death up to two heartbeatTimeouts apart, and each round of votes takes up to two more, so this allows for three rounds.
const leaderTimeout = 8 * heartbeatTimeout

// knownLeader is the leader that a node follows. Its context ends when the node learns of another or is cut off, and not
// when it merely misses a heartbeat: the leader is then often still at work on the requests that it has been sent.
type knownLeader struct {
	context.Context
	end         context.CancelFunc
	id, address string
}

// leaderTracker is what a node knows of the leader.
type leaderTracker struct {
	nodeCtx     context.Context
	quorumError func() error

	mu sync.Mutex
	// last is the latest leader, or none. While timer is set, the node has lost touch with it.
	last, none *knownLeader
	// inQuorum ends when timer fires.
	inQuorum   context.Context
	loseQuorum context.CancelCauseFunc
	timer      *time.Timer
}

// start takes the node's own context, and what to say once it is cut off.
func (t *leaderTracker) start(nodeCtx context.Context, quorumError func() error) {
	t.nodeCtx = nodeCtx
	t.quorumError = quorumError
	t.none = &knownLeader{Context: nodeCtx, end: func() {}}
	t.last = t.none
	t.inQuorum, t.loseQuorum = context.WithCancelCause(nodeCtx)
	t.follow("", "")
}

func (t *leaderTracker) follow(id, address string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if id == "" {
		last := t.last
		loseQuorum := t.loseQuorum
		t.timer = time.AfterFunc(leaderTimeout, func() {
			loseQuorum(t.quorumError())
			last.end()
		})
		return
	}
	wasCutOff := t.timer != nil && !t.timer.Stop()
	t.timer = nil
	if wasCutOff {
		t.inQuorum, t.loseQuorum = context.WithCancelCause(t.nodeCtx)
	}
	if wasCutOff || t.last.id != id || t.last.address != address {
		t.last.end()
		t.last = &knownLeader{id: id, address: address}
		t.last.Context, t.last.end = context.WithCancel(t.nodeCtx)
	}
}

// current returns the leader, whose id is empty if there is none, and a context that ends when the node is cut off.
func (t *leaderTracker) current() (*knownLeader, context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer != nil {
		return t.none, t.inQuorum
	}
	return t.last, t.inQuorum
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
