package engine

import (
	"context"
	"maps"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/planner/utility"
	"github.com/eddydb/eddy/scheduler"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// RunJob implements scheduler.Runner, in a session of its own.
func (e *Engine) RunJob(ctx context.Context, tx *storage.Tx, job scheduler.Job) error {
	if tx.Catalog().Object(job.Database) == nil {
		return sqlerr.New(sqlerr.InvalidCatalogName, "the task's database has been dropped")
	}
	s, err := e.openForJob(ctx, job)
	if err != nil {
		return err
	}
	defer s.Interrupt(context.Canceled)
	defer s.routines.Forget()
	defer tx.AtEnd(func() { // which is deferred, since a procedure may end the transaction and renew it
		s.locks.ReleaseSince(0)
		s.locks.ReleaseSessionLocks()
	})
	defer s.Portals.CloseFrom(0)
	if utility.IsStandalone(job.SQL) { // which commits by itself, before the run is recorded
		defer s.txn.Rollback()
		return s.Query(job.SQL)
	}
	s.txn.Adopt(tx)
	s.txn.Current.Scope = txn.Block
	statements, _ := parser.Split(job.SQL) // an error comes again
	s.txn.Current.Renewable = len(statements) == 1
	if err := s.Query(job.SQL); err != nil {
		return err
	}
	if err := tx.CheckDeferred(ctx); err != nil {
		return err
	}
	return s.discardTemporary(ctx, tx)
}

// openForJob starts a session that is not registered, so it neither counts as a connection nor keeps its database from being dropped.
func (e *Engine) openForJob(ctx context.Context, job scheduler.Job) (*Session, error) {
	searchPath, err := settings.Join("search_path", job.SearchPath)
	if err != nil {
		return nil, err
	}
	s, owner, err := e.newSession(ctx, job.Owner, NoClient{})
	if err != nil {
		return nil, err
	}
	s.process.Database = job.Database
	s.query = job.SQL
	s.start(owner, job.SessionUser)
	s.settings.BecomeUser()
	values := map[string]string{"search_path": searchPath, "TimeZone": job.TimeZone}
	maps.Copy(values, job.Style)
	if err := s.setAtLogin(values); err != nil {
		s.Interrupt(err)
		return nil, err
	}
	return s, nil
}
