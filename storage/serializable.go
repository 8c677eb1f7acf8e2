package storage

import (
	"slices"
	"sync"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// historiesInBudget says which fraction of the memory budget the history may take.
const historiesInBudget = 8

// history holds the recent write sets against which a SERIALIZABLE transaction
// is checked. If nothing that it read has changed by the time it commits, it
// could have run entirely at that moment, so commit order is a serial order.
// Transactions that only read need no check: a snapshot is a prefix of it.
//
// Past its share of memory, the oldest write sets are summarized to the indexes that they
// write, and then forgotten. Both can only add serialization failures, and never hide one.
type history struct {
	store *Store

	mu      sync.Mutex
	commits []historyEntry // consecutive
	first   int64          // the number of commits[0]
	// summarized counts the leading commits that are summaries.
	summarized int
	readers    map[int64]int // open transactions by the number of their snapshot
	// size is what commits take, and counted what the budget has been told of that.
	size, counted int
	limit         int64
}

type historyEntry struct {
	writes *WriteSet
	size   int
}

var errReadChanged = sqlerr.New(sqlerr.SerializationFailure,
	"could not serialize access due to read/write dependencies among transactions").
	WithHint("The transaction might succeed if retried.")

func (h *history) start(s *Store) {
	h.store = s
	h.first = s.Seq() + 1
	h.readers = map[int64]int{}
	h.limit = s.memory.Limit() / historiesInBudget
}

// close gives the history's memory back. From then on it keeps nothing.
func (h *history) close() {
	h.mu.Lock()
	h.limit = 0
	h.mu.Unlock()
	h.trim()
}

// check refuses a proposal whose reads have changed.
func (h *history) check(p *proposal) error {
	if len(p.reads) == 0 {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	skip := p.readAt + 1 - h.first
	if skip < 0 || slices.ContainsFunc(h.commits[skip:], func(e historyEntry) bool { return e.writes.Touches(p.reads) }) {
		return errReadChanged
	}
	return nil
}

// add takes the next commit. A call of trim must follow once that is published, or has failed.
func (h *history) add(commit *Commit) {
	size := commit.memorySize()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.commits = append(h.commits, historyEntry{commit.WriteSet, size})
	h.size += size
}

// trim forgets the commits that no reader needs, and keeps the rest within the limit.
func (h *history) trim() {
	h.mu.Lock()
	defer h.mu.Unlock()
	unneeded := h.store.Seq() // a reader that has yet to begin will need only later ones
	for seq := range h.readers {
		unneeded = min(unneeded, seq)
	}
	for len(h.commits) > 0 && h.first <= unneeded {
		h.forgetOldest()
	}
	for int64(h.size) > h.limit {
		if h.summarized < len(h.commits) {
			h.summarizeNext()
		} else {
			h.forgetOldest()
		}
	}
	if h.size != h.counted {
		h.store.memory.Record(h.size - h.counted)
		h.counted = h.size
	}
}

func (h *history) forgetOldest() {
	h.size -= h.commits[0].size
	h.commits[0] = historyEntry{}
	h.commits = h.commits[1:]
	h.first++
	h.summarized = max(h.summarized-1, 0)
}

func (h *history) summarizeNext() {
	entry := &h.commits[h.summarized]
	h.summarized++
	summary := entry.writes.summary()
	size := summary.memorySize()
	h.size += size - entry.size
	*entry = historyEntry{summary, size}
}

// pinAgain is pin for a snapshot that another reader has pinned.
func (h *history) pinAgain(seq int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.readers[seq]++
}

// pin returns the latest snapshot and keeps the write sets that follow it.
func (h *history) pin() *Snapshot {
	h.mu.Lock()
	defer h.mu.Unlock()
	latest := h.store.Latest()
	h.readers[latest.Seq]++
	return latest
}

func (h *history) unpin(seq int64) {
	h.mu.Lock()
	h.readers[seq]--
	last := h.readers[seq] == 0
	if last {
		delete(h.readers, seq)
	}
	h.mu.Unlock()
	if last {
		h.trim()
	}
}
