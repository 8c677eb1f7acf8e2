package session

import (
	"slices"
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/wire/session/settings"
)

// transaction is a storage transaction with what SQL adds to it.
type transaction struct {
	*storage.Tx
	began time.Time
	id    int64 // 0 until it is asked for
	scope scope
	// failed is set from an error in a block until the rollback that ends it.
	failed     bool
	readOnly   bool
	deferrable bool
	// tidies is set if the log is to be trimmed as soon as the transaction has committed.
	tidies bool
	// start is the state before the transaction, and savepoints those marked since.
	start      savepoint
	savepoints []savepoint
}

// scope says what ends a transaction.
type scope uint8

const (
	oneStatement scope = iota // or all of a pipeline's, up to its Sync
	oneQuery                  // a simple query of several statements
	block                     // COMMIT or ROLLBACK
)

type savepoint struct {
	storage.Savepoint
	config
	name     string
	readOnly bool
	// advisoryLocks counts those that the transaction held.
	advisoryLocks int
}

// Status is a session's transaction status, as ReadyForQuery gives it.
type Status byte

// The statuses.
const (
	Idle          Status = 'I'
	InTransaction Status = 'T'
	Failed        Status = 'E'
)

// Status returns the transaction status between queries.
func (s *Session) Status() Status {
	switch {
	case s.tx == nil:
		return Idle
	case s.tx.failed:
		return Failed
	}
	return InTransaction
}

// begin starts a transaction if none is in progress.
func (s *Session) begin() {
	if s.tx == nil {
		s.adopt(s.Store.Begin(s.settings.DefaultIsolation))
	}
}

func (s *Session) adopt(tx *storage.Tx) {
	tx.LockOwner().Session = &s.advisory.owner
	readOnly := s.settings.DefaultReadOnly
	s.tx = &transaction{Tx: tx, began: s.now(), readOnly: readOnly, start: savepoint{config: s.config, readOnly: readOnly}}
}

// Sync commits a transaction that no BEGIN has made a block.
func (s *Session) Sync() error {
	if s.tx == nil || s.tx.scope == block {
		return nil
	}
	return s.commit()
}

func (s *Session) commit() error {
	holding, err := s.holdCursors()
	for _, p := range holding {
		p.depth = held
	}
	if s.closePortals(0); err == nil {
		err = s.censor(s.tx.CheckDeferred(s.ctx))
	}
	if err == nil {
		err = s.applyOnCommit()
	}
	if err == nil {
		err = s.tx.Commit()
	}
	if err != nil {
		for _, p := range holding {
			p.depth = 0
		}
		s.rollback()
		return err
	}
	s.advisory.releaseTransactionLocks(0)
	if s.tx.tidies {
		s.Logs.Tidy()
	}
	s.tx, s.settings = nil, s.lasting
	return nil
}

func (s *Session) rollback() {
	if s.tx != nil {
		s.closePortals(0)
		s.tx.Rollback()
		s.advisory.releaseTransactionLocks(0)
		s.config, s.tx = s.tx.start.config, nil
	}
}

// Fail follows any error. As in PostgreSQL, a block at once gives up its work and
// locks since the last savepoint, and then accepts only a rollback.
func (s *Session) Fail() {
	if s.tx == nil || s.tx.scope != block {
		s.rollback()
		return
	}
	n := len(s.tx.savepoints)
	for _, p := range s.portals { // they keep their names until the rollback
		if p.depth >= n {
			p.release()
		}
	}
	s.undoTo(n)
	s.tx.failed = true
}

// rollbackTo goes back to the nth savepoint, which it keeps, or for 0 to the start.
func (s *Session) rollbackTo(n int) {
	s.closePortals(n)
	s.undoTo(n)
}

// undoTo is rollbackTo once the portals made since have been released.
func (s *Session) undoTo(n int) {
	to := s.tx.start
	if n > 0 {
		to = s.tx.savepoints[n-1]
	}
	s.tx.RollbackTo(to.Savepoint)
	s.advisory.releaseTransactionLocks(to.advisoryLocks)
	s.config, s.tx.readOnly, s.tx.savepoints = to.config, to.readOnly, s.tx.savepoints[:n]
}

var errFailedTransaction = sqlerr.New(sqlerr.InFailedTransaction, "current transaction is aborted, commands ignored until end of transaction block")

// admit refuses, in a failed block, all but the statements that can end it. It
// takes nil for one that could not be planned.
func (s *Session) admit(statement plan.Statement) error {
	if !s.tx.failed {
		return nil
	}
	if c, ok := statement.(*plan.Control); ok && (c.Action == plan.Commit || c.Action == plan.Rollback || c.Action == plan.RollbackTo) {
		return nil
	}
	return errFailedTransaction
}

// control carries out a Control, and returns its tag.
func (s *Session) control(c *plan.Control, tag string) (string, error) {
	switch c.Action {
	case plan.Begin:
		if s.tx.scope == block {
			s.notify(settings.Warning, sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress"))
		}
		s.tx.scope = block
		return tag, s.assign(c.Modes, true)
	case plan.Commit, plan.Rollback:
		return s.end(c, tag)
	}
	return tag, s.savepoint(c)
}

func (s *Session) end(c *plan.Control, tag string) (_ string, err error) {
	ended := s.tx
	if ended.scope != block {
		if c.Chain {
			return "", errNeedsBlock(tag + " AND CHAIN")
		}
		s.notify(settings.Warning, sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress"))
	}
	if c.Action == plan.Commit && !ended.failed {
		err = s.commit()
	} else {
		tag = "ROLLBACK"
		s.rollback()
	}
	if c.Chain && err == nil {
		s.begin()
		s.tx.scope, s.tx.Isolation, s.tx.readOnly = block, ended.Isolation, ended.readOnly
	}
	return tag, err
}

func (s *Session) savepoint(c *plan.Control) error {
	tx := s.tx
	if tx.scope != block {
		return errNeedsBlock(map[plan.ControlAction]string{
			plan.Savepoint: "SAVEPOINT", plan.Release: "RELEASE SAVEPOINT", plan.RollbackTo: "ROLLBACK TO SAVEPOINT",
		}[c.Action])
	}
	if c.Action == plan.Savepoint {
		if len(tx.savepoints) >= MaxSavepoints {
			return errTooManySavepoints
		}
		tx.savepoints = append(tx.savepoints, savepoint{tx.Savepoint(), s.config, c.Savepoint, tx.readOnly, len(s.advisory.ofTransaction)})
		return nil
	}
	for i, saved := range slices.Backward(tx.savepoints) {
		switch {
		case saved.name != c.Savepoint:
			continue
		case c.Action == plan.Release:
			tx.savepoints = slices.Delete(tx.savepoints, i, len(tx.savepoints))
			for _, p := range s.portals {
				p.depth = min(p.depth, i)
			}
		default:
			s.rollbackTo(i + 1)
			tx.failed = false
		}
		return nil
	}
	return sqlerr.New(sqlerr.InvalidSavepoint, "savepoint \"%s\" does not exist", c.Savepoint)
}

func errNeedsBlock(statement string) *sqlerr.Error {
	return sqlerr.New(sqlerr.NoActiveTransaction, "%s can only be used in transaction blocks", statement)
}

func (s *Session) checkWritable(what string) error {
	if s.tx.readOnly {
		return sqlerr.New(sqlerr.ReadOnlyTransaction, "cannot execute %s in a read-only transaction", what)
	}
	return s.claimLeader()
}

func (r *run) setConstraints(statement *plan.SetConstraints) error {
	if r.tx.scope == oneStatement {
		r.notify(settings.Warning, errNeedsBlock("SET CONSTRAINTS"))
	}
	return r.censor(r.tx.SetConstraints(r.call.Cancel, statement.Names, statement.Deferred))
}
