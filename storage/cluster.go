package storage

import (
	"context"
	"encoding/json"
	"io"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Cluster is what a store needs of the nodes that hold copies of it.
type Cluster interface {
	// ID returns this node's ID.
	ID() string
	// Has reports whether a node is a member.
	Has(id string) bool
	// Replicate has every node Apply the record that write gives, and returns once this one has.
	// If it fails, it ends the term.
	Replicate(t *LeaderTerm, write func(io.Writer) error) error
	// Forward has the leader call RunForwarded, and waits until this node has what that committed.
	Forward(ctx context.Context, name string, request []byte) ([]byte, error)
	// AwaitCurrent returns once the store has every commit that any node had shown or acknowledged.
	AwaitCurrent(ctx context.Context) error
	// WhileInQuorum returns a context that also ends when the node is cut off from the majority.
	WhileInQuorum(ctx context.Context) (context.Context, context.CancelFunc)
	// NotLeader returns the error for a write on this node.
	NotLeader() error
}

// Replicated reports whether the store belongs to a node of a cluster.
func (s *Store) Replicated() bool { return s.cluster != nil }

// Node returns this node's ID, which is empty outside a cluster.
func (s *Store) Node() string {
	if s.cluster == nil {
		return ""
	}
	return s.cluster.ID()
}

// ResponsibleFor reports whether this store must clean up after a node: after itself and, on the leader, after former members.
func (s *Store) ResponsibleFor(node string) bool {
	return s.cluster == nil || node == s.cluster.ID() || s.Leading() && !s.cluster.Has(node)
}

// AwaitCurrent calls Cluster.AwaitCurrent. A store outside a cluster is always current.
func (s *Store) AwaitCurrent(ctx context.Context) error {
	if s.cluster == nil {
		return nil
	}
	return s.cluster.AwaitCurrent(ctx)
}

// WhileInQuorum calls Cluster.WhileInQuorum. A store outside a cluster is never cut off.
func (s *Store) WhileInQuorum(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.cluster == nil {
		return ctx, func() {}
	}
	return s.cluster.WhileInQuorum(ctx)
}

// ForwardedRequest asks the leader, from any node, to make a change. The request and the answer travel as JSON.
type ForwardedRequest[Request, Answer any] func(context.Context, Request) (Answer, error)

// NewForwardedRequest returns a function that calls do on the leader. Every node must register the
// same names, before it starts to serve the others.
func NewForwardedRequest[Request, Answer any](
	s *Store, name string, do ForwardedRequest[Request, Answer],
) ForwardedRequest[Request, Answer] {
	if s.cluster == nil {
		return do
	}
	s.handlers[name] = func(ctx context.Context, encoded []byte) ([]byte, error) {
		var request Request
		if err := json.Unmarshal(encoded, &request); err != nil {
			return nil, err
		}
		answer, err := do(ctx, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(answer)
	}
	return func(ctx context.Context, request Request) (answer Answer, _ error) {
		encoded, err := json.Marshal(request)
		if err == nil {
			encoded, err = s.cluster.Forward(ctx, name, encoded)
		}
		if err == nil {
			err = json.Unmarshal(encoded, &answer)
		}
		return answer, err
	}
}

// RunForwarded makes a change that a node has forwarded.
func (s *Store) RunForwarded(ctx context.Context, name string, request []byte) ([]byte, error) {
	if do := s.handlers[name]; do != nil {
		return do(ctx, request)
	}
	return nil, sqlerr.Unsupported("forwarding \"%s\" to this leader", name)
}

// Declined reports whether a commit has had no effect because this node does not lead, or did not throughout.
func Declined(err error) bool {
	return err != nil && (sqlerr.From(err) == errLeaderChanged || sqlerr.Is(err, sqlerr.ReadOnlyTransaction))
}

// Leaderless reports whether something has failed only because the cluster has lost or changed its leader.
func Leaderless(err error) bool {
	return Declined(err) || sqlerr.Is(err, sqlerr.CannotConnectNow) || sqlerr.Is(err, sqlerr.TransactionResolutionUnknown)
}
