package txn

import (
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// Transaction is a storage transaction with what SQL adds to it.
type Transaction struct {
	*storage.Tx
	Began time.Time
	// ID is 0 until it is asked for.
	ID    int64
	Scope Scope
	// Failed is set from an error in a block until the rollback that ends it.
	Failed   bool
	ReadOnly bool
	// Renewable is set in a task whose one statement may end the transaction, though that is a Block.
	Renewable bool
	// AfterCommit, if set, is called once the transaction has committed.
	AfterCommit func()

	deferrable bool
	// start is the state before the transaction, and savepoints those marked since.
	start      savepoint
	savepoints []savepoint
}

// Scope says what ends a transaction.
type Scope uint8

// The scopes.
const (
	// OneStatement ends with its statement or, in a pipeline, with the next Sync.
	OneStatement Scope = iota
	// OneQuery ends with a simple query of several statements.
	OneQuery
	// Block ends with COMMIT or ROLLBACK.
	Block
)

// ErrFailed refuses a statement in a block that has failed.
var ErrFailed = sqlerr.New(sqlerr.InFailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")

// ErrNeedsBlock is the error, or the warning, for a statement that has no effect outside a block.
func ErrNeedsBlock(statement string) *sqlerr.Error {
	return sqlerr.New(sqlerr.NoActiveTransaction, "%s can only be used in transaction blocks", statement)
}

// ErrInsideBlock refuses a statement that must be alone in its transaction.
func ErrInsideBlock(statement string) *sqlerr.Error {
	return sqlerr.New(sqlerr.ActiveTransaction, "%s cannot run inside a transaction block", statement)
}

// Depth returns the number of savepoints in force.
func (tx *Transaction) Depth() int { return len(tx.savepoints) }

// Admit refuses, in a failed block, all but the statements that can end it.
func (tx *Transaction) Admit(statement plan.Statement) error {
	if !tx.Failed {
		return nil
	}
	c, ok := statement.(*plan.Control)
	if ok && (c.Action == plan.Commit || c.Action == plan.Rollback || c.Action == plan.RollbackTo) {
		return nil
	}
	return ErrFailed
}
