package catalogs

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The functions that describe what Eddy lacks: triggers, partitions, statistics objects,
// publications, row security and functions in SQL. Each answers as PostgreSQL does for an
// OID that is not of such an object, which no OID is.
func init() {
	null := func(*functions.Context, []types.Value) (types.Value, error) { return types.Null, nil }
	for _, name := range []string{
		"pg_get_triggerdef", "pg_get_partkeydef", "pg_get_partition_constraintdef", "pg_get_statisticsobjdef",
		"pg_get_statisticsobjdef_columns", "pg_get_function_sqlbody",
	} {
		functions.Register(describer(name, types.Text, null, types.OID))
	}
	noRows := func(*functions.Context, []types.Value, func([]types.Value) error) error { return nil }
	relid := schema.NewColumn("relid", types.RegClass)
	functions.Register(
		describer("pg_get_triggerdef", types.Text, null, types.OID, types.Bool),
		describer("pg_get_statisticsobjdef_expressions", types.Text.Array, null, types.OID),
		describer("pg_partition_root", types.RegClass, null, types.RegClass),
		tableFunction("pg_partition_ancestors", noRows, []schema.Column{relid}, types.RegClass),
		tableFunction("pg_partition_tree", noRows, []schema.Column{
			relid, schema.NewColumn("parentrelid", types.RegClass), schema.NewColumn("isleaf", types.Bool), schema.NewColumn("level", types.Int4),
		}, types.RegClass),
		describer("pg_relation_is_publishable", types.Bool, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
			return choose(ctx.RelationNamed(args[0].Int()).Name == "", types.Null, no), nil
		}, types.RegClass),
		describer("pg_tablespace_location", types.Text, func(*functions.Context, []types.Value) (types.Value, error) { return text(""), nil }, types.OID),
	)
}
