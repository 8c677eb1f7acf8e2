package session

import (
	"fmt"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
	"github.com/eddydb/eddy/wire/session/settings"
)

// advisoryPrefix starts the name of an advisory lock, and no key.
const advisoryPrefix = "a"

// advisoryLocks is the locks that a session holds beyond its transactions.
type advisoryLocks struct {
	owner lock.Owner
	// counts says how often each has been taken.
	counts map[functions.AdvisoryLock]int
}

func (h host) lockOf(l functions.AdvisoryLock) (name []byte, mode lock.Mode) {
	if mode = lock.Exclusive; l.Shared {
		mode = lock.Share
	}
	return fmt.Appendf(nil, advisoryPrefix+"%d %d %t", h.database, l.Key, l.Pair), mode
}

// AdvisoryLocks returns the host itself.
func (h host) AdvisoryLocks() functions.AdvisoryLocks { return h }

func (h host) Acquire(l functions.AdvisoryLock, forTransaction, wait bool) (acquired bool, err error) {
	name, mode := h.lockOf(l)
	locks, owner := h.Store.Locks(), &h.advisory.owner
	if owner.Timeout = h.settings.LockTimeout; forTransaction {
		owner = h.tx.LockOwner()
	}
	if err = owner.CheckRoom(); err != nil {
		return false, err
	}
	if wait {
		err = locks.Acquire(h.call.Cancel, owner, name, mode)
		acquired = err == nil
	} else {
		acquired = locks.TryAcquire(owner, name, mode)
	}
	if acquired {
		_ = h.claimLeader() // on another node it is that node's alone
	}
	if acquired && !forTransaction {
		if h.advisory.counts == nil {
			h.advisory.counts = map[functions.AdvisoryLock]int{}
		}
		h.advisory.counts[l]++
	}
	return acquired, err
}

func (h host) Release(l functions.AdvisoryLock) bool {
	if h.advisory.counts[l] == 0 {
		kind := map[bool]string{false: "ExclusiveLock", true: "ShareLock"}[l.Shared]
		h.notify(settings.Warning, sqlerr.New(sqlerr.Warning, "you don't own a lock of type %s", kind))
		return false
	}
	if h.advisory.counts[l]--; h.advisory.counts[l] == 0 {
		delete(h.advisory.counts, l)
		name, mode := h.lockOf(l)
		h.Store.Locks().Release(&h.advisory.owner, name, mode)
	}
	return true
}

func (h host) ReleaseAll() { h.releaseAdvisoryLocks() }

func (s *Session) releaseAdvisoryLocks() {
	s.Store.Locks().ReleaseTo(&s.advisory.owner, 0)
	s.advisory.counts = nil
}
