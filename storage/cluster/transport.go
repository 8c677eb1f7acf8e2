package cluster

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
)

const (
	// leaseLength is how long a follower's answer lets the leader read. A follower votes for nobody
	// else within heartbeatTimeout of hearing from it, and the difference allows for clocks that run apart.
	leaseLength = heartbeatTimeout * 2 / 3

	// repeatPause is for how long after a node's last answer it is not told again what it knows.
	repeatPause = 50 * time.Millisecond

	rpcTimeout = 5 * time.Second
	// pooledConnections are kept to each node: one for entries and one for heartbeats.
	pooledConnections = 2
)

// transport is Raft's own, which also notes who has answered the leader, and when.
//
// Raft's VerifyLeader cannot stand in for that. It counts non-voters, and answers to heartbeats
// that were sent before the question, which a leader that has been paused finds waiting.
type transport struct {
	*raft.NetworkTransport
	node *Node

	mu      sync.Mutex
	answers map[raft.ServerID]answer
}

// answer is the latest request that a node has accepted.
type answer struct {
	term uint64
	sent time.Time
	// lastPosition is the last request other than a heartbeat, if that had no entries.
	lastPosition position
}

// position is what a request without entries says: where the log ends, and how much of it is committed.
type position struct{ term, last, committed uint64 }

func newTransport(n *Node, logger hclog.Logger) *transport {
	network := raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream:                  n.network.rafts,
		Logger:                  logger,
		Timeout:                 rpcTimeout,
		MaxPool:                 pooledConnections,
		MaxRPCsInFlight:         1, // without pipelining, every request goes through AppendEntries
		MsgpackUseNewTimeFormat: true,
	})
	return &transport{NetworkTransport: network, node: n, answers: map[raft.ServerID]answer{}}
}

func (t *transport) AppendEntries(
	id raft.ServerID, target raft.ServerAddress, request *raft.AppendEntriesRequest, response *raft.AppendEntriesResponse,
) error {
	last := t.answerOf(id)
	next := answer{term: request.Term, sent: time.Now(), lastPosition: last.lastPosition}
	heartbeat := request.PrevLogEntry == 0 && len(request.Entries) == 0
	if len(request.Entries) == 0 && !heartbeat {
		// Raft repeats itself after each commitDelay, which would keep an idle cluster busy.
		next.lastPosition = position{request.Term, request.PrevLogEntry, request.LeaderCommitIndex}
		if next.lastPosition == last.lastPosition && next.sent.Sub(last.sent) < repeatPause {
			*response = raft.AppendEntriesResponse{Term: request.Term, LastLog: request.PrevLogEntry, Success: true}
			return nil
		}
	}
	err := t.NetworkTransport.AppendEntries(id, named(id, target), request, response)
	if err != nil && !heartbeat {
		t.awaitHeartbeat(id, request.Term)
	} else if err == nil && response.Success {
		t.note(id, next)
	}
	return err
}

func (t *transport) answerOf(id raft.ServerID) answer {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.answers[id]
}

func (t *transport) InstallSnapshot(
	id raft.ServerID, target raft.ServerAddress,
	request *raft.InstallSnapshotRequest, response *raft.InstallSnapshotResponse, data io.Reader,
) error {
	return t.NetworkTransport.InstallSnapshot(id, named(id, target), request, response, data)
}

// awaitHeartbeat holds back a failure until the node answers a heartbeat. Raft doubles its pause
// after each, and would leave a node that has been down waiting for ten seconds.
func (t *transport) awaitHeartbeat(id raft.ServerID, term uint64) {
	n := t.node
	failed := time.Now()
	ctx, cancel := context.WithTimeout(n.ctx, time.Minute)
	defer cancel()
	_ = n.stateChanged.await(ctx, func() bool {
		return t.answerOf(id).sent.After(failed) || !n.leadsIn(term) || !n.Has(string(id))
	})
}

func (t *transport) note(id raft.ServerID, a answer) {
	defer t.node.stateChanged.broadcast()
	t.mu.Lock()
	defer t.mu.Unlock()
	if a.sent.After(t.answers[id].sent) {
		t.answers[id] = a
	}
}

// leased reports whether this node holds the leader's lease in a term, so that no other can have been elected since.
func (t *transport) leased(term uint64) bool {
	voters := t.node.voters()
	granted := 0
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, voter := range voters {
		a := t.answers[voter.ID]
		if string(voter.ID) == t.node.ID() || a.term == term && time.Since(a.sent) < leaseLength {
			granted++
		}
	}
	return granted > len(voters)/2 && t.node.leadsIn(term) // or it may have given its own vote away
}

// A pooled connection to a node that has restarted fails once, which must not cost an election.

func (t *transport) RequestPreVote(
	id raft.ServerID, target raft.ServerAddress, request *raft.RequestPreVoteRequest, response *raft.RequestPreVoteResponse,
) error {
	return retryStaleConnections(func() error { return t.NetworkTransport.RequestPreVote(id, named(id, target), request, response) })
}

func (t *transport) RequestVote(
	id raft.ServerID, target raft.ServerAddress, request *raft.RequestVoteRequest, response *raft.RequestVoteResponse,
) error {
	return retryStaleConnections(func() error { return t.NetworkTransport.RequestVote(id, named(id, target), request, response) })
}

func (t *transport) TimeoutNow(
	id raft.ServerID, target raft.ServerAddress, request *raft.TimeoutNowRequest, response *raft.TimeoutNowResponse,
) error {
	return retryStaleConnections(func() error { return t.NetworkTransport.TimeoutNow(id, named(id, target), request, response) })
}

func retryStaleConnections(call func() error) error {
	err := call()
	for stale := 0; err != nil && stale < pooledConnections; stale++ {
		err = call()
	}
	return err
}
