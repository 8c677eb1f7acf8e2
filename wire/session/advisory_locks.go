package session

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/cluster"
	"github.com/eddydb/eddy/storage/lock"
	"github.com/eddydb/eddy/wire/session/settings"
)

// advisoryPrefix starts the name of an advisory lock, and no key.
const advisoryPrefix = "a"

var waitForAdvisoryLock = waitEvent{"Lock", "advisory"}

// advisoryLocks is a session's. Its holder has each once, however often it has been taken.
type advisoryLocks struct {
	// owner stands for the session, with its transaction, in a deadlock.
	owner  lock.Owner
	holder lockHolder // nil until it is needed
	uses   map[lock.Lock]advisoryUse
	// ofTransaction lists those that end with the transaction, in the order taken.
	ofTransaction []lock.Lock
}

// lockHolder is a lock.Holder or, in a cluster, a cluster.LockHolder.
type lockHolder interface {
	Acquire(context.Context, lock.Request) (bool, error)
	Release(...lock.Lock)
}

// advisoryUse says what keeps a lock held.
type advisoryUse struct {
	// bySession counts the calls that pg_advisory_unlock has yet to undo.
	bySession     int
	byTransaction bool
}

// AdvisoryLocks returns the host itself.
func (h host) AdvisoryLocks() functions.AdvisoryLocks { return h }

func (h host) lockOf(l functions.AdvisoryLock) lock.Lock {
	mode := lock.Exclusive
	if l.Shared {
		mode = lock.Share
	}
	return lock.Lock{Name: fmt.Sprintf(advisoryPrefix+"%d %d %t", h.database, l.Key, l.Pair), Mode: mode}
}

func (h host) Acquire(wanted functions.AdvisoryLock, forTransaction, wait bool) (bool, error) {
	a, l := &h.advisory, h.lockOf(wanted)
	use, held := a.uses[l]
	if !held {
		if acquired, err := h.acquire(l, wait); !acquired {
			return false, err
		}
	}
	switch {
	case !forTransaction:
		use.bySession++
	case !use.byTransaction:
		use.byTransaction = true
		a.ofTransaction = append(a.ofTransaction, l)
	}
	a.uses[l] = use
	return true, nil
}

func (h host) acquire(l lock.Lock, wait bool) (bool, error) {
	a := &h.advisory
	if a.holder == nil {
		a.holder = h.newLockHolder()
		a.uses = map[lock.Lock]advisoryUse{}
	}
	if h.Node != nil && !h.Store.Leading() { // this node's lock manager knows nothing of the wait
		h.showWait(waitForAdvisoryLock)
		defer h.showWait(waitEvent{})
	}
	return a.holder.Acquire(h.call.Cancel, lock.Request{Lock: l, Wait: wait, Timeout: h.settings.LockTimeout})
}

func (s *Session) newLockHolder() lockHolder {
	if s.Node == nil {
		return s.Store.Locks().NewHolder(&s.advisory.owner)
	}
	onLoss := s.Interrupt // a task has no connection
	if c := s.roster.find(s.processID); c != nil {
		onLoss = c.Terminate
	}
	return s.Node.NewLockHolder(&s.advisory.owner, onLoss)
}

func (h host) Release(unwanted functions.AdvisoryLock) bool {
	l := h.lockOf(unwanted)
	if h.advisory.uses[l].bySession == 0 {
		kind := map[bool]string{false: "ExclusiveLock", true: "ShareLock"}[unwanted.Shared]
		h.notify(settings.Warning, sqlerr.New(sqlerr.Warning, "you don't own a lock of type %s", kind))
		return false
	}
	h.advisory.giveUp([]lock.Lock{l}, func(use *advisoryUse) { use.bySession-- })
	return true
}

func (h host) ReleaseAll() { h.advisory.releaseSessionLocks() }

// releaseSessionLocks releases all but those that the transaction holds.
func (a *advisoryLocks) releaseSessionLocks() {
	a.giveUp(slices.Collect(maps.Keys(a.uses)), func(use *advisoryUse) { use.bySession = 0 })
}

// releaseTransactionLocks takes from the transaction all but its first keep.
func (a *advisoryLocks) releaseTransactionLocks(keep int) {
	if len(a.ofTransaction) > keep {
		a.giveUp(a.ofTransaction[keep:], func(use *advisoryUse) { use.byTransaction = false })
		a.ofTransaction = slices.Delete(a.ofTransaction, keep, len(a.ofTransaction))
	}
}

// giveUp lessens the use of some locks, and releases those that have none left.
func (a *advisoryLocks) giveUp(locks []lock.Lock, lessen func(*advisoryUse)) {
	var unused []lock.Lock
	for _, l := range locks {
		use := a.uses[l]
		lessen(&use)
		a.uses[l] = use
		if use == (advisoryUse{}) {
			delete(a.uses, l)
			unused = append(unused, l)
		}
	}
	if unused != nil {
		a.holder.Release(unused...)
	}
}

// lost returns an error if the cluster no longer keeps the locks for the session.
func (a *advisoryLocks) lost() error {
	if holder, ok := a.holder.(*cluster.LockHolder); ok {
		return holder.Err()
	}
	return nil
}
