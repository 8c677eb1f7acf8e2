package commands

import (
	"context"

	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/subscriptions/sinks"
)

// inOwnTransaction runs a statement that commits by itself, so that no other can be in its transaction.
func inOwnTransaction(c *Call, statement func(tx *storage.Tx) error) error {
	if c.Tx.Scope != txn.OneStatement || c.Tx.Started() {
		return txn.ErrInsideBlock(c.Program.Tag)
	}
	return c.Store.Update(func(tx *storage.Tx) error {
		tx.SetLockTimeout(c.Settings.LockTimeout)
		return statement(tx)
	})
}

func createDatabase(c *Call, statement *plan.CreateDatabase) error {
	return inOwnTransaction(c, func(tx *storage.Tx) error {
		database := schema.Copy(statement.Database)
		if err := lockOwnerOfDatabase(c, tx, database.OwnerRole); err != nil {
			return err
		}
		free, err := tx.ClaimName(c.ctx(), database.Name)
		if err != nil {
			return err
		}
		if !free {
			return schema.DuplicateDatabase(database.Name.Name)
		}
		database.ID, err = c.Store.NewID()
		if err != nil {
			return err
		}
		if statement.Template != "" {
			return copyTemplate(c, tx, statement, database)
		}
		publicID, err := c.Store.NewID()
		if err != nil {
			return err
		}
		if err := tx.Define(c.ctx(), database); err != nil {
			return err
		}
		return tx.Define(c.ctx(), schema.PublicSchema(database.ID, publicID))
	})
}

// lockOwnerOfDatabase checks that the current role may create a database for an owner, and keeps that from being dropped.
func lockOwnerOfDatabase(c *Call, tx *storage.Tx, owner schema.ID) error {
	rights := c.rights()
	if !rights.Superuser && !rights.CreateDB {
		return sqlerr.Denied("permission denied to create database")
	}
	if !rights.MayBecome(owner) {
		return sqlerr.Denied("must be member of role \"%s\"", rights.Catalog.NameOfRole(owner))
	}
	return lockRole(c.ctx(), tx, owner)
}

// lockRole keeps a role from being dropped.
func lockRole(ctx context.Context, tx *storage.Tx, role schema.ID) error {
	if err := tx.LockTable(ctx, role, lock.AccessShare); err != nil {
		return err
	}
	if tx.Catalog().RoleByID(role) == nil {
		return sqlerr.New(sqlerr.UndefinedObject, "role %d was concurrently dropped", role)
	}
	return nil
}

func dropDatabase(c *Call, statement *plan.DropDatabase) error {
	reopen := func() {}
	defer func() { reopen() }() // only once the drop has committed
	return inOwnTransaction(c, func(tx *storage.Tx) error {
		database, err := databaseToDrop(c, tx, statement)
		if database == nil {
			return err
		}
		reopen, err = c.Processes.Vacate(c.ctx(), database, statement.Force)
		if err != nil {
			return err
		}
		// Other nodes' sessions have not been waited for, and may forward requests.
		if err := tx.LockTable(c.ctx(), database.ID, lock.AccessExclusive); err != nil {
			return err
		}
		return eraseDatabase(c.ctx(), c.Services, tx, database.ID)
	})
}

// databaseToDrop locks a database's name, and returns the database if it may be dropped. It returns nil if it is to be skipped.
func databaseToDrop(c *Call, tx *storage.Tx, statement *plan.DropDatabase) (*schema.Database, error) {
	if _, err := tx.ClaimName(c.ctx(), schema.DatabaseName(statement.Name)); err != nil {
		return nil, err
	}
	database := tx.Catalog().Database(statement.Name)
	rights := c.rights().In(tx.LatestCatalog()) // as they are after the wait
	switch {
	case database == nil && statement.IfExists:
		c.noteSkipped(schema.UndefinedDatabase(statement.Name))
		return nil, nil
	case database == nil:
		return nil, schema.UndefinedDatabase(statement.Name)
	case !rights.Owns(database):
		return nil, schema.NotOwner("database", statement.Name)
	case database.IsTemplate:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "cannot drop a template database")
	case database.ID == c.database():
		return nil, sqlerr.New(sqlerr.ObjectInUse, "cannot drop the currently open database")
	case database.ID == schema.DefaultDatabase:
		return nil, sqlerr.Unsupported("dropping the database \"%s\"", statement.Name)
	case statement.Force:
		if err := c.Processes.CheckMayEvict(rights, database.ID); err != nil {
			return nil, err
		}
	}
	return database, nil
}

// eraseDatabase removes a database that has no connections, with all that runs in it.
func eraseDatabase(ctx context.Context, s *Services, tx *storage.Tx, database schema.ID) error {
	if err := s.Scheduler.UnscheduleAll(ctx, tx, database); err != nil {
		return err
	}
	if err := s.Subscriptions.DropWhere(ctx, tx, func(owner live.Owner) bool { return owner.Database == database }); err != nil {
		return err
	}
	if err := sinks.DropAll(ctx, tx, database); err != nil {
		return err
	}
	for { // again, if a task's run that was waited for has made more
		objects := databaseWithContents(tx.Catalog(), database)
		if objects == nil {
			tx.DropDatabase(database)
			return nil
		}
		if err := tx.DropAll(ctx, objects); err != nil {
			return err
		}
	}
}

// databaseWithContents returns a database, if it is still there, and then the objects in it.
func databaseWithContents(catalog *schema.Catalog, database schema.ID) (objects []schema.Object) {
	if object := catalog.Object(database); object != nil {
		objects = append(objects, object)
	}
	objects = append(objects, catalog.PermanentObjects(database)...)
	for _, object := range catalog.TemporaryObjects() {
		if object.Head().Database == database {
			objects = append(objects, object)
		}
	}
	return objects
}
