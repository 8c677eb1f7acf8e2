package storage

import (
	"context"
	"encoding/json"
	"io"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Cluster is what a store needs of the nodes that hold copies of it.
type Cluster interface {
	// ID returns this node's.
	ID() string
	// Has reports whether a node is a member.
	Has(id string) bool
	// Replicate has every node Apply the record that write gives, and returns once this one has.
	// If it fails, it ends the tenure.
	Replicate(t *Tenure, write func(io.Writer) error) error
	// Forward has the leader call RunErrand, and waits until this node has what that committed.
	Forward(ctx context.Context, errand string, request []byte) ([]byte, error)
	// AwaitCurrent returns once the store has every commit that any node had shown or acknowledged.
	AwaitCurrent(ctx context.Context) error
	// InContact returns a context that also ends when the node is cut off from the majority.
	InContact(ctx context.Context) (context.Context, context.CancelFunc)
	// NotLeader returns the error for a write on this node.
	NotLeader() error
}

// Replicated reports whether the store is a node's of a cluster.
func (s *Store) Replicated() bool { return s.cluster != nil }

// Node returns this node's ID, which is empty outside a cluster.
func (s *Store) Node() string {
	if s.cluster == nil {
		return ""
	}
	return s.cluster.ID()
}

// AnswersFor reports whether a node is this one or, on the leader, one that is no member.
func (s *Store) AnswersFor(node string) bool {
	return s.cluster == nil || node == s.cluster.ID() || s.Leading() && !s.cluster.Has(node)
}

// AwaitCurrent is the Cluster's. A store outside one is always current.
func (s *Store) AwaitCurrent(ctx context.Context) error {
	if s.cluster == nil {
		return nil
	}
	return s.cluster.AwaitCurrent(ctx)
}

// InContact is the Cluster's. A store outside one is never cut off.
func (s *Store) InContact(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.cluster == nil {
		return ctx, func() {}
	}
	return s.cluster.InContact(ctx)
}

// Errand is a change that any node may ask for and the leader makes. Its request and answer travel as JSON.
type Errand[Request, Answer any] func(context.Context, Request) (Answer, error)

// NewErrand returns a function that calls do on the leader. Every node must make the same
// errands, before it starts to serve the others.
func NewErrand[Request, Answer any](s *Store, name string, do Errand[Request, Answer]) Errand[Request, Answer] {
	if s.cluster == nil {
		return do
	}
	s.errands[name] = func(ctx context.Context, encoded []byte) ([]byte, error) {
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

// RunErrand makes a change that a node has forwarded.
func (s *Store) RunErrand(ctx context.Context, name string, request []byte) ([]byte, error) {
	if do := s.errands[name]; do != nil {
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
