package txn

import (
	"slices"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// MaxSavepoints bounds those in force in a transaction.
const MaxSavepoints = 100_000

// savepoint is the state of all that a rollback undoes.
type savepoint struct {
	// name is empty for a subtransaction's.
	name          string
	writes        storage.Savepoint
	settings      settings.Snapshot
	readOnly      bool
	advisoryLocks int
}

// Subtransaction calls work under a savepoint. If that fails or panics, its effects are undone and the transaction can go on.
func (m *Manager) Subtransaction(work func() error) error {
	m.push("")
	depth := m.Current.Depth()
	succeeded := false
	defer func() {
		if !succeeded {
			m.rollbackTo(depth)
		}
		m.release(depth)
	}()
	err := work()
	succeeded = err == nil
	return err
}

func (m *Manager) addSavepoint(name string) error {
	if !m.InBlock() {
		return ErrNeedsBlock("SAVEPOINT")
	}
	if m.Current.Depth() >= MaxSavepoints {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a transaction can have at most %d savepoints", MaxSavepoints).
			WithHint("Use RELEASE SAVEPOINT on those that are no longer needed.")
	}
	m.push(name)
	return nil
}

func (m *Manager) releaseSavepoint(name string) error {
	depth, err := m.find("RELEASE SAVEPOINT", name)
	if err != nil {
		return err
	}
	m.release(depth)
	return nil
}

func (m *Manager) rollbackToSavepoint(name string) error {
	depth, err := m.find("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	m.rollbackTo(depth)
	m.Current.Failed = false
	return nil
}

// find returns the depth, from 1, of the latest savepoint with a name.
func (m *Manager) find(statement, name string) (int, error) {
	if !m.InBlock() {
		return 0, ErrNeedsBlock(statement)
	}
	for i, saved := range slices.Backward(m.Current.savepoints) {
		if saved.name == name {
			return i + 1, nil
		}
	}
	return 0, sqlerr.New(sqlerr.InvalidSavepoint, "savepoint \"%s\" does not exist", name)
}

func (m *Manager) push(name string) {
	tx := m.Current
	tx.savepoints = append(tx.savepoints, savepoint{
		name:          name,
		writes:        tx.Savepoint(),
		settings:      m.Settings.Save(),
		readOnly:      tx.ReadOnly,
		advisoryLocks: m.Locks.Mark(),
	})
	tx.noteSavepoints()
}

// release forgets the savepoint at a depth and all later ones, and keeps what was done under them.
func (m *Manager) release(depth int) {
	tx := m.Current
	tx.savepoints = slices.Delete(tx.savepoints, depth-1, len(tx.savepoints))
	tx.noteSavepoints()
	m.Portals.MergeInto(depth - 1)
}

// rollbackTo goes back to the savepoint at a depth, which it keeps, or for 0 to the start.
func (m *Manager) rollbackTo(depth int) {
	m.Portals.CloseFrom(depth)
	m.undoTo(depth)
}

// undoTo is rollbackTo once the portals made since have been released.
func (m *Manager) undoTo(depth int) {
	tx := m.Current
	to := tx.start
	if depth > 0 {
		to = tx.savepoints[depth-1]
	}
	tx.RollbackTo(to.writes)
	m.Locks.ReleaseSince(to.advisoryLocks)
	m.Settings.Restore(to.settings)
	tx.ReadOnly = to.readOnly
	tx.savepoints = slices.Delete(tx.savepoints, depth, len(tx.savepoints))
	tx.noteSavepoints()
}

// noteSavepoints must follow each change to the savepoints in force, whose memory storage counts.
func (tx *Transaction) noteSavepoints() {
	innermost := &tx.start
	if len(tx.savepoints) > 0 {
		innermost = &tx.savepoints[len(tx.savepoints)-1]
	}
	tx.SetInnermostSavepoint(&innermost.writes)
}
