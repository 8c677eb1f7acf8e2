package catalogs

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// monitoringFunctions are behind the views of locks, prepared statements and databases' activity.
func monitoringFunctions() []functions.Function {
	lockColumns := parseColumns("locktype:text database:oid relation:oid classid:oid objid:oid objsubid:int2 " +
		"pid:int4 mode:text granted:bool")
	statementColumns := parseColumns("name:text statement:text prepare_time:timestamptz parameter_types:_regtype from_sql:bool")
	return []functions.Function{
		tableFunction("pg_lock_status", listLocks, lockColumns),
		tableFunction("pg_prepared_statement", listStatements, statementColumns),
		databaseCount("numbackends", types.Int4, func(c functions.DatabaseCounts) int64 { return c.Backends }),
		databaseCount("sessions", types.Int8, func(c functions.DatabaseCounts) int64 { return c.Sessions }),
		databaseCount("xact_commit", types.Int8, func(c functions.DatabaseCounts) int64 { return c.Commits }),
		databaseCount("xact_rollback", types.Int8, func(c functions.DatabaseCounts) int64 { return c.Rollbacks }),
	}
}

func databaseCount(name string, result *types.Type, pick func(functions.DatabaseCounts) int64) functions.Function {
	return describer("pg_stat_get_db_"+name, result, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		return number(pick(ctx.Session.Backends().DatabaseCounts(schema.ID(args[0].Int())))), nil
	}, types.OID)
}

func listLocks(ctx *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
	for _, l := range ctx.Session.Backends().Locks() {
		process := choose(l.ProcessID == 0, types.Null, number(l.ProcessID))
		if err := emit(append(lockTarget(ctx, l), process, text(l.Mode), flag(l.Granted))); err != nil {
			return err
		}
	}
	return nil
}

// lockTarget returns the columns that say what is locked.
func lockTarget(ctx *functions.Context, l functions.LockStatus) []types.Value {
	database, none := number(l.Database), types.Null
	if key := l.Advisory; key != nil {
		return []types.Value{
			text("advisory"), database, none, number(uint32(key.Key >> 32)), number(uint32(key.Key)), number(choose(key.Pair, 2, 1)),
		}
	}
	if l.Object == 0 {
		return []types.Value{text("tuple"), database, none, none, none, none}
	}
	class := pgClass // also for what another transaction is still creating
	if object := ctx.Catalog.Object(l.Object); object != nil {
		_, isRole := object.(*schema.Role)
		class = choose(isRole, pgAuthid, classOf(object))
	}
	if class == pgClass {
		return []types.Value{text("relation"), database, number(l.Object), none, none, none}
	}
	return []types.Value{text("object"), database, none, number(class), number(l.Object), number(0)}
}

func listStatements(ctx *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
	for _, s := range ctx.Session.PreparedStatements() {
		oids := make([]types.Value, len(s.Params))
		for i, t := range s.Params {
			oids[i] = number(declaredOID(t))
		}
		if err := emit([]types.Value{text(s.Name), text(s.SQL), types.NewTime(s.Created), types.NewArray(oids),
			flag(s.FromSQL)}); err != nil {
			return err
		}
	}
	return nil
}
