package server

import (
	"context"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/planner/inspect"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
	"github.com/eddydb/eddy/subscriptions"
)

// bindNames binds the names in the constants of definitions, and those in subscriptions, to their objects.
func bindNames(ctx context.Context, e *engine.Engine, tx *storage.Tx) error {
	catalog := tx.Catalog()
	for object := range catalog.Objects() {
		head := object.Head()
		if head.Database == schema.Shared || head.Temporary() {
			continue
		}
		bound, unbound := inspect.BindObjectNames(catalog, object)
		if unbound != nil {
			database := catalog.Object(head.Database).Head().Name.Name
			e.Logger.Warn("a definition names objects that do not exist: define it again",
				"database", database, "schema", head.Schema, "name", head.Name.Name, "missing", unbound)
		}
		if bound == nil {
			continue
		}
		if err := tx.LockTable(ctx, head.ID, lock.AccessExclusive); err != nil {
			return err
		}
		if err := tx.Define(ctx, bound); err != nil {
			return err
		}
	}
	return subscriptions.RecordMeanings(ctx, tx)
}
