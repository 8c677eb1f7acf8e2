package catalogs

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// absentFeatureFunctions describe what Eddy lacks: partitions,
// publications and row security. Each answers as PostgreSQL does for an
// OID that is not of such an object, which no OID is.
func absentFeatureFunctions() []functions.Function {
	null := returning(types.Null)
	noRows := func(*functions.Context, []types.Value, func([]types.Value) error) error { return nil }
	treeColumns := parseColumns("relid:regclass parentrelid:regclass isleaf:bool level:int4")
	return []functions.Function{
		describer("pg_get_partkeydef", types.Text, null, types.OID),
		describer("pg_get_partition_constraintdef", types.Text, null, types.OID),
		describer("pg_partition_root", types.RegClass, null, types.RegClass),
		tableFunction("pg_partition_ancestors", noRows, parseColumns("relid:regclass"), types.RegClass),
		tableFunction("pg_partition_tree", noRows, treeColumns, types.RegClass),
		describer("pg_relation_is_publishable", types.Bool, relationIsPublishable, types.RegClass),
		describer("pg_tablespace_location", types.Text, returning(text("")), types.OID),
	}
}

func returning(result types.Value) functions.Scalar {
	return func(*functions.Context, []types.Value) (types.Value, error) { return result, nil }
}

func relationIsPublishable(ctx *functions.Context, args []types.Value) (types.Value, error) {
	return choose(ctx.RelationNamed(args[0].Int()).Name == "", types.Null, no), nil
}
