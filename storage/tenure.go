package storage

import (
	"context"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Tenure is a time in which this store alone numbers commits. Outside a cluster, that is as long as it
// is open. It holds all that numbering remembers, so none of that outlives a commit of unknown outcome.
type Tenure struct {
	// Context ends with the tenure.
	context.Context
	// Term is Raft's.
	Term uint64

	end       context.CancelFunc
	history   history
	logWriter logWriter
	counters  counters
}

var errLeaderChanged = sqlerr.New(sqlerr.SerializationFailure, "the leader has changed since the transaction began").
	WithHint("The transaction might succeed if retried.")

// Lead begins a tenure. The store must have every earlier commit.
func (s *Store) Lead(term uint64) *Tenure {
	t := &Tenure{Term: term}
	t.Context, t.end = context.WithCancel(context.Background())
	t.history.first = s.Seq() + 1
	t.logWriter.heads = map[schema.ID]LogHead{}
	s.tenure.Store(t)
	return t
}

// End refuses all further commits of the transactions that began in the tenure.
func (t *Tenure) End() { t.end() }

// Over reports whether the tenure has ended, or is nil.
func (t *Tenure) Over() bool { return t == nil || t.Err() != nil }

// Leading reports whether a transaction that began now could commit.
func (s *Store) Leading() bool { return !s.tenure.Load().Over() }

// Resign gives back what counters have reserved, and ends the tenure.
func (s *Store) Resign() error {
	t := s.tenure.Load()
	if t.Over() {
		return nil
	}
	defer t.End()
	return s.saveCounters(t)
}

// Tenure returns the one in which the transaction began, which may be nil.
func (tx *Tx) Tenure() *Tenure { return tx.tenure }

// CheckLeading refuses a transaction that could not commit a write.
func (tx *Tx) CheckLeading() error { return tx.store.checkTenure(tx.tenure) }

func (s *Store) checkTenure(t *Tenure) error {
	switch {
	case !t.Over():
		return nil
	case s.Leading():
		return errLeaderChanged
	}
	return s.cluster.NotLeader()
}
