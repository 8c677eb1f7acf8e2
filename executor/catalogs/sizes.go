package catalogs

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// sizeFunctions measure what is stored. A primary key holds its table's rows, and takes no room of its own.
func sizeFunctions() []functions.Function {
	return []functions.Function{
		describer("pg_stat_get_live_tuples", types.Int8, liveRows, types.OID),
		describer("pg_relation_size", types.Int8, relationSize(true, false), types.RegClass),
		describer("pg_relation_size", types.Int8, forkSize, types.RegClass, types.Text),
		describer("pg_table_size", types.Int8, relationSize(true, false), types.RegClass),
		describer("pg_indexes_size", types.Int8, relationSize(false, true), types.RegClass),
		describer("pg_total_relation_size", types.Int8, relationSize(true, true), types.RegClass),
		describer("pg_database_size", types.Int8, databaseSize, types.OID),
		describer("pg_database_size", types.Int8, namedDatabaseSize, types.Name),
		describer("pg_tablespace_size", types.Int8, tablespaceSize, types.OID),
		describer("pg_tablespace_size", types.Int8, namedTablespaceSize, types.Name),
		{
			Name: "pg_tablespace_databases", Args: []*types.Type{types.OID}, Result: types.OID, Volatility: functions.SessionBound,
			Generator: databasesInTablespace,
		},
	}
}

func databasesInTablespace(ctx *functions.Context, args []types.Value, emit func(types.Value) error) error {
	if schema.ID(args[0].Int()) != defaultTablespace {
		return nil
	}
	for _, database := range ctx.Catalog.Databases() {
		if err := emit(number(database.Head().ID)); err != nil {
			return err
		}
	}
	return nil
}

func liveRows(ctx *functions.Context, args []types.Value) (types.Value, error) {
	table, ok := visibleObject(ctx, schema.ID(args[0].Int())).(*schema.Table)
	switch {
	case !ok:
		return number(0), nil
	case table.IsCatalog():
		index, err := IndexOf(ctx, table, table.Primary())
		if err != nil {
			return types.Null, err
		}
		return number(index.entries.Len()), nil
	}
	return number(ctx.Session.RowCount(table)), nil
}

func sizeOf(ctx *functions.Context, database schema.ID, indexes ...schema.Index) (total int64, _ error) {
	for _, index := range indexes {
		size, err := ctx.Session.StoredSize(database, index.ID)
		if err != nil {
			return 0, err
		}
		total += size
		if ctx.Cancel.Err() != nil {
			return 0, context.Cause(ctx.Cancel)
		}
	}
	return total, nil
}

// relationSize returns the function that measures a relation itself, its indexes or both.
func relationSize(itself, indexes bool) functions.Scalar {
	return func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		oid := schema.ID(args[0].Int())
		if ctx.RelationNamed(int64(oid)).Name == "" {
			return types.Null, nil
		}
		var parts []schema.Index
		if table, ok := visibleObject(ctx, oid).(*schema.Table); ok && !table.IsCatalog() {
			parts = slices.Concat(choose(itself, table.Indexes[:1], nil), choose(indexes, table.Indexes[1:], nil))
		} else if table, index := visibleIndex(ctx, oid); itself && table != nil && !table.IsCatalog() && index != table.Primary() {
			parts = []schema.Index{*index}
		}
		size, err := sizeOf(ctx, ctx.Database, parts...)
		return number(size), err
	}
}

func forkSize(ctx *functions.Context, args []types.Value) (types.Value, error) {
	if !slices.Contains([]string{"main", "fsm", "vm", "init"}, args[1].Str()) {
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "invalid fork name").
			WithHint(`Valid fork names are "main", "fsm", "vm", and "init".`)
	}
	return relationSize(args[1].Str() == "main", false)(ctx, args)
}

func databaseSize(ctx *functions.Context, args []types.Value) (types.Value, error) {
	database, exists := ctx.Catalog.Object(schema.ID(args[0].Int())).(*schema.Database)
	switch {
	case !exists && ctx.Rights.Superuser:
		return types.Null, nil
	case !exists:
		return types.Null, sqlerr.New(sqlerr.InvalidCatalogName, "database with OID %d does not exist", args[0].Int())
	case !ctx.Rights.ActsAs(schema.ReadAllStats):
		if err := ctx.Rights.Require(database, schema.Connect); err != nil {
			return types.Null, err
		}
	}
	size, err := sizeOfDatabase(ctx, database.ID)
	return number(size), err
}

// sizeOfDatabase measures a database's tables and its log or, for schema.Shared, the server's own tables.
func sizeOfDatabase(ctx *functions.Context, database schema.ID) (int64, error) {
	indexes := slices.Clone(schema.Changes.Indexes)
	for _, object := range slices.Concat(ctx.Catalog.PermanentObjects(database), ctx.Catalog.TemporaryObjects()) {
		if table, ok := object.(*schema.Table); ok && table.Database == database && !table.IsCatalog() {
			indexes = append(indexes, table.Indexes...)
		}
	}
	return sizeOf(ctx, database, indexes...)
}

// tablespaceSize is open to all for pg_default, since that is the current database's own.
func tablespaceSize(ctx *functions.Context, args []types.Value) (types.Value, error) {
	switch oid := schema.ID(args[0].Int()); {
	case oid == globalTablespace && !ctx.Rights.ActsAs(schema.ReadAllStats):
		return types.Null, sqlerr.Denied("permission denied for tablespace pg_global")
	case oid == globalTablespace:
		size, err := sizeOfDatabase(ctx, schema.Shared)
		return number(size), err
	case oid != defaultTablespace && !ctx.Rights.ActsAs(schema.ReadAllStats):
		return types.Null, sqlerr.New(sqlerr.UndefinedObject, "tablespace with OID %d does not exist", oid)
	case oid != defaultTablespace:
		return types.Null, nil
	}
	var total int64
	for _, database := range ctx.Catalog.Databases() {
		size, err := sizeOfDatabase(ctx, database.Head().ID)
		if err != nil {
			return types.Null, err
		}
		total += size
	}
	return number(total), nil
}

func namedTablespaceSize(ctx *functions.Context, args []types.Value) (types.Value, error) {
	oid, exists := map[string]schema.ID{"pg_default": defaultTablespace, "pg_global": globalTablespace}[args[0].Str()]
	if !exists {
		return types.Null, sqlerr.New(sqlerr.UndefinedObject, "tablespace \"%s\" does not exist", args[0].Str())
	}
	return tablespaceSize(ctx, []types.Value{number(oid)})
}

func namedDatabaseSize(ctx *functions.Context, args []types.Value) (types.Value, error) {
	database := ctx.Catalog.Database(args[0].Str())
	if database == nil {
		return types.Null, schema.UndefinedDatabase(args[0].Str())
	}
	return databaseSize(ctx, []types.Value{number(database.ID)})
}
