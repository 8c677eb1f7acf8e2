package engine

import (
	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/advisory"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// advisoryLocks implements functions.AdvisoryLocks for one statement.
type advisoryLocks struct{ frame *frame }

func (a advisoryLocks) Acquire(wanted functions.AdvisoryLock, forTransaction, wait bool) (bool, error) {
	s := a.frame.session
	if s.engine.isStandby() { // this node's lock manager knows nothing of the wait
		s.process.ShowWait(activity.WaitForAdvisoryLock)
		defer s.process.EndWait()
	}
	request := lock.Request{Lock: advisory.Resolve(s.process.Database, wanted), Wait: wait, Timeout: s.settings.Current.LockTimeout}
	return s.locks.Acquire(a.frame.call.Cancel, request, forTransaction)
}

func (a advisoryLocks) Release(unwanted functions.AdvisoryLock) bool {
	s := a.frame.session
	if s.locks.Release(advisory.Resolve(s.process.Database, unwanted)) {
		return true
	}
	mode := "ExclusiveLock"
	if unwanted.Shared {
		mode = "ShareLock"
	}
	a.frame.warn(sqlerr.New(sqlerr.Warning, "you don't own a lock of type %s", mode))
	return false
}

func (a advisoryLocks) ReleaseAll() { a.frame.session.locks.ReleaseSessionLocks() }

// newLockHolder returns what holds the session's advisory locks: in a cluster, at the leader.
func (s *Session) newLockHolder() advisory.Holder {
	if s.engine.Node == nil {
		return s.engine.Store.Locks().NewHolder(&s.lockOwner)
	}
	onLoss := s.process.Terminate
	if onLoss == nil { // a task has no connection
		onLoss = s.Interrupt
	}
	return s.engine.Node.NewLockHolder(&s.lockOwner, onLoss)
}
