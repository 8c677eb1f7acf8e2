package scheduler

import (
	"context"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// DatabaseAccess is the privileges that let a role into a database. A task requires those that its owner had when it was
// scheduled. So revoking one stops the owner's tasks, while a role that never could log in, such as a group, may have tasks.
type DatabaseAccess struct {
	Login   bool `json:"login,omitempty"`
	Connect bool `json:"connect,omitempty"`
}

func (j *Job) ownerAccess(catalog *schema.Catalog) DatabaseAccess {
	rights := catalog.RightsOf(j.Owner, j.Database)
	database := catalog.Object(j.Database)
	return DatabaseAccess{Login: rights.Login, Connect: database != nil && rights.Require(database, schema.Connect) == nil}
}

// recordRequiredAccess adds what the owner has now to what the job needs.
func (j *Job) recordRequiredAccess(catalog *schema.Catalog) {
	has := j.ownerAccess(catalog)
	j.Needs.Login = j.Needs.Login || has.Login
	j.Needs.Connect = j.Needs.Connect || has.Connect
}

// authorize refuses a run if the owner is locked out, or may no longer read a table that wakes the task.
func (t *task) authorize(catalog *schema.Catalog) error {
	has := t.Job.ownerAccess(catalog)
	owner := catalog.NameOfRole(t.Job.Owner)
	if t.Job.Needs.Login && !has.Login {
		return sqlerr.New(sqlerr.InvalidAuthorization, "role \"%s\" is not permitted to log in", owner)
	}
	if t.Job.Needs.Connect && !has.Connect {
		return sqlerr.Denied("role \"%s\" may no longer connect to the task's database", owner)
	}
	watch, _ := catalog.Object(t.Watch).(*schema.Watch)
	if watch == nil {
		return nil
	}
	for _, ref := range watch.Tables {
		if table := catalog.Follow(ref); table != nil {
			if err := catalog.RightsOf(t.Job.Owner, t.Job.Database).RequireRead(table); err != nil {
				return err
			}
		}
	}
	return nil
}

// RecordRequiredAccess has every task need what its owner has now. It is for data of format 1, which did not record that.
func RecordRequiredAccess(ctx context.Context, tx *storage.Tx) error {
	view := tx.View()
	defer view.Close()
	return tasks.Scan(view, tasks.Key(), func(row table.Row) error {
		locked, err := lockTask(ctx, tx, row.Key)
		if err != nil {
			return err
		}
		locked.Job.recordRequiredAccess(view.Catalog)
		return locked.save(ctx)
	})
}
