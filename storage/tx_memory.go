package storage

import (
	"github.com/eddydb/eddy/sql/memory"
)

const (
	// MaxWriteBuffer bounds the writes that a transaction keeps in memory, however large the budget is.
	MaxWriteBuffer = 512 << 20

	// writeOverhead estimates what a write takes beyond its key and values.
	writeOverhead = 160
	// savepointOverhead estimates the nodes of the write buffer that are copied because a savepoint shares them.
	savepointOverhead = 4 << 10
	// uncountedPinned is how much of a transaction's pinned memory the budget leaves out, so that
	// the server's own small transactions, and those that free memory, go on when it is full.
	uncountedPinned = 8 << 10
)

// footprint estimates the memory that a transaction's changes take. A savepoint restores it.
type footprint struct {
	// spillable counts the users' rows, index entries and row changes that are in memory.
	spillable int
	// pinned counts what cannot move to disk: definitions, the server's own rows, notifications and the like.
	pinned int
	// intentBytes is the part of pinned that has been taken for intents.
	intentBytes int
	// spills counts the times that the spillable part has moved to disk.
	spills int
}

// txMemory is a transaction's part of the budget. Its locks have an account of their own.
type txMemory struct {
	// There are two accounts because the budget grants spillable memory by what the same account holds.
	spillable, pinned memory.Account
	// savepoint describes the innermost savepoint that is in force.
	savepoint savedFootprint
}

// savedFootprint describes a savepoint, which keeps its version of the write buffer in memory even after that has spilled.
type savedFootprint struct {
	footprint
	// retained is what the savepoints around it kept in this way, when it was made.
	retained int
}

func (w Write) size() int { return len(w.Key) + len(w.Old) + len(w.Value) + writeOverhead }

// count adds to the part of the footprint that a key belongs to.
func (f *footprint) count(key []byte, bytes int) {
	if isBulkKey(key) {
		f.spillable += bytes
	} else {
		f.pinned += bytes
	}
}

// Reserve counts memory that the caller keeps for the transaction and that cannot spill. It fails with 53200 if the budget
// has no room. The memory counts until Unreserve, a rollback to an earlier savepoint, or the end of the transaction.
func (tx *Tx) Reserve(bytes int) error {
	tx.pinned += bytes
	return tx.reservePinned()
}

// Unreserve gives back memory that Reserve has counted.
func (tx *Tx) Unreserve(bytes int) {
	tx.pinned -= bytes
	tx.settleAccounts()
}

// SetInnermostSavepoint names the latest of the savepoints that outlast their statement, or the zero Savepoint if
// there is none. It must follow each change to those, so that the memory that they keep is counted.
func (tx *Tx) SetInnermostSavepoint(saved *Savepoint) {
	tx.memory.savepoint = savedFootprint{footprint: saved.footprint, retained: saved.retained}
	tx.settleAccounts()
}

// retainedBySavepoints returns the memory that only savepoints keep.
func (tx *Tx) retainedBySavepoints() int {
	saved := &tx.memory.savepoint
	if saved.spills == tx.spills {
		return saved.retained
	}
	return saved.retained + saved.spillable
}

func (tx *Tx) pinnedToCount() int { return max(tx.pinned+tx.retainedBySavepoints()-uncountedPinned, 0) }

func (tx *Tx) reservePinned() error {
	missing := tx.pinnedToCount() - tx.memory.pinned.Used()
	if missing <= 0 {
		return nil
	}
	return tx.memory.pinned.Grow(missing)
}

// reserveOrSpill must follow any growth of the footprint. It takes that from the budget, or else spills.
func (tx *Tx) reserveOrSpill() error {
	if tx.spillable > tx.store.transactionMemory || !tx.tryReserveSpillable(tx.spillable) {
		if err := tx.spill(); err != nil {
			return err
		}
	}
	return tx.reservePinned()
}

// reserveForCommit takes from the budget the copies that a commit makes of the writes in memory: its write set, its events
// and Pebble's batch. If there is no room it spills, so that the commit streams them from disk.
func (tx *Tx) reserveForCommit() error {
	if tx.spillable == 0 || tx.tryReserveSpillable(2*tx.spillable) {
		return nil
	}
	return tx.spill()
}

func (tx *Tx) tryReserveSpillable(total int) bool {
	missing := total - tx.memory.spillable.Used()
	return missing <= 0 || tx.memory.spillable.TryGrow(missing)
}

// settleAccounts makes the accounts agree with a footprint that describes memory which is already in use.
func (tx *Tx) settleAccounts() {
	resize(&tx.memory.spillable, tx.spillable)
	resize(&tx.memory.pinned, tx.pinnedToCount())
}

func resize(account *memory.Account, bytes int) {
	switch {
	case bytes == 0:
		account.Release()
	case bytes < account.Used():
		account.Shrink(account.Used() - bytes)
	default:
		account.Record(bytes - account.Used())
	}
}

// WriteBufferSize returns how much of a transaction's writes may be in memory.
func (tx *Tx) WriteBufferSize() int { return tx.store.transactionMemory }
