package session

import (
	"context"
	"io"
	"maps"
	"strings"

	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/scheduler"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/wire/session/settings"
)

const taskName = "the task's name"

func (r *run) schedule(statement *plan.Schedule) (err error) {
	a := &arguments{run: r}
	d := scheduler.Definition{Name: a.name(taskName, statement.Name), OrReplace: statement.OrReplace, Job: scheduler.Job{
		Database: r.database, Owner: r.settings.Role, SQL: a.text("the task's body", statement.Body),
		SearchPath: r.settings.SearchPath, TimeZone: r.settings.Zone.String(), Style: r.settings.Style(),
	}}
	if user := r.call.SessionUser.ID; user != d.Job.Owner {
		d.Job.SessionUser = user
	}
	switch statement.Trigger {
	case parser.Every:
		d.Schedule, err = scheduler.Every(a.integer("EVERY", statement.Count, 0), statement.Unit)
	case parser.OnceAfter:
		d.Schedule, err = scheduler.OnceAfter(a.integer("ONCE AFTER", statement.Count, 0), statement.Unit)
	case parser.Cron:
		d.Schedule, err = scheduler.Cron(a.text("CRON", statement.Spec), a.name("TIME ZONE", statement.Zone))
	case parser.OnChange:
		d.Schedule = scheduler.OnChange(statement.Tables)
	}
	if a.err != nil {
		return a.err
	} else if err != nil {
		return err
	}
	return r.Scheduler.Schedule(r.call.Cancel, r.tx.Tx, r.rights(), d)
}

func (r *run) alterSchedule(statement *plan.AlterSchedule) error {
	a := &arguments{run: r}
	name := a.text(taskName, statement.Name)
	if a.err != nil {
		return a.err
	}
	return r.Scheduler.Alter(r.call.Cancel, r.tx.Tx, r.rights(), r.database, name, statement.Action)
}

func (r *run) unschedule(statement *plan.Unschedule) error {
	a := &arguments{run: r}
	name := a.text(taskName, statement.Name)
	if a.err != nil {
		return a.err
	}
	return r.skipMissing(statement.IfExists, r.Scheduler.Unschedule(r.call.Cancel, r.tx.Tx, r.rights(), r.database, name))
}

// RunJob implements scheduler.Runner, in a session of its own.
func (b *Backend) RunJob(ctx context.Context, tx *storage.Tx, job scheduler.Job) (err error) {
	path := make([]string, len(job.SearchPath))
	for i, name := range job.SearchPath {
		path[i] = parser.QuoteIdentifier(name)
	}
	database := tx.Catalog().Object(job.Database)
	if database == nil {
		return sqlerr.New(sqlerr.InvalidCatalogName, "the task's database has been dropped")
	}
	given := map[string]string{"search_path": strings.Join(path, ", "), "TimeZone": job.TimeZone}
	maps.Copy(given, job.Style)
	s, err := b.Open(ctx, Login{Role: job.Owner, Database: database.Head().Name.Name, Settings: given, ScheduledBy: job.SessionUser}, NoClient{})
	if err != nil {
		return err
	}
	defer s.Interrupt(context.Canceled)
	tx.AtEnd(func() {
		s.advisory.releaseTransactionLocks(0)
		s.advisory.releaseSessionLocks()
	})
	defer s.closePortals(0)
	if planner.IsStandalone(job.SQL) { // which commits by itself, before the run is recorded
		defer s.rollback()
		return s.Query(job.SQL)
	}
	s.adopt(tx)
	s.tx.scope = block
	if err := s.Query(job.SQL); err != nil {
		return err
	}
	if err := tx.CheckDeferred(ctx); err != nil {
		return err
	}
	return s.discardTemporary(ctx, tx)
}

var errCopyInTask = sqlerr.Unsupported("COPY in a task")

// NoClient drops what statements return, as for a task.
type NoClient struct{}

func (NoClient) Columns([]plan.ResultColumn, []bool) error                        { return nil }
func (NoClient) Row(*types.Env, []plan.ResultColumn, []bool, []types.Value) error { return nil }
func (NoClient) Complete(string) error                                            { return nil }
func (NoClient) Notice(settings.Severity, *sqlerr.Error)                          {}
func (NoClient) Idle() func()                                                     { return func() {} }
func (NoClient) CopyIn(int, bool) (io.Reader, error)                              { return nil, errCopyInTask }
func (NoClient) CopyOut(int, bool) error                                          { return errCopyInTask }
func (NoClient) CopyDone() error                                                  { return nil }
func (NoClient) CopyData([]byte) error                                            { return nil }
func (NoClient) Flush() error                                                     { return nil }
