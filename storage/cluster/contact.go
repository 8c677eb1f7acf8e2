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

// patience is how long a node goes without a leader, as during an election, before it counts as cut off.
const patience = 4 * silence

// reign is a time in which a node follows one leader, or none.
type reign struct {
	context.Context
	end         context.CancelFunc
	id, address string
}

// contact is what a node knows of the leader.
type contact struct {
	life   context.Context
	reason func() error

	mu    sync.Mutex
	reign *reign
	// inTouch ends when timer fires, which runs only without a leader.
	inTouch context.Context
	lose    context.CancelCauseFunc
	timer   *time.Timer
}

// start takes the node's own context, and what to say once it is cut off.
func (c *contact) start(life context.Context, reason func() error) {
	c.life, c.reason, c.reign = life, reason, &reign{end: func() {}}
	c.inTouch, c.lose = context.WithCancelCause(life)
	c.follow("", "")
}

func (c *contact) follow(id, address string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reign.end()
	c.reign = &reign{id: id, address: address}
	c.reign.Context, c.reign.end = context.WithCancel(c.life)
	if lose := c.lose; id == "" {
		c.timer = time.AfterFunc(patience, func() { lose(c.reason()) })
	} else if c.timer != nil && !c.timer.Stop() {
		c.inTouch, c.lose = context.WithCancelCause(c.life)
	}
	if id != "" {
		c.timer = nil
	}
}

func (c *contact) current() (*reign, context.Context) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reign, c.inTouch
}

// followLeaders keeps contact up to date with what Raft observes.
func (n *Node) followLeaders() {
	events := make(chan raft.Observation, 1) // one that is dropped finds another waiting
	observer := raft.NewObserver(events, false, nil)
	n.raft.RegisterObserver(observer)
	defer n.raft.DeregisterObserver(observer)
	for {
		address, id := n.raft.LeaderWithID()
		if leader, _ := n.contact.current(); leader.id != string(id) || leader.address != string(address) {
			n.contact.follow(string(id), string(address))
			if id == "" {
				n.logger.Info("the cluster has no leader")
			} else {
				n.logger.Info("the cluster has a leader", "node", id)
			}
		}
		n.changes.announce()
		select {
		case <-events:
		case <-n.ctx.Done():
			return
		}
	}
}

// InContact implements storage.Cluster.
func (n *Node) InContact(ctx context.Context) (context.Context, context.CancelFunc) {
	_, inTouch := n.contact.current()
	return both(ctx, inTouch)
}

// withLeader calls do with each leader in turn until it is not declined. The context that do is given ends with the reign.
func (n *Node) withLeader(ctx context.Context, do func(context.Context, *reign) error) error {
	for began := time.Now(); ; {
		leader, inTouch := n.contact.current()
		if leader.id != "" {
			within, stop := both(ctx, leader)
			err := do(within, leader)
			stop()
			if err != nil && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if !declined(err) && !errors.Is(err, context.Canceled) {
				return err
			}
		}
		if inTouch.Err() != nil || time.Since(began) > 2*patience { // the leader may be heard, and yet out of reach
			return n.errCutOff()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-leader.Done():
		case <-time.After(retryPause):
		}
	}
}

func (n *Node) errCutOff() error {
	return sqlerr.New(sqlerr.CannotConnectNow, "node \"%s\" is cut off from the majority of its cluster", n.ID()).
		WithDetail("%s", cmp.Or(n.directory.obstacle(), fmt.Sprintf("Its data, as of commit %d, may be out of date.", n.Store.Seq()))).WithHint("Connect to another node.")
}

// NotLeader implements storage.Cluster.
func (n *Node) NotLeader() error {
	leader, _ := n.contact.current()
	if leader.id == "" || leader.id == n.ID() {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot write on node \"%s\": the cluster is electing a leader", n.ID())
	}
	at := ""
	if address := n.directory.last(leader.id).ClientAddress; address != "" {
		at = " at " + address
	}
	return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot write on node \"%s\": the leader is \"%s\"%s", n.ID(), leader.id, at).
		WithHint("List all nodes in the connection string, with target_session_attrs=read-write.")
}
