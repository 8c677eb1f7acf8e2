package table

import (
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// Statement is all that one statement writes. As in PostgreSQL, foreign keys act and are checked, and AFTER triggers fire,
// only when it has written all of its rows. It must be closed.
type Statement struct {
	Tx      *storage.Tx
	Catalog *schema.Catalog
	Context *functions.Context
	// Space is where the rows for its triggers wait.
	Space       spill.Space
	Definitions Definitions
	// Replica is set under session_replication_role = replica, where foreign keys do not act and other triggers fire.
	Replica bool
	// Resumed is set if the BEFORE STATEMENT triggers of its own writes have fired, in an attempt that was given up.
	Resumed bool
	// Fired counts the calls of triggers.
	Fired int
	// LastWritten is the table that holds the row which was written last.
	LastWritten *schema.Table

	writers []*Writer
	changes []*change
	queue   eventQueue
	// postponed is the latest batch of deferred triggers, or nil.
	postponed *postponedBatch
}

// Definitions gives what a statement's plan has compiled for each relation. Either may be nil.
type Definitions interface {
	Rules(*schema.Table) Rules
	Triggers(relation schema.ID) Triggers
	// HasBeforeRow reports whether any of the relations has a trigger that fires before each row.
	HasBeforeRow() bool
}

// Writer returns the statement's writer for a table.
func (s *Statement) Writer(table *schema.Table) *Writer {
	if i := slices.IndexFunc(s.writers, func(w *Writer) bool { return w.table == table }); i >= 0 {
		return s.writers[i]
	}
	w := NewWriter(s.Tx, table, &s.Context.Env, s.Definitions.Rules(table))
	s.writers = append(s.writers, w)
	if s.Replica || table.TriggersDisabled || table.IsPartitioned() {
		return w
	}
	for _, reference := range s.Catalog.References(table) {
		w.outgoing = append(w.outgoing, outgoing{foreignKey: newForeignKey(reference, s.Tx, w.env)})
	}
	for _, reference := range s.Catalog.ReferrersOfRows(table) {
		columns := table.ColumnsLike(reference.Parent, reference.ParentColumns)
		w.incoming = append(w.incoming, incoming{foreignKey: newForeignKey(reference, s.Tx, w.env), columns: columns})
	}
	return w
}

// Finish carries out the actions of foreign keys, checks the keys, and fires the AFTER triggers. It leaves what is deferred to the commit.
func (s *Statement) Finish() error {
	ctx := s.Context.Cancel
	if s.queue.isEmpty() && !s.mayCascade() {
		return s.settleKeys(ctx, true)
	}
	if err := s.settleKeys(ctx, false); err != nil {
		return err
	}
	if err := s.fireQueue(); err != nil {
		return err
	}
	return s.settleKeys(ctx, true)
}

// mayCascade reports whether the action of a foreign key may yet add to the queue.
func (s *Statement) mayCascade() bool {
	return slices.ContainsFunc(s.writers, func(w *Writer) bool { return w.incoming != nil })
}

// Close gives back what the statement holds for its triggers.
func (s *Statement) Close() {
	s.queue.events.Close()
	for _, c := range s.changes {
		c.oldRows.Close()
		c.newRows.Close()
	}
}
