package session

import (
	"context"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/sinks"
	"github.com/eddydb/eddy/wire/session/settings"
)

// alone runs a statement that commits by itself, so that no other can be in its transaction.
func (r *run) alone(statement func(ctx context.Context, tx *storage.Tx) error) error {
	if r.tx.scope != oneStatement || r.tx.Started() {
		return sqlerr.New(sqlerr.ActiveTransaction, "%s cannot run inside a transaction block", r.tag)
	}
	return r.Store.Update(func(tx *storage.Tx) error {
		tx.SetLockTimeout(r.settings.LockTimeout)
		return statement(r.call.Cancel, tx)
	})
}

func (r *run) createDatabase(statement *plan.CreateDatabase) error {
	return r.alone(func(ctx context.Context, tx *storage.Tx) (err error) {
		database := &schema.Database{Header: schema.Header{Name: schema.DatabaseName(statement.Name)}}
		if free, err := tx.ClaimName(ctx, database.Name); err != nil {
			return err
		} else if !free {
			return sqlerr.New(sqlerr.DuplicateDatabase, "database \"%s\" already exists", statement.Name)
		}
		if database.ID, err = r.Store.NewID(); err != nil {
			return err
		}
		public := schema.PublicSchema(database.ID, 0)
		if public.ID, err = r.Store.NewID(); err != nil {
			return err
		} else if err := tx.Define(ctx, database); err != nil {
			return err
		}
		return tx.Define(ctx, public)
	})
}

func (r *run) dropDatabase(statement *plan.DropDatabase) error {
	reopen := func() {}
	defer func() { reopen() }() // only once the drop has committed
	return r.alone(func(ctx context.Context, tx *storage.Tx) (err error) {
		if _, err := tx.ClaimName(ctx, schema.DatabaseName(statement.Name)); err != nil {
			return err
		}
		switch database := tx.Catalog().Database(statement.Name); {
		case database == nil && statement.IfExists:
			r.notify(settings.Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", schema.UndefinedDatabase(statement.Name)))
			return nil
		case database == nil:
			return schema.UndefinedDatabase(statement.Name)
		case database.ID == r.database:
			return sqlerr.New(sqlerr.ObjectInUse, "cannot drop the currently open database")
		case database.ID == schema.DefaultDatabase:
			return sqlerr.Unsupported("dropping the database \"%s\"", statement.Name)
		default:
			if reopen, err = r.occupants.vacate(ctx, database, statement.Force); err != nil {
				return err
			}
			return r.eraseDatabase(ctx, tx, database)
		}
	})
}

// eraseDatabase removes a database that has no connections, with all that runs in it.
func (b *Backend) eraseDatabase(ctx context.Context, tx *storage.Tx, database *schema.Database) error {
	for _, erase := range []func(context.Context, *storage.Tx, schema.ID) error{b.Scheduler.UnscheduleAll, b.Subscriptions.DropAll, sinks.DropAll} {
		if err := erase(ctx, tx, database.ID); err != nil {
			return err
		}
	}
	for { // again, if a task's run that was waited for has made more
		objects := objectsWhere(tx.Catalog(), func(h schema.Header) bool { return h.Database == database.ID || h.ID == database.ID })
		if objects == nil {
			tx.DropDatabase(database.ID)
			return nil
		} else if err := dropAll(ctx, tx, objects); err != nil {
			return err
		}
	}
}
