package storage

import (
	"bytes"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// MaxTransactionSize bounds the memory that a transaction's writes take.
const MaxTransactionSize = 2 << 30

// writeOverhead estimates what a write and its lock take beyond key and values.
const writeOverhead = 200

// Isolation is a transaction's isolation level.
type Isolation uint8

// The levels.
const (
	// ReadCommitted gives each statement the latest snapshot.
	ReadCommitted Isolation = iota
	// RepeatableRead keeps the first statement's snapshot.
	RepeatableRead
	// Serializable also checks at commit that nothing it read has changed.
	Serializable
)

// ErrConcurrentUpdate fails a transaction that would change something newer
// than its snapshot.
var ErrConcurrentUpdate = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update")

// Tx is a transaction. One goroutine uses it at a time. Callers lock what they
// write; Tx does not check that they have.
type Tx struct {
	// Isolation may be changed until the transaction has Started.
	Isolation Isolation
	// Unwatched is a schema.Watch that does not see this transaction's commit.
	Unwatched schema.ID
	// Author is recorded with each change. It may be replaced, but not modified.
	Author *Author

	store    *Store
	owner    lock.Owner
	started  bool
	snapshot *Snapshot // above ReadCommitted, once started
	reads    *ReadSet  // Serializable only

	changes
	notified map[Message]bool // the notifications among messages
	// overlaid caches base with definitions applied.
	base, overlaid *schema.Catalog
}

// changes is the part of a transaction that a savepoint restores. Its slices
// are only appended to.
type changes struct {
	writes      *btree.BTreeG[Write] // nil while empty
	size        int
	definitions []schema.Change
	dropped     []Span
	emptied     []schema.ID // tables whose rows are in dropped
	deferral    deferral
	rekeyed     []schema.ID
	rowChanges  []rowChange
	cleared     []schema.ID // logs, by database
	messages    []*Message
	// repositioned is set once a reader of a log has been given a position.
	repositioned bool
}

// Savepoint is a state to which a transaction can go back, any number of times.
type Savepoint struct {
	changes
	locks int
}

// Begin starts a transaction, which must end in Commit or Rollback.
func (s *Store) Begin(level Isolation) *Tx { return &Tx{store: s, Isolation: level, Author: nobody} }

// Store returns the store that the transaction runs on.
func (tx *Tx) Store() *Store { return tx.store }

// Started reports whether the transaction has made a View.
func (tx *Tx) Started() bool { return tx.started }

// View returns what a statement sees: the snapshot of its isolation level and
// the transaction's writes so far, but not the statement's own.
func (tx *Tx) View() *View {
	if !tx.started {
		tx.started = true
		switch tx.Isolation {
		case RepeatableRead:
			tx.snapshot = tx.store.Latest()
		case Serializable:
			tx.snapshot, tx.reads = tx.store.pinHistory(), &ReadSet{}
		}
	}
	view := &View{own: tx.frozenWrites(), reads: tx.reads}
	if tx.snapshot != nil {
		view.snapshot = tx.snapshot.Retain()
	} else {
		view.snapshot = tx.store.Latest()
	}
	view.Catalog = tx.overlay(view.snapshot.Catalog)
	return view
}

// SetLockTimeout bounds each wait for a lock. Zero waits for ever.
func (tx *Tx) SetLockTimeout(timeout time.Duration) { tx.owner.Timeout = timeout }

// Write records a change to a key, and keeps w's slices. Old is the value that
// the transaction saw there.
func (tx *Tx) Write(w Write) error {
	if tx.writes == nil {
		tx.writes = btree.NewBTreeGOptions(func(a, b Write) bool { return bytes.Compare(a.Key, b.Key) < 0 },
			btree.Options{Degree: 16, NoLocks: true})
	}
	if earlier, rewritten := tx.writes.Load(w); rewritten {
		if tx.size -= earlier.footprint(); w.Table != 0 {
			tx.size += len(earlier.Value) // which its rowChange keeps
		}
		if w.Old = earlier.Old; w.Old == nil && w.Value == nil {
			tx.writes.Delete(w)
			return nil
		}
		tx.writes.Set(w)
	}
	return tx.grow(w.footprint())
}

func (tx *Tx) grow(bytes int) error {
	if tx.size += bytes; tx.size > MaxTransactionSize {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "transaction writes more than %d MiB", MaxTransactionSize>>20).
			WithHint("Split the work into several transactions.")
	}
	return nil
}

func (w Write) footprint() int { return len(w.Key) + len(w.Old) + len(w.Value) + writeOverhead }

// Writes yields the transaction's writes to a span so far, in order.
func (tx *Tx) Writes(span Span) iter.Seq[Write] {
	view := &View{own: tx.frozenWrites()}
	return func(yield func(Write) bool) { view.eachOwn(span, false, yield) }
}

// NoteRekeyed records that an update moved one of a table's rows to another key.
func (tx *Tx) NoteRekeyed(table schema.ID) {
	if !slices.Contains(tx.rekeyed, table) {
		tx.rekeyed = append(tx.rekeyed, table)
	}
}

// Savepoint returns the current state.
func (tx *Tx) Savepoint() Savepoint {
	saved := Savepoint{changes: tx.changes, locks: tx.owner.Held()}
	saved.writes = tx.frozenWrites()
	return saved
}

// RollbackTo undoes the changes made and releases the locks taken since saved.
// Later savepoints become invalid.
func (tx *Tx) RollbackTo(saved Savepoint) {
	tx.Undo(saved)
	tx.store.locks.ReleaseTo(&tx.owner, saved.locks)
}

// Undo is RollbackTo without releasing locks.
func (tx *Tx) Undo(saved Savepoint) {
	if len(saved.definitions) != len(tx.definitions) {
		tx.base = nil
	}
	tx.unsend(len(saved.messages))
	tx.changes = saved.changes
	tx.writes = tx.frozenWrites()
}

// frozenWrites returns a copy-on-write copy of the writes.
func (tx *Tx) frozenWrites() *btree.BTreeG[Write] {
	if tx.writes == nil {
		return nil
	}
	return tx.writes.Copy()
}

// Commit ends the transaction. If it returns nil, the changes are durable.
func (tx *Tx) Commit() error {
	defer tx.Rollback()
	if err := tx.CheckDeferred(context.Background()); err != nil {
		return err
	}
	if (tx.writes == nil || tx.writes.Len() == 0) && len(tx.dropped) == 0 && len(tx.rowChanges) == 0 {
		return tx.commitMessages()
	}
	p := &proposal{writes: tx.writeSet(), unwatched: tx.Unwatched, rowChanges: tx.rowChanges, cleared: tx.cleared, messages: tx.messages}
	if tx.repositioned {
		p.notify = []schema.ID{schema.PositionsID}
	}
	if tx.reads != nil {
		p.reads, p.readAt = tx.reads.Spans(), tx.snapshot.Seq
	}
	return tx.store.pipeline.submit(p)
}

func (tx *Tx) writeSet() *WriteSet {
	set := &WriteSet{Writes: tx.writes.Items(), Dropped: tx.dropped, Rekeyed: tx.rekeyed, Tables: slices.Clone(tx.emptied)}
	for i, w := range set.Writes {
		if w.Table != 0 && (i == 0 || w.Table != set.Writes[i-1].Table) {
			set.Tables = append(set.Tables, w.Table)
		}
	}
	slices.Sort(set.Tables)
	set.Tables = slices.Compact(set.Tables)
	return set
}

// Rollback ends the transaction, if it has not ended.
func (tx *Tx) Rollback() {
	tx.RollbackTo(Savepoint{})
	if tx.reads != nil {
		tx.store.unpinHistory(tx.snapshot.Seq)
	}
	if tx.snapshot != nil {
		tx.snapshot.Release()
	}
	tx.snapshot, tx.reads = nil, nil
}
