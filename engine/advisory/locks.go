package advisory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/cluster"
	"github.com/eddydb/eddy/storage/lock"
)

// prefix starts the name of an advisory lock, and no key.
const prefix = "a"

const nameFormat = prefix + "%d %d %t"

// IsResource reports whether a name in the lock manager is that of an advisory lock.
func IsResource(name string) bool { return strings.HasPrefix(name, prefix) }

// Resolve returns the lock that a function's arguments mean in a database.
func Resolve(database schema.ID, l functions.AdvisoryLock) lock.Lock {
	mode := lock.Exclusive
	if l.Shared {
		mode = lock.Share
	}
	return lock.Lock{Name: fmt.Sprintf(nameFormat, database, l.Key, l.Pair), Mode: mode}
}

// Parse returns the database and the key in the name of an advisory lock.
func Parse(name string) (database schema.ID, l *functions.AdvisoryLock) {
	l = &functions.AdvisoryLock{}
	_, _ = fmt.Sscanf(name, nameFormat, &database, &l.Key, &l.Pair) // Resolve has written it
	return database, l
}

// Holder is a lock.Holder or, in a cluster, a cluster.LockHolder.
type Holder interface {
	Acquire(context.Context, lock.Request) (bool, error)
	Release(...lock.Lock)
}

// Locks is one session's advisory locks.
type Locks struct {
	// NewHolder is called when the session first asks for a lock.
	NewHolder func() Holder

	holder Holder
	uses   map[lock.Lock]use
	// ofTransaction lists those that end with the transaction, in the order taken.
	ofTransaction []lock.Lock
}

// use says what keeps a lock held.
type use struct {
	// bySession counts the calls that pg_advisory_unlock has yet to undo.
	bySession     int
	byTransaction bool
}

// Acquire takes a lock for the session or for its transaction, and reports whether it has got it.
func (a *Locks) Acquire(ctx context.Context, request lock.Request, forTransaction bool) (bool, error) {
	if a.holder == nil {
		a.holder = a.NewHolder()
		a.uses = map[lock.Lock]use{}
	}
	u, held := a.uses[request.Lock]
	if !held {
		if acquired, err := a.holder.Acquire(ctx, request); !acquired {
			return false, err
		}
	}
	switch {
	case !forTransaction:
		u.bySession++
	case !u.byTransaction:
		u.byTransaction = true
		a.ofTransaction = append(a.ofTransaction, request.Lock)
	}
	a.uses[request.Lock] = u
	return true, nil
}

// Release undoes one Acquire for the session, and reports whether there was one.
func (a *Locks) Release(l lock.Lock) bool {
	if a.uses[l].bySession == 0 {
		return false
	}
	a.giveUp([]lock.Lock{l}, func(u *use) { u.bySession-- })
	return true
}

// ReleaseSessionLocks releases all but those that the transaction holds.
func (a *Locks) ReleaseSessionLocks() {
	a.giveUp(slices.Collect(maps.Keys(a.uses)), func(u *use) { u.bySession = 0 })
}

// Mark returns the point to which ReleaseSince goes back. It is 0 at the start of a transaction.
func (a *Locks) Mark() int { return len(a.ofTransaction) }

// ReleaseSince takes from the transaction the locks that it has got since a Mark.
func (a *Locks) ReleaseSince(mark int) {
	if len(a.ofTransaction) > mark {
		a.giveUp(a.ofTransaction[mark:], func(u *use) { u.byTransaction = false })
		a.ofTransaction = slices.Delete(a.ofTransaction, mark, len(a.ofTransaction))
	}
}

// giveUp lessens the use of some locks, and releases those that have none left.
func (a *Locks) giveUp(locks []lock.Lock, lessen func(*use)) {
	var unused []lock.Lock
	for _, l := range locks {
		u := a.uses[l]
		lessen(&u)
		a.uses[l] = u
		if u == (use{}) {
			delete(a.uses, l)
			unused = append(unused, l)
		}
	}
	if unused != nil {
		a.holder.Release(unused...)
	}
}

// Err returns an error if the cluster no longer keeps the locks for the session.
func (a *Locks) Err() error {
	if holder, ok := a.holder.(*cluster.LockHolder); ok {
		return holder.Err()
	}
	return nil
}
