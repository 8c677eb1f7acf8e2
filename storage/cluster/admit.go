package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/raft"
)

// admit is the leader's answer to a joinRequest.
func (n *Node) admit(ctx context.Context, a joinRequest) (joinResponse, error) {
	n.admitting.Lock()
	defer n.admitting.Unlock()
	if n.raft.State() != raft.Leader || n.network.clusterID() == "" {
		return joinResponse{}, errNotLeader
	}
	if err := a.checkFormat(); err != nil {
		return joinResponse{}, err
	}
	id, address := raft.ServerID(a.ID), raft.ServerAddress(a.Address)
	known, isMember := n.member(a.ID)
	var err error
	switch {
	case a.Cluster == "":
		err = n.admitNew(ctx, a)
	case a.Cluster != n.network.clusterID():
		err = errors.New("the node's folder is from another cluster")
	case !isMember:
		err = errors.New("the node has been removed from the cluster: empty its data folder to join again")
	case known.Address != address:
		err = n.reconfigure(n.raft.AddNonvoter(id, address, 0, 0)) // which leaves it a vote that it has
	case a.NonVoter && known.Suffrage == raft.Voter:
		err = n.reconfigure(n.raft.DemoteVoter(id, 0, 0))
	case !a.NonVoter && known.Suffrage != raft.Voter && a.CaughtUp:
		err = n.reconfigure(n.raft.AddVoter(id, address, 0, 0))
	}
	n.statusCache.note(a.status)
	return joinResponse{n.network.clusterID(), n.raft.CommitIndex()}, err
}

// admitNew adds a node without a vote. If it is a member that has lost its folder, it has forgotten what
// it voted for and acknowledged. So it is removed first, and until then it lets no Raft connection in.
func (n *Node) admitNew(ctx context.Context, a joinRequest) error {
	if n.options.Secret == "" && !n.options.Admits(n.Store.Catalog(), a.Password) {
		return errors.New("the cluster has no EDDY_CLUSTER_SECRET, so a new node needs the superuser's password in EDDY_PASSWORD")
	}
	if a.Seq > 0 {
		return errors.New("the node has data of its own: only an empty folder can join a cluster")
	}
	if err := n.truncateBootstrapLog(); err != nil {
		return err
	}
	id := raft.ServerID(a.ID)
	if known, isMember := n.member(a.ID); isMember {
		holders, _ := n.pollStatus(ctx, absenceTimeout, string(known.Address))
		if len(holders) > 0 && holders[0].ID == a.ID && holders[0].Cluster != "" {
			return fmt.Errorf("the node at %s has the ID %q", known.Address, a.ID)
		}
		if err := n.reconfigure(n.raft.RemoveServer(id, 0, 0)); err != nil {
			return err
		}
	}
	n.logger.Info("a node is joining", "node", a.ID, "address", a.Address)
	return n.reconfigure(n.raft.AddNonvoter(id, raft.ServerAddress(a.Address), 0, 0))
}

// truncateBootstrapLog drops the start of the log, so that every node begins with a snapshot:
// what the first node's folder held before the cluster was bootstrapped is in no entry.
func (n *Node) truncateBootstrapLog() error {
	if first, err := n.log.FirstIndex(); err != nil || first != 1 {
		return err
	}
	if err := n.raft.Barrier(0).Error(); err != nil {
		return err
	}
	return n.snapshot(0)
}
