package txn

import (
	"context"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/engine/advisory"
	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
)

// Manager starts and ends one session's transactions.
type Manager struct {
	// Current is nil between transactions.
	Current *Transaction

	Store *storage.Store
	Clock clockwork.Clock
	// LockOwner stands for the session, with its transaction, in a deadlock.
	LockOwner *lock.Owner
	// These follow the transaction.
	Settings *settings.State
	Portals  *portal.Set
	Locks    *advisory.Locks
	// BeforeCommit does a transaction's last work. An error rolls it back.
	BeforeCommit func(context.Context) error
	Warn         func(*sqlerr.Error)
	// Count is told of the end of each transaction.
	Count func(committed bool)

	author author
}

// Status is a session's transaction status, as ReadyForQuery gives it.
type Status byte

// The statuses.
const (
	Idle          Status = 'I'
	InTransaction Status = 'T'
	Failed        Status = 'E'
)

// Status returns the status between queries.
func (m *Manager) Status() Status {
	switch {
	case m.Current == nil:
		return Idle
	case m.Current.Failed:
		return Failed
	}
	return InTransaction
}

// InBlock reports whether a BEGIN has yet to be ended.
func (m *Manager) InBlock() bool { return m.Current != nil && m.Current.Scope == Block }

// Begin starts a transaction if none is in progress.
func (m *Manager) Begin() {
	if m.Current == nil {
		m.Adopt(m.Store.Begin(m.Settings.Current.DefaultIsolation))
	}
}

// Adopt makes a storage transaction the session's.
func (m *Manager) Adopt(tx *storage.Tx) {
	tx.LockOwner().Session = m.LockOwner
	readOnly := m.Settings.Current.DefaultReadOnly
	m.Current = &Transaction{
		Tx:       tx,
		Began:    m.Clock.Now().Truncate(time.Microsecond),
		ReadOnly: readOnly,
		start:    savepoint{settings: m.Settings.Save(), readOnly: readOnly},
	}
}

// Commit ends the transaction. If that fails, it has been rolled back.
func (m *Manager) Commit(ctx context.Context) error {
	tx := m.Current
	err := m.Portals.Commit(ctx, func() error {
		if err := m.BeforeCommit(ctx); err != nil {
			return err
		}
		return tx.Commit()
	})
	if err != nil {
		m.Rollback()
		return err
	}
	m.Locks.ReleaseSince(0)
	m.Settings.Commit()
	m.Count(true)
	m.Current = nil
	if tx.AfterCommit != nil {
		tx.AfterCommit()
	}
	return nil
}

// Rollback ends the transaction, if there is one.
func (m *Manager) Rollback() {
	if m.Current == nil {
		return
	}
	m.Portals.CloseFrom(0)
	m.Current.Rollback()
	m.Locks.ReleaseSince(0)
	m.Settings.Restore(m.Current.start.settings)
	m.Count(false)
	m.Current = nil
}

// Restart ends the transaction for a procedure, and starts another even if that fails. With chain, the new one has the same modes.
func (m *Manager) Restart(ctx context.Context, commit, chain bool) (err error) {
	ended := m.Current
	if commit {
		err = m.Commit(ctx)
	} else {
		m.Rollback()
	}
	isolation := ended.Isolation
	if ended.Renewable { // whoever has lent it will commit the last part
		ended.Renew(m.Settings.Current.DefaultIsolation)
		m.Adopt(ended.Tx)
	}
	m.Begin()
	m.Current.Scope = ended.Scope
	m.Current.Renewable = ended.Renewable
	if chain {
		m.Current.Isolation = isolation
		m.Current.ReadOnly = ended.ReadOnly
	}
	return err
}

// Fail follows any error. As in PostgreSQL, a block at once gives up its work and
// locks since the last savepoint, and then accepts only a rollback.
func (m *Manager) Fail() {
	if !m.InBlock() {
		m.Rollback()
		return
	}
	depth := m.Current.Depth()
	m.Portals.ReleaseFrom(depth)
	m.undoTo(depth)
	m.Current.Failed = true
}

// Control carries out a statement that starts, ends or rewinds a transaction. It returns
// the command tag, which is the one given unless a COMMIT has had to roll back.
func (m *Manager) Control(ctx context.Context, c *plan.Control, tag string) (string, error) {
	switch c.Action {
	case plan.Begin:
		return tag, m.beginBlock(c.Modes)
	case plan.Commit, plan.Rollback:
		return m.endBlock(ctx, c, tag)
	case plan.Savepoint:
		return tag, m.addSavepoint(c.Savepoint)
	case plan.Release:
		return tag, m.releaseSavepoint(c.Savepoint)
	}
	return tag, m.rollbackToSavepoint(c.Savepoint)
}

func (m *Manager) beginBlock(modes []plan.Assignment) error {
	if m.InBlock() {
		m.Warn(sqlerr.New(sqlerr.ActiveTransaction, "there is already a transaction in progress"))
	}
	m.Current.Scope = Block
	for _, mode := range modes {
		if err := m.Current.SetMode(mode.Name, mode.Values[0]); err != nil {
			return err
		}
	}
	return nil
}

func (m *Manager) endBlock(ctx context.Context, c *plan.Control, tag string) (string, error) {
	ended := m.Current
	if ended.Scope != Block {
		if c.Chain {
			return "", ErrNeedsBlock(tag + " AND CHAIN")
		}
		m.Warn(sqlerr.New(sqlerr.NoActiveTransaction, "there is no transaction in progress"))
	}
	if c.Action == plan.Rollback || ended.Failed {
		tag = "ROLLBACK"
		m.Rollback()
	} else if err := m.Commit(ctx); err != nil {
		return tag, err
	}
	if c.Chain {
		m.Begin()
		m.Current.Scope = Block
		m.Current.Isolation = ended.Isolation
		m.Current.ReadOnly = ended.ReadOnly
	}
	return tag, nil
}

// author is who changes are logged under. It is kept for as long as the settings and the role stay the same.
type author struct {
	*storage.Author
	settings *settings.Values
	role     *schema.Role
}

// SetAuthor has the change log name a role, and the session's eddy.actor, for the transaction's next changes.
func (m *Manager) SetAuthor(role *schema.Role) {
	values := m.Settings.Current
	if m.author.settings != values || m.author.role != role {
		_, actor, _ := values.Get(settings.Actor) // which need not be set
		m.author = author{Author: &storage.Author{Role: []byte(role.Name.Name), Actor: []byte(actor)}, settings: values, role: role}
	}
	m.Current.Author = m.author.Author
}
