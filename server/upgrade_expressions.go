package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
)

// recomputeExpressions follows a change in what immutable functions return. It renews the results that
// are stored, and marks the constraints that rows now violate.
func recomputeExpressions(ctx context.Context, e *engine.Engine, tx *storage.Tx) error {
	tables := userTables(tx.Catalog())
	for _, table := range tables {
		if err := e.Executor.Recompute(ctx, tx, table); err != nil {
			return fmt.Errorf("%s: %w", describeTable(tx.Catalog(), table), err)
		}
	}
	for _, table := range tables { // only now, as a foreign key reads two
		if err := e.Executor.MarkViolated(ctx, tx, table.ID); err != nil {
			return fmt.Errorf("%s: %w", describeTable(tx.Catalog(), table), err)
		}
	}
	return nil
}

const repairAdvice = "delete or update them, and then REINDEX the index or VALIDATE the constraint"

// logViolations tells of the rows that violate a constraint since an upgrade, for as long as there are any.
func logViolations(ctx context.Context, e *engine.Engine) {
	view := e.Store.LatestView()
	defer view.Close()
	for _, table := range userTables(view.Catalog) {
		violations, err := e.Executor.Violations(ctx, view, table)
		if err != nil {
			e.Logger.Error("cannot look for rows that violate a constraint", "in", describeTable(view.Catalog, table), "cause", err)
		}
		for _, v := range violations {
			e.Logger.Warn("rows violate a constraint since an upgrade: "+repairAdvice,
				"in", describeTable(view.Catalog, table), "constraint", v.Constraint, "rows", v.List())
		}
	}
}

// userTables returns those of all databases, in order of ID.
func userTables(catalog *schema.Catalog) (tables []*schema.Table) {
	for object := range catalog.Objects() {
		if table, ok := object.(*schema.Table); ok && table.Database != schema.Shared {
			tables = append(tables, table)
		}
	}
	slices.SortFunc(tables, func(a, b *schema.Table) int { return cmp.Compare(a.ID, b.ID) })
	return tables
}

func describeTable(catalog *schema.Catalog, table *schema.Table) string {
	return fmt.Sprintf("table %s.%s of database %s", table.Schema, table.Name.Name, catalog.Object(table.Database).Head().Name.Name)
}
