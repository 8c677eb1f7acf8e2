package storage

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// MaxHistoryWrites bounds the writes remembered for open SERIALIZABLE
// transactions. One that outlives them fails when it commits.
const MaxHistoryWrites = 2_000_000

// history holds the recent write sets against which a SERIALIZABLE transaction
// is checked. If nothing that it read has changed by the time it commits, it
// could have run entirely at that moment, so commit order is a serial order.
// Transactions that only read need no check: a snapshot is a prefix of it.
type history struct {
	commits []*WriteSet // consecutive
	first   int64       // the number of commits[0]
	writes  int
	readers map[int64]int // open transactions by the number of their snapshot
}

var errReadChanged = sqlerr.New(sqlerr.SerializationFailure,
	"could not serialize access due to read/write dependencies among transactions").
	WithHint("The transaction might succeed if retried.")

// check refuses a proposal whose reads have changed. Only the pipeline
// changes commits, so check and add need no mutex.
func (h *history) check(p *proposal) error {
	if len(p.reads) == 0 {
		return nil
	}
	skip := p.readAt + 1 - h.first
	if skip < 0 || slices.ContainsFunc(h.commits[skip:], func(w *WriteSet) bool { return w.Touches(p.reads) }) {
		return errReadChanged
	}
	return nil
}

func (h *history) add(commit *Commit) {
	h.commits = append(h.commits, commit.WriteSet)
	h.writes += len(commit.Writes) + 1
}

// trimHistory forgets the commits that no reader needs. All have been published.
func (s *Store) trimHistory(h *history) {
	s.mu.Lock()
	defer s.mu.Unlock()
	published := h.first + int64(len(h.commits)) - 1
	unneeded := published
	for seq := range h.readers {
		unneeded = min(unneeded, seq)
	}
	for h.first <= published && (h.first <= unneeded || h.writes > MaxHistoryWrites) {
		h.writes -= len(h.commits[0].Writes) + 1
		h.commits[0] = nil
		h.commits = h.commits[1:]
		h.first++
	}
}

// pinHistory returns the latest snapshot and keeps the write sets that follow it.
func (s *Store) pinHistory(h *history) *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.readers == nil {
		h.readers = map[int64]int{}
	}
	h.readers[s.latest.Seq]++
	return s.latest.Retain()
}

func (s *Store) unpinHistory(h *history, seq int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h.readers[seq]--
	if h.readers[seq] == 0 {
		delete(h.readers, seq)
	}
}
