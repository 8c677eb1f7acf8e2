package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
)

// inquiry is one question to the leader, for all who asked before it was sent.
type inquiry struct {
	answered chan struct{}
	// seq is the leader's latest commit.
	seq int64
	err error
}

type inquiries struct {
	mu   sync.Mutex
	next *inquiry // nil while nobody waits for it
	due  chan struct{}
}

func (q *inquiries) join() *inquiry {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.next == nil {
		q.next = &inquiry{answered: make(chan struct{})}
		q.due <- struct{}{}
	}
	return q.next
}

func (q *inquiries) take() (next *inquiry) {
	q.mu.Lock()
	defer q.mu.Unlock()
	next, q.next = q.next, nil
	return next
}

func (n *Node) answerInquiries() {
	for {
		select {
		case <-n.ctx.Done():
			return
		case <-n.inquiries.due:
		}
		q := n.inquiries.take()
		q.err = n.withLeader(n.ctx, func(ctx context.Context, leader *reign) (err error) {
			if leader.id == n.ID() {
				return n.confirm(ctx)
			}
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			latest, err := currentCall.ask(ctx, n, leader.address, struct{}{})
			if err != nil {
				return errDeclined
			}
			q.seq = latest.Seq
			n.directory.note(latest)
			return nil
		})
		close(q.answered)
	}
}

// AwaitCurrent implements storage.Cluster.
func (n *Node) AwaitCurrent(ctx context.Context) error {
	if err := n.confirm(ctx); !errors.Is(err, errDeclined) {
		return err
	}
	ctx, stop := n.InContact(ctx)
	defer stop()
	q := n.inquiries.join()
	select {
	case <-q.answered:
	case <-ctx.Done():
		if _, inTouch := n.contact.current(); inTouch.Err() != nil {
			return n.errCutOff() // as things stand now
		}
		return context.Cause(ctx)
	}
	if q.err != nil {
		return q.err
	}
	return n.reach(ctx, q.seq)
}

// reach waits until the store has a commit.
func (n *Node) reach(ctx context.Context, seq int64) error {
	return n.changes.await(ctx, func() bool { return n.Store.Seq() >= seq })
}

type errand struct {
	Name    string          `json:"name"`
	Request json.RawMessage `json:"request"`
}

type receipt struct {
	Answer json.RawMessage `json:"answer"`
	// Seq is the leader's latest commit afterwards.
	Seq int64 `json:"seq"`
}

// Forward implements storage.Cluster.
func (n *Node) Forward(ctx context.Context, name string, request []byte) ([]byte, error) {
	var done receipt
	err := n.withLeader(ctx, func(within context.Context, leader *reign) (err error) {
		if leader.id == n.ID() {
			done, err = n.runErrand(ctx, errand{name, request})
		} else if done, err = errandCall.ask(within, n, leader.address, errand{name, request}); errors.Is(err, errUnanswered) {
			return errOutcomeUnknown
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	ctx, stop := n.InContact(ctx)
	defer stop()
	return done.Answer, n.reach(ctx, done.Seq)
}

func (n *Node) runErrand(ctx context.Context, e errand) (receipt, error) {
	if err := n.confirm(ctx); err != nil {
		return receipt{}, err
	}
	answer, err := n.Store.RunErrand(ctx, e.Name, e.Request)
	if errors.Is(err, context.Canceled) { // the node is stopping, or the caller has gone
		err = errDeclined
	}
	return receipt{answer, n.Store.Seq()}, err
}
