package storage

import (
	"context"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// LeaderTerm is a period in which this store alone numbers commits. Outside a cluster, it lasts as long as the store
// is open. All the state that the pipeline keeps between commits belongs to it, so that after a commit of unknown
// outcome, which ends the term, that state is read afresh.
type LeaderTerm struct {
	// Context ends with the term.
	context.Context
	// Number is Raft's number for the term, or 0 outside a cluster.
	Number uint64

	end       context.CancelFunc
	history   history
	logWriter logWriter
	counters  counters
}

var errLeaderChanged = sqlerr.New(sqlerr.SerializationFailure, "the leader has changed since the transaction began").
	WithHint("The transaction might succeed if retried.")

// Lead begins a term. The store must have every earlier commit.
func (s *Store) Lead(number uint64) *LeaderTerm {
	t := &LeaderTerm{Number: number}
	t.Context, t.end = context.WithCancel(context.Background())
	t.history.start(s)
	t.logWriter.heads = map[schema.ID]LogHead{}
	s.term.Store(t)
	return t
}

// End refuses all further commits of the transactions that began in the term.
func (t *LeaderTerm) End() {
	t.end()
	t.history.close()
}

// Over reports whether the term has ended, or is nil.
func (t *LeaderTerm) Over() bool { return t == nil || t.Err() != nil }

// Leading reports whether a transaction that began now could commit.
func (s *Store) Leading() bool { return !s.term.Load().Over() }

// Resign gives back what counters have reserved, and ends the term.
func (s *Store) Resign() error {
	t := s.term.Load()
	if t.Over() {
		return nil
	}
	defer t.End()
	return s.saveCounters(t)
}

// LeaderTerm returns the term in which the transaction began, which may be nil.
func (tx *Tx) LeaderTerm() *LeaderTerm { return tx.term }

// CheckLeading refuses a transaction that could not commit a write.
func (tx *Tx) CheckLeading() error { return tx.store.checkTerm(tx.term) }

func (s *Store) checkTerm(t *LeaderTerm) error {
	switch {
	case !t.Over():
		return nil
	case s.Leading():
		return errLeaderChanged
	}
	return s.cluster.NotLeader()
}
