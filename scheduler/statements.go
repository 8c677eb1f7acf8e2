package scheduler

import (
	"context"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/utility"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Definition is what SCHEDULE says of a task.
type Definition struct {
	Name      string
	Schedule  Schedule
	Job       Job
	OrReplace bool
}

// Schedule creates or replaces a task. A replacement keeps the history, and its
// place in a repeating schedule that has not changed, but not its owner.
func (s *Scheduler) Schedule(ctx context.Context, tx *storage.Tx, rights *schema.Rights, d Definition) error {
	if err := utility.CheckTaskBody(d.Job.SQL); err != nil {
		return err
	}
	locked, err := lockTask(ctx, tx, tasks.Key(keyValues(d.Job.Database, d.Name)...))
	switch {
	case err != nil:
		return err
	case locked.task == nil:
		locked.task = &task{name: d.Name}
	case !d.OrReplace:
		return sqlerr.New(sqlerr.DuplicateObject, "task \"%s\" already exists", d.Name).WithHint("Use SCHEDULE OR REPLACE.")
	case !rights.ActsAs(locked.Job.Owner):
		return schema.NotOwner("task", d.Name)
	}
	if !d.Schedule.repeats() || d.Schedule.Text != locked.Schedule.Text {
		locked.next, err = d.Schedule.first(s.now())
		if err != nil {
			return err
		}
	}
	locked.Revision, err = s.store.NewID()
	if err != nil {
		return err
	}
	locked.Schedule = d.Schedule
	locked.Job = d.Job
	locked.Job.recordRequiredAccess(rights.Catalog)
	if err := locked.watch(ctx, d.Schedule.tables); err != nil {
		return err
	}
	return locked.save(ctx)
}

// watch makes tables the ones whose changes wake the task. A change that has not
// been answered yet is kept, as long as there are any.
func (l lockedTask) watch(ctx context.Context, tables []schema.TableRef) error {
	switch {
	case tables != nil:
		if l.Watch == 0 {
			l.Watch = l.Revision
		}
		header := schema.Header{ID: l.Watch, Name: schema.Name{Database: l.Job.Database}}
		return l.tx.Define(ctx, &schema.Watch{Header: header, Tables: tables})
	case l.Watch != 0:
		id := l.Watch
		l.Watch = 0
		return l.tx.Drop(ctx, id)
	}
	return nil
}

func lockExisting(ctx context.Context, tx *storage.Tx, rights *schema.Rights, database schema.ID, name string) (lockedTask, error) {
	locked, err := lockTask(ctx, tx, tasks.Key(keyValues(database, name)...))
	if err == nil && locked.task == nil {
		err = sqlerr.New(sqlerr.UndefinedObject, "task \"%s\" does not exist", name)
	} else if err == nil && !rights.ActsAs(locked.Job.Owner) {
		err = schema.NotOwner("task", name)
	}
	return locked, err
}

// Alter pauses or resumes a task, or asks for a run.
func (s *Scheduler) Alter(
	ctx context.Context, tx *storage.Tx, rights *schema.Rights, database schema.ID, name string, action parser.ScheduleAction,
) error {
	locked, err := lockExisting(ctx, tx, rights, database, name)
	if err != nil {
		return err
	}
	switch action {
	case parser.Pause:
		locked.paused = true
	case parser.Resume:
		err = locked.resume(s.now())
	case parser.RunNow:
		locked.Requested++
	}
	if err != nil {
		return err
	}
	return locked.save(ctx)
}

// Unschedule drops a task with its history.
func (s *Scheduler) Unschedule(ctx context.Context, tx *storage.Tx, rights *schema.Rights, database schema.ID, name string) error {
	locked, err := lockExisting(ctx, tx, rights, database, name)
	if err != nil {
		return err
	}
	for run := locked.runs; run > max(0, locked.runs-KeptRuns); run-- {
		if err := locked.forgetRun(ctx, run); err != nil {
			return err
		}
	}
	if err := locked.watch(ctx, nil); err != nil {
		return err
	}
	return tasks.Put(ctx, tx, locked.row, nil)
}

// TasksOf names a role's tasks in all databases.
func (*Scheduler) TasksOf(tx *storage.Tx, role schema.ID) (names []schema.Name, err error) {
	view := tx.View()
	defer view.Close()
	err = tasks.Scan(view, tasks.Key(), func(row table.Row) error {
		t, err := decodeTask(row.Values)
		if err == nil && t.Job.Owner == role {
			names = append(names, schema.Name{Database: t.Job.Database, Name: t.name})
		}
		return err
	})
	return names, err
}

// UnscheduleAll drops a database's tasks.
func (s *Scheduler) UnscheduleAll(ctx context.Context, tx *storage.Tx, database schema.ID) error {
	view := tx.View()
	defer view.Close()
	return tasks.Scan(view, tasks.Key(types.NewInt(int64(database))), func(row table.Row) error {
		superuser := view.Catalog.RightsOf(schema.SuperuserID, database)
		err := s.Unschedule(ctx, tx, superuser, database, row.Values[1].Str())
		if sqlerr.Is(err, sqlerr.UndefinedObject) { // its last run has removed it meanwhile
			return nil
		}
		return err
	})
}

// PauseAll pauses the tasks of all databases, and returns their number. It also withdraws
// the runs that RUN NOW has asked for, which a pause does not hold back.
func (*Scheduler) PauseAll(ctx context.Context, tx *storage.Tx) (count int, err error) {
	view := tx.View()
	defer view.Close()
	err = tasks.Scan(view, tasks.Key(), func(row table.Row) error {
		locked, err := lockTask(ctx, tx, tasks.Key(row.Values[:2]...))
		if err != nil || locked.task == nil {
			return err
		}
		count++
		locked.paused = true
		locked.Served = locked.Requested
		return locked.save(ctx)
	})
	return count, err
}
