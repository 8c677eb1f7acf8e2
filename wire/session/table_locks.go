package session

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
	"github.com/eddydb/eddy/wire/session/settings"
)

// lockTables carries out a LOCK. If a name has come to mean another table while it
// waited, it locks that one instead.
func (r *run) lockTables(statement *plan.LockTables) error {
	if r.tx.scope == oneStatement {
		return errNeedsBlock("LOCK TABLE")
	}
	mark := r.tx.LockMark()
	for {
		taken := r.program.Locks
		for _, l := range taken {
			if err := r.lockTable(l, statement.NoWait); err != nil {
				return err
			}
		}
		if r.tx.Catalog() == r.program.Catalog {
			return nil
		}
		r.request.Catalog = r.tx.Catalog()
		r.request.Rights = r.request.Rights.In(r.tx.LatestCatalog())
		program, err := r.Executor.Prepare(r.request)
		if err != nil {
			return err
		}
		if err := program.Authorize(r.request.Rights); err != nil {
			return err
		}
		if slices.Equal(program.Locks, taken) {
			return nil
		}
		r.tx.UnlockTo(mark)
		r.program = program
	}
}

func (r *run) lockTable(l plan.TableLock, noWait bool) error {
	if l.Mode > lock.RowExclusive { // on a follower, such a lock would keep nobody out
		if err := r.claimLeader(); err != nil {
			return err
		}
	}
	if noWait && !r.tx.TryLockTable(l.Table, l.Mode) {
		name := r.program.Catalog.Object(l.Table).Head().Name.Name
		return sqlerr.New(sqlerr.LockNotAvailable, "could not obtain lock on relation \"%s\"", name)
	}
	return r.tx.LockTable(r.call.Cancel, l.Table, l.Mode)
}

// vacuum carries out a VACUUM or an ANALYZE. As in PostgreSQL, it holds one table at a
// time, unless it is part of a larger transaction.
func (r *run) vacuum(statement *plan.Vacuum) error {
	if !r.Store.Leading() { // a follower's locks keep no writer out
		return nil
	}
	mark := r.tx.LockMark()
	for _, table := range statement.Tables {
		if statement.SkipLocked && !r.tx.TryLockTable(table.ID, statement.Mode) {
			skipped := sqlerr.New(sqlerr.LockNotAvailable, "skipping %s of \"%s\" --- lock not available", strings.ToLower(r.tag), table.Name.Name)
			r.notify(settings.Warning, skipped)
			continue
		}
		if err := r.tx.LockTable(r.call.Cancel, table.ID, statement.Mode); err != nil {
			return err
		}
		if r.tx.scope == oneStatement {
			r.tx.UnlockTo(mark)
		}
	}
	return nil
}
