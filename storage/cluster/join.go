package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/raft"
)

const (
	// joinPause comes between two attempts to join.
	joinPause = 200 * time.Millisecond
	// joinWarningDelay is how long a node tries before it logs what is in its way.
	joinWarningDelay = 3 * time.Second
)

var errNoLeader = errors.New("the cluster has no leader")

// joinRequest is a node's request to be a member as it describes itself. Every start makes one.
type joinRequest struct {
	status
	// CaughtUp is set once it has the entries up to an earlier joinResponse's Index. Only then does it get a vote.
	CaughtUp bool `json:"caught_up,omitempty"`
	// Password is Options.Password, from a node without a secret that is not yet a member.
	Password string `json:"password,omitempty"`
}

type joinResponse struct {
	Cluster string `json:"cluster"`
	Index   uint64 `json:"index"`
}

// join tries until the node has its place in a cluster.
func (n *Node) join(ctx context.Context) {
	began := time.Now()
	for {
		err := n.tryToJoin(ctx)
		if err == nil || ctx.Err() != nil {
			n.statusCache.setJoinFailure("")
			return
		}
		// Nodes start one after another, and then hold an election.
		if time.Since(began) > joinWarningDelay && n.statusCache.setJoinFailure(fmt.Sprintf("It is waiting to join: %v.", err)) {
			n.logger.Warn("waiting to join the cluster", "cause", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(joinPause):
		}
	}
}

func (n *Node) tryToJoin(ctx context.Context) error {
	leader, err := n.findLeader(ctx)
	if err != nil {
		return err
	}
	apply := func(caughtUp bool) (joinResponse, error) {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		a := joinRequest{status: n.status(), CaughtUp: caughtUp}
		if n.options.Secret == "" && a.Cluster == "" {
			a.Password = n.options.Password
		}
		return admitCall.send(ctx, n, leader, a)
	}
	admitted, err := apply(false)
	if err == nil {
		err = n.setClusterID(admitted.Cluster)
	}
	for err == nil && n.raft.AppliedIndex() < admitted.Index {
		if !pause(ctx) {
			return ctx.Err()
		}
	}
	if err == nil {
		_, err = apply(true)
	}
	if err == nil { // so that whatever this node sends has a higher number than anything before it started
		err = n.Store.Touch(ctx)
	}
	return err
}

func (n *Node) setClusterID(cluster string) error {
	if cluster == n.network.clusterID() {
		return nil
	}
	if err := n.log.Set(clusterKey, []byte(cluster)); err != nil {
		return err
	}
	n.network.admit(cluster)
	return nil
}

// findLeader returns the address of the leader. If it is clear that there is no cluster, one node bootstraps it.
func (n *Node) findLeader(ctx context.Context) (address string, err error) {
	self := n.status()
	if self.Leader != "" && self.Cluster != "" {
		return self.Leader, nil
	}
	addresses := slices.Concat(n.options.Join, n.addresses())
	addresses = slices.DeleteFunc(addresses, func(address string) bool { return address == self.Address })
	peers, unanswered := n.pollStatus(ctx, statusTimeout, addresses...)
	exists := self.Cluster != ""
	var mismatch error
	for _, peer := range peers {
		if err := peer.checkFormat(); err != nil {
			mismatch = err
			continue
		}
		if peer.Leader != "" && (self.Cluster == "" || peer.Cluster == self.Cluster) {
			return peer.Leader, nil
		}
		exists = exists || peer.Cluster != ""
	}
	if exists || unanswered != nil || mismatch != nil { // a node that is left out may hold a cluster's data
		return "", cmp.Or(mismatch, unanswered, errNoLeader)
	}
	peers = append(peers, self)
	chosen, voters, err := chooseBootstrapNode(peers)
	if err == nil && chosen == self.ID {
		err = n.bootstrap(voters)
	}
	return "", cmp.Or(err, errNoLeader)
}

// chooseBootstrapNode returns the node that has data or, if none has, the first voter.
func chooseBootstrapNode(nodes []status) (chosen string, voters int, err error) {
	slices.SortFunc(nodes, func(a, b status) int { return cmp.Or(cmp.Compare(b.Seq, a.Seq), cmp.Compare(a.ID, b.ID)) })
	nodes = slices.CompactFunc(nodes, func(a, b status) bool { return a.ID == b.ID && a.Address == b.Address })
	for i, node := range nodes {
		switch {
		case slices.ContainsFunc(nodes[:i], func(other status) bool { return other.ID == node.ID }):
			return "", 0, fmt.Errorf("two nodes have the ID %q", node.ID)
		case node.Seq > 0 && i > 0:
			return "", 0, fmt.Errorf("nodes %q and %q both have data: all but one must start with an empty folder", nodes[0].ID, node.ID)
		case node.Seq > 0 && node.NonVoter:
			return "", 0, fmt.Errorf("node %q has data, so it must be a voter", node.ID)
		case !node.NonVoter:
			chosen = cmp.Or(chosen, node.ID)
			voters++
		}
	}
	if chosen == "" {
		err = errors.New("every node is a non-voter")
	}
	return chosen, voters, err
}

// bootstrap makes this node a cluster of one, which commits nothing until it has so many voters.
func (n *Node) bootstrap(voters int) error {
	n.expectedVoters.Store(int32(voters))
	alone := raft.Configuration{Servers: []raft.Server{{ID: raft.ServerID(n.ID()), Address: raft.ServerAddress(n.options.Advertise)}}}
	if err := n.raft.BootstrapCluster(alone).Error(); err != nil && !errors.Is(err, raft.ErrCantBootstrap) { // as after a crash just here
		return err
	}
	n.logger.Info("founded a cluster", "voters", voters)
	return n.setClusterID(rand.Text())
}
