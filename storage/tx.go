package storage

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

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
	// Restricted is set while another role's code runs, which may leave no check for the commit.
	Restricted bool
	// Author is recorded with each change. It may be replaced, but not modified.
	Author *Author

	store       *Store
	term        *LeaderTerm // may be nil
	owner       lock.Owner
	recentLocks recentLocks
	intents     []*declared // in the order of their locks
	started     bool
	snapshot    *Snapshot // above ReadCommitted, once started
	reads       *ReadSet  // Serializable only
	exported    []string  // the names of the snapshots that it has exported

	changes
	memory txMemory
	// writes counts the calls of Write, also those that have been undone.
	writes uint64
	// path leads to the last key written, near which the next often is.
	path     btree.PathHint
	notified map[Message]bool // the notifications among messages
	moves    moves
	atEnd    func()         // may be nil
	numbered *numberedWrite // may be nil
	// committed is the number of its commit, once it has one.
	committed int64
	// overlaid caches base with definitions applied.
	base, overlaid *schema.Catalog
}

// changes is the part of a transaction that a savepoint restores. Its slices
// are only appended to.
type changes struct {
	footprint
	own writeBuffer
	// additions are not yet in own. A savepoint has none.
	additions []Write
	// moved counts the transaction's moves.
	moved int
	// spillStores has that of own, and those to which a savepoint may go back.
	spillStores []*spillStore
	definitions []schema.Change
	dropped     []Span
	emptied     []schema.ID // tables whose rows are in dropped
	deferral    deferral
	rekeyed     []schema.ID
	rowChanges  rowChanges
	converted   []schema.ID     // see NoteConverted
	unrecorded  []schema.ID     // see SkipRecording
	postponed   []schema.Change // see PostponeCapture
	cleared     []schema.ID     // logs, by database
	messages    []*Message
	// repositioned is set once a reader of a log has been given a position.
	repositioned bool
	// definesPermanent is set if any of definitions is not about a temporary object.
	definesPermanent bool
	// droppedTemporary counts the spans in dropped that were temporary objects'.
	droppedTemporary int
}

// Savepoint is a state to which a transaction can go back, any number of times.
type Savepoint struct {
	changes
	locks int
	// retained is the memory that this and the savepoints around it keep, beyond its own write buffer.
	retained int
}

// Begin starts a transaction, which must end in Commit or Rollback.
func (s *Store) Begin(level Isolation) *Tx {
	tx := &Tx{store: s, term: s.term.Load(), Isolation: level, Author: anonymous}
	tx.memory.spillable = s.memory.Account()
	tx.memory.pinned = s.memory.Account()
	tx.owner.Memory = s.memory.Account()
	return tx
}

// Renew makes a transaction that has ended a new one, in the same leader term. It is for one that a caller has lent, and will commit.
func (tx *Tx) Renew(level Isolation) {
	term, unwatched := tx.term, tx.Unwatched
	*tx = *tx.store.Begin(level)
	tx.term = term
	tx.Unwatched = unwatched
}

// Store returns the store that the transaction runs on.
func (tx *Tx) Store() *Store { return tx.store }

// Started reports whether the transaction has made a View.
func (tx *Tx) Started() bool { return tx.started }

// View returns what a statement sees: the snapshot of its isolation level and
// the transaction's writes so far, but not the statement's own.
func (tx *Tx) View() *View { return tx.viewOf(tx.statementSnapshot()) }

// BlindView is View for a statement that reads no row. It lacks the transaction's writes, which so need not be copied as they go on.
func (tx *Tx) BlindView() *View {
	snapshot, reads := tx.statementSnapshot()
	return &View{Catalog: tx.overlay(snapshot.Catalog), snapshot: snapshot, reads: reads}
}

func (tx *Tx) statementSnapshot() (*Snapshot, *ReadSet) {
	if !tx.started {
		tx.started = true
		if tx.Isolation == Serializable && !tx.term.Over() {
			tx.snapshot = tx.term.history.pin()
			tx.reads = &ReadSet{}
		} else if tx.Isolation != ReadCommitted {
			tx.snapshot = tx.store.Latest()
		}
	}
	if tx.snapshot != nil {
		return tx.snapshot.Retain(), tx.reads
	}
	return tx.store.Latest(), nil
}

// LatestView returns the last commit with the transaction's writes, whatever the
// isolation level.
func (tx *Tx) LatestView() *View { return tx.viewOf(tx.store.Latest(), nil) }

func (tx *Tx) viewOf(snapshot *Snapshot, reads *ReadSet) *View {
	tx.placeAdditions()
	if tx.own.spilled != nil {
		tx.own.spilled.store.refs.Add(1)
	}
	return &View{Catalog: tx.overlay(snapshot.Catalog), snapshot: snapshot, own: tx.own.frozen(), reads: reads}
}

// SetLockTimeout bounds each wait for a lock. Zero waits for ever.
func (tx *Tx) SetLockTimeout(timeout time.Duration) { tx.owner.Timeout = timeout }

// Write records a change to a key, and keeps w's slices. Old is the value that
// the transaction saw there.
func (tx *Tx) Write(w Write) error {
	tx.writes++
	if w.Value == nil {
		tx.placeAdditions()
	}
	tx.put(w)
	return tx.reserveOrSpill()
}

// put enters a write in the buffer, and counts it in the footprint.
func (tx *Tx) put(w Write) {
	if tx.own.recent == nil {
		tx.own.recent = newWriteTree()
	}
	earlier, rewritten := tx.own.recent.SetHint(w, &tx.path)
	if !rewritten {
		tx.count(w.Key, w.size())
		return
	}
	tx.count(w.Key, -earlier.size())
	if w.Table != 0 && isBulkKey(w.Key) { // the row changes keep the version that is replaced, as the new row and as the old
		tx.spillable += len(earlier.Value) + len(w.Old)
	}
	w.Old = earlier.Old
	if w.Old == nil && w.Value == nil {
		tx.own.recent.Delete(w)
	} else {
		tx.own.recent.Set(w)
		tx.count(w.Key, w.size())
	}
}

// WriteCount changes whenever the transaction writes anything.
func (tx *Tx) WriteCount() uint64 { return tx.writes }

// Writes yields the transaction's writes so far to a span of one of the server's own tables, in order.
func (tx *Tx) Writes(span Span) iter.Seq[Write] {
	own := tx.own.frozen()
	return func(yield func(Write) bool) { own.eachRecent(span, false, yield) }
}

// HasWrites reports whether the transaction has changed any row or definition, even if it has undone that.
func (tx *Tx) HasWrites() bool { return tx.writes > 0 || tx.HasDefinitions() }

// HasWritten reports whether the transaction has changed a table's rows.
func (tx *Tx) HasWritten(table *schema.Table) bool {
	rows := RowSpan(table)
	for range tx.Writes(rows) {
		return true
	}
	return tx.own.spilled.covers(rows.Start)
}

// NoteRekeyed records that an update moved one of a table's rows to another key.
func (tx *Tx) NoteRekeyed(table schema.ID) {
	if !slices.Contains(tx.rekeyed, table) {
		tx.rekeyed = append(tx.rekeyed, table)
	}
}

// Savepoint returns the current state.
func (tx *Tx) Savepoint() Savepoint {
	tx.placeAdditions()
	saved := Savepoint{changes: tx.changes, locks: tx.owner.Held(), retained: tx.retainedBySavepoints()}
	if tx.footprint != tx.memory.savepoint.footprint {
		saved.retained += savepointOverhead
	}
	saved.own = tx.own.frozen()
	return saved
}

// RollbackTo undoes the changes made and releases the locks taken since saved.
// Later savepoints become invalid.
func (tx *Tx) RollbackTo(saved Savepoint) {
	tx.Undo(saved)
	tx.UnlockTo(saved.locks)
}

// Undo is RollbackTo without releasing locks.
func (tx *Tx) Undo(saved Savepoint) {
	if len(saved.definitions) != len(tx.definitions) {
		tx.base = nil
	}
	tx.forgetMessagesAfter(len(saved.messages))
	tx.moves.undo(saved.moved)
	for _, store := range tx.spillStores[len(saved.spillStores):] {
		store.release()
	}
	tx.changes = saved.changes
	tx.own = tx.own.frozen()
	tx.settleAccounts()
}

// Commit ends the transaction. If it returns nil, the changes are durable, unless all are to temporary objects.
func (tx *Tx) Commit() error {
	defer tx.Rollback()
	if err := tx.CheckDeferred(context.Background()); err != nil {
		return err
	}
	if err := tx.recordSkipped(); err != nil {
		return err
	}
	tx.placeAdditions()
	if tx.own.empty() && len(tx.dropped) == 0 && tx.rowChanges.empty() {
		return tx.commitMessages()
	}
	if err := tx.reserveForCommit(); err != nil {
		return err
	}
	p := &proposal{
		term:        tx.term,
		writes:      tx.writeSet(),
		unwatched:   tx.Unwatched,
		rowChanges:  tx.rowChanges,
		cleared:     tx.cleared,
		messages:    tx.messages,
		unrecorded:  tx.unrecorded,
		postponed:   tx.postponed,
		definitions: tx.definitions,
		own:         tx.own,
		numbered:    tx.numbered,
		large:       tx.own.spilled != nil || tx.spillable+tx.pinned > int(tx.store.folder.options.MemTableSize),
	}
	if p.large && !tx.store.Replicated() {
		p.bulk = newBulk(tx.store.folder, tx.own.spilled.addedRows())
		defer p.bulk.discard()
		if err := errors.Join(tx.own.eachBulk(p.bulk.add), p.bulk.cut()); err != nil {
			return err
		}
	}
	p.durability = tx.durability(p)
	if p.durability == syncNever && !tx.store.Replicated() {
		if err := tx.listDroppedKeys(p.writes); err != nil {
			return err
		}
	}
	if tx.repositioned {
		p.notify = []schema.ID{schema.PositionsID}
	}
	if tx.reads != nil {
		p.reads, p.readAt = tx.reads.Spans(), tx.snapshot.Seq
	}
	return tx.submit(p)
}

func (tx *Tx) writeSet() *WriteSet {
	set := &WriteSet{
		DirtySpans: slices.Clip(tx.dropped),
		dropped:    tx.dropped,
		Rekeyed:    tx.rekeyed,
		Tables:     slices.Concat(tx.emptied, tx.converted),
	}
	if tx.own.recent != nil {
		set.Writes = tx.own.recent.Items()
	}
	if tx.own.spilled != nil {
		for prefix, index := range tx.own.spilled.indexes {
			set.DirtySpans = append(set.DirtySpans, PrefixSpan(prefix[:]))
			if index.table != 0 {
				set.Tables = append(set.Tables, index.table)
			}
		}
	}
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
	tx.memory.savepoint = savedFootprint{}
	tx.RollbackTo(Savepoint{})
	if tx.reads != nil {
		tx.term.history.unpin(tx.snapshot.Seq)
	}
	if tx.snapshot != nil {
		tx.snapshot.Release()
	}
	tx.withdrawExports()
	tx.snapshot = nil
	tx.reads = nil
	if do := tx.atEnd; do != nil {
		tx.atEnd = nil
		do()
	}
}

// AtEnd sets the function to call once the transaction has committed or rolled back.
func (tx *Tx) AtEnd(do func()) { tx.atEnd = do }
