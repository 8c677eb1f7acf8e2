package session

import (
	"context"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
	"github.com/eddydb/eddy/subscriptions/live"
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
		if rights := r.rights(); !rights.Superuser && !rights.CreateDB {
			return denied("permission denied to create database")
		} else if !rights.MayBecome(statement.Owner) {
			return denied("must be member of role \"%s\"", rights.Catalog.NameOfRole(statement.Owner))
		} else if err := tx.LockTable(ctx, statement.Owner, lock.AccessShare); err != nil {
			return err
		} else if tx.Catalog().RoleByID(statement.Owner) == nil {
			return sqlerr.New(sqlerr.UndefinedObject, "role %d was concurrently dropped", statement.Owner)
		}
		database := &schema.Database{Header: schema.Header{Name: schema.DatabaseName(statement.Name)}, Access: schema.Access{OwnerRole: statement.Owner}}
		database.Ctype = statement.Ctype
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
		case !r.rights().Owns(database):
			return schema.NotOwner("database", statement.Name)
		case database.ID == r.database:
			return sqlerr.New(sqlerr.ObjectInUse, "cannot drop the currently open database")
		case database.ID == schema.DefaultDatabase:
			return sqlerr.Unsupported("dropping the database \"%s\"", statement.Name)
		default:
			if err := r.occupants.mayEvict(r.rights(), database.ID); err != nil && statement.Force {
				return err
			} else if reopen, err = r.occupants.vacate(ctx, database, statement.Force); err != nil {
				return err
			} else if err := tx.LockTable(ctx, database.ID, lock.AccessExclusive); err != nil { // against other nodes' errands
				return err
			}
			return r.eraseDatabase(ctx, tx, database)
		}
	})
}

// eraseDatabase removes a database that has no connections, with all that runs in it.
func (b *Backend) eraseDatabase(ctx context.Context, tx *storage.Tx, database *schema.Database) error {
	unsubscribe := func(ctx context.Context, tx *storage.Tx, id schema.ID) error {
		return b.Subscriptions.DropWhere(ctx, tx, func(owner live.Owner) bool { return owner.Database == id })
	}
	for _, erase := range []func(context.Context, *storage.Tx, schema.ID) error{b.Scheduler.UnscheduleAll, unsubscribe, sinks.DropAll} {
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
