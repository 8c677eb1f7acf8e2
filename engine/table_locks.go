package engine

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// lockTables carries out a LOCK. If a name has come to mean another table while it
// waited, it locks that one instead.
func lockTables(f *frame, statement *plan.LockTables) error {
	if f.isAlone() {
		return txn.ErrNeedsBlock("LOCK TABLE")
	}
	mark := f.tx.LockMark()
	for {
		taken := f.program.Locks
		for _, l := range taken {
			if err := lockTable(f, l, statement.NoWait); err != nil {
				return err
			}
		}
		catalog := f.tx.Catalog()
		if f.program.HoldsIn(catalog) {
			return nil
		}
		if err := f.replan(catalog); err != nil {
			return err
		}
		if err := f.program.Authorize(f.request.Rights); err != nil {
			return err
		}
		if slices.Equal(f.program.Locks, taken) {
			return nil
		}
		f.tx.UnlockTo(mark)
	}
}

func lockTable(f *frame, l plan.TableLock, noWait bool) error {
	if l.Mode > lock.RowExclusive { // on a follower, such a lock would keep nobody out
		if err := f.session.requireLeader(); err != nil {
			return err
		}
	}
	if noWait && !f.tx.TryLockTable(l.Table, l.Mode) {
		name := f.program.Catalog.Object(l.Table).Head().Name.Name
		return sqlerr.New(sqlerr.LockNotAvailable, "could not obtain lock on relation \"%s\"", name)
	}
	return f.tx.LockTable(f.call.Cancel, l.Table, l.Mode)
}

// vacuum carries out a VACUUM or an ANALYZE. As in PostgreSQL, it holds one table at a
// time, unless it is part of a larger transaction.
func vacuum(f *frame, statement *plan.Vacuum) error {
	if !f.session.engine.Store.Leading() { // a follower's locks keep no writer out
		return nil
	}
	mark := f.tx.LockMark()
	for _, table := range statement.Tables {
		if statement.SkipLocked && !f.tx.TryLockTable(table.ID, statement.Mode) {
			command := strings.ToLower(f.tag)
			f.warn(sqlerr.New(sqlerr.LockNotAvailable, "skipping %s of \"%s\" --- lock not available", command, table.Name.Name))
			continue
		}
		if err := f.tx.LockTable(f.call.Cancel, table.ID, statement.Mode); err != nil {
			return err
		}
		if f.isAlone() {
			f.tx.UnlockTo(mark)
		}
	}
	return nil
}
