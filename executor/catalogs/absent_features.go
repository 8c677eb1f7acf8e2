package catalogs

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// absentFeatureFunctions describe what Eddy lacks: publications and tablespaces. Each answers as PostgreSQL does for an
// OID that is not of such an object, which no OID is.
func absentFeatureFunctions() []functions.Function {
	return []functions.Function{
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
