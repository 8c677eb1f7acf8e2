package engine

import (
	"context"
	"time"

	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// Status returns the transaction status between queries.
func (s *Session) Status() txn.Status { return s.txn.Status() }

// IdleTimeout returns how long the client may now stay silent, or 0 for ever.
func (s *Session) IdleTimeout() time.Duration {
	if !s.txn.InBlock() {
		return 0
	}
	return s.settings.Current.IdleInTransactionTimeout
}

// Sync commits a transaction that no BEGIN has made a block.
func (s *Session) Sync() error {
	if s.txn.Current == nil || s.txn.InBlock() {
		return nil
	}
	return s.txn.Commit(s.ctx)
}

// Fail follows any error. It rolls back the transaction or, in a block, leaves it failed.
func (s *Session) Fail() { s.txn.Fail() }

// beforeCommit checks the deferred constraints, and applies the ON COMMIT of temporary tables.
func (s *Session) beforeCommit(ctx context.Context) error {
	tx := s.txn.Current
	if err := tx.CheckDeferred(ctx); err != nil {
		return hideValues(s.settings.Identity().Rights, err)
	}
	for _, sql := range s.temporary.OnCommit(tx.Tx) {
		tx.ReadOnly = false
		// The tables may be another role's, since a SET ROLE.
		if err := s.runNestedSQL(ctx, sql, Nesting{Role: schema.SuperuserID}, NoClient{}); err != nil {
			return sqlerr.From(err).Unplaced()
		}
	}
	return nil
}

func (s *Session) discardTemporary(ctx context.Context, tx *storage.Tx) error {
	if s.process.OutlivesLeader() { // the next leader drops them, and may reuse the name
		return nil
	}
	return s.temporary.Discard(ctx, tx)
}

// checkWritable refuses a write, which is named for the message, in a read-only transaction or on a node that does not lead.
func (s *Session) checkWritable(what string) error {
	if s.txn.Current.ReadOnly {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", what)
	}
	return s.requireLeader()
}

// hideValues drops an error's detail if that shows values of a table which the role may not read whole.
func hideValues(rights *schema.Rights, err error) error {
	failure := *sqlerr.From(err)
	table, reveals := rights.Catalog.Object(schema.ID(failure.Reveals)).(schema.Owned)
	if !reveals || rights.Require(table, schema.Select) == nil && !rights.BoundByPolicies(table.AccessControl()) {
		return err
	}
	failure.Detail = ""
	return &failure
}
