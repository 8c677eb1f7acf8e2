package cluster

import (
	"context"

	"github.com/hashicorp/raft"

	"github.com/eddydb/eddy/storage"
)

func (n *Node) leadsIn(term uint64) bool {
	return n.raft.State() == raft.Leader && n.raft.CurrentTerm() == term
}

// lead gives the store a tenure whenever Raft makes this node the leader. The last one outlives ctx, without its duties.
func (n *Node) lead(ctx context.Context, duties Duties) {
	elected := func() bool { return n.raft.State() == raft.Leader && len(n.voters()) >= int(n.founders.Load()) }
	for n.changes.await(ctx, elected) == nil && ctx.Err() == nil {
		term := n.raft.CurrentTerm()
		if n.raft.Barrier(0).Error() != nil || !n.leadsIn(term) { // after which every earlier record has been applied
			pause(ctx)
			continue
		}
		n.founders.Store(0)
		n.serve(ctx, n.Store.Lead(term), duties)
	}
}

func (n *Node) serve(ctx context.Context, t *storage.Tenure, duties Duties) {
	n.work.Go(func() {
		if n.changes.await(n.ctx, func() bool { return t.Over() || !n.leadsIn(t.Term) }) == nil {
			t.End()
			n.changes.announce()
		}
	})
	n.leases.Store(newLeaseTable(t, n.Store.Locks()))
	stop, err := duties(t)
	if err != nil {
		n.logger.Error("cannot take up the lead", "cause", err)
		t.End()
		pause(ctx)
		return
	}
	n.serving.Store(t)
	n.changes.announce()
	select {
	case <-t.Done():
	case <-ctx.Done():
	}
	if err := stop(); err != nil {
		n.logger.Error("cannot put down the lead", "cause", err)
	}
}

// confirm is AwaitCurrent on the leader, and is declined on any other node.
func (n *Node) confirm(ctx context.Context) error {
	// A follower may show a commit that this node has yet to apply.
	t, committed := n.serving.Load(), n.raft.CommitIndex()
	err := n.changes.await(ctx, func() bool {
		return t.Over() || (!n.replicating.Load() || n.machine.applied.Load() >= committed) && n.transport.leased(t.Term)
	})
	if err == nil && t.Over() {
		return errDeclined
	}
	return err
}
