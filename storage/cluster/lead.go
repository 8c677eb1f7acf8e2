package cluster

import (
	"context"

	"github.com/hashicorp/raft"

	"github.com/eddydb/eddy/storage"
)

func (n *Node) leadsIn(term uint64) bool {
	return n.raft.State() == raft.Leader && n.raft.CurrentTerm() == term
}

// lead gives the store a term whenever Raft makes this node the leader. The last one outlives ctx, without its services.
func (n *Node) lead(ctx context.Context, services LeaderServices) {
	elected := func() bool { return n.raft.State() == raft.Leader && len(n.voters()) >= int(n.expectedVoters.Load()) }
	for n.stateChanged.await(ctx, elected) == nil && ctx.Err() == nil {
		term := n.raft.CurrentTerm()
		if n.raft.Barrier(0).Error() != nil || !n.leadsIn(term) { // after which every earlier record has been applied
			pause(ctx)
			continue
		}
		n.expectedVoters.Store(0)
		n.serve(ctx, n.Store.Lead(term), services)
	}
}

func (n *Node) serve(ctx context.Context, t *storage.LeaderTerm, services LeaderServices) {
	n.work.Go(func() {
		if n.stateChanged.await(n.ctx, func() bool { return t.Over() || !n.leadsIn(t.Number) }) == nil {
			t.End()
			n.stateChanged.broadcast()
		}
	})
	n.leases.Store(newLeaseTable(t, n.Store.Locks()))
	stop, err := services(t)
	if err != nil {
		n.logger.Error("cannot start the leader's services", "cause", err)
		t.End()
		pause(ctx)
		return
	}
	n.serving.Store(t)
	n.stateChanged.broadcast()
	select {
	case <-t.Done():
	case <-ctx.Done():
	}
	if err := stop(); err != nil {
		n.logger.Error("cannot stop the leader's services", "cause", err)
	}
}

// confirmLeadership is AwaitCurrent on the leader, and is declined on any other node.
func (n *Node) confirmLeadership(ctx context.Context) error {
	// A follower may show a commit that this node has yet to apply.
	t, committed := n.serving.Load(), n.raft.CommitIndex()
	err := n.stateChanged.await(ctx, func() bool {
		return t.Over() || (!n.replicating.Load() || n.stateMachine.applied.Load() >= committed) && n.transport.leased(t.Number)
	})
	if err == nil && t.Over() {
		return errNotLeader
	}
	return err
}
