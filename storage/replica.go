package storage

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/cockroachdb/pebble"
)

// replicate has a group applied on every node, this one included.
func (s *Store) replicate(t *LeaderTerm, commits []*Commit, proposals []*proposal) error {
	return s.cluster.Replicate(t, func(to io.Writer) error {
		w := recordWriter{bufio.NewWriter(to)}
		for i, commit := range commits {
			if err := w.commit(commit, proposals[i]); err != nil {
				return err
			}
		}
		return w.Flush()
	})
}

// LogIndex returns the entry of the cluster's log that has the last commit, or 0.
func (s *Store) LogIndex() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.latest.logIndex
}

// Apply writes and publishes a record that ends at an entry of the cluster's log. It needs no sync, since
// the log is durable, and after a crash it passes over what the store has kept. If it fails, the store halts.
func (s *Store) Apply(index, term uint64, record io.Reader) {
	s.applying.Lock()
	defer s.applying.Unlock()
	if index < s.latest.logIndex {
		return
	}
	t := s.term.Load()
	r := &recordReader{Reader: bufio.NewReader(record)}
	for _, err := r.Peek(1); err != io.EOF; _, err = r.Peek(1) { //nolint:errorlint // only the record's own end
		if err := s.applyNext(r, index, t != nil && t.Number == term); err != nil {
			s.folder.failed.fatal(fmt.Errorf("entry %d of the cluster's log: %w", index, err))
		}
	}
}

// Sync makes what has been applied durable without the cluster's log.
func (s *Store) Sync() {
	defer s.folder.failed.haltOnPanic()
	seq := s.Seq()
	err := s.folder.db.LogData(nil, pebble.Sync)
	if err == nil {
		err = s.folder.markDurable(seq)
	}
	if err != nil {
		s.folder.failed.fatal(err)
	}
}

// applyNext takes one commit from a record, which is own if this store numbered it.
func (s *Store) applyNext(r *recordReader, index uint64, own bool) (err error) {
	commit, bulk := r.commit(s.folder)
	defer bulk.discard()
	switch {
	case r.err != nil || commit.Seq <= s.latest.Seq:
		return r.err
	case commit.Seq != s.latest.Seq+1:
		return fmt.Errorf("commit %d cannot follow commit %d", commit.Seq, s.latest.Seq)
	case !own: // the others are for one of the leader's sessions
		commit.Messages = slices.DeleteFunc(commit.Messages, func(m *Message) bool { return m.Kind != Notify })
	}
	commit.logIndex = index
	commit.Catalog, err = catalogAfter(s.latest.Catalog, commit.WriteSet)
	if err == nil {
		err = s.apply(commit, bulk, false)
	}
	if err == nil {
		s.publish(commit)
	}
	return err
}
