package cluster

import (
	"context"
	"encoding/json"
	"errors"
)

// forwardedRequest is a storage.ForwardedRequest on its way to the leader.
type forwardedRequest struct {
	Name    string          `json:"name"`
	Request json.RawMessage `json:"request"`
}

type forwardedResponse struct {
	Answer json.RawMessage `json:"answer"`
	// Seq is the leader's latest commit afterwards.
	Seq int64 `json:"seq"`
}

// Forward implements storage.Cluster.
func (n *Node) Forward(ctx context.Context, name string, request []byte) ([]byte, error) {
	var done forwardedResponse
	err := n.withLeader(ctx, func(within context.Context, leader *knownLeader) (err error) {
		if leader.id == n.ID() {
			done, err = n.runForwarded(ctx, forwardedRequest{name, request})
			return err
		}
		done, err = forwardCall.send(within, n, leader.address, forwardedRequest{name, request})
		if errors.Is(err, errUnanswered) {
			return errOutcomeUnknown
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	ctx, stop := n.WhileInQuorum(ctx)
	defer stop()
	return done.Answer, n.awaitCommit(ctx, done.Seq)
}

func (n *Node) runForwarded(ctx context.Context, e forwardedRequest) (forwardedResponse, error) {
	if err := n.confirmLeadership(ctx); err != nil {
		return forwardedResponse{}, err
	}
	answer, err := n.Store.RunForwarded(ctx, e.Name, e.Request)
	if errors.Is(err, context.Canceled) { // the node is stopping, or the caller has gone
		err = errNotLeader
	}
	return forwardedResponse{answer, n.Store.Seq()}, err
}
