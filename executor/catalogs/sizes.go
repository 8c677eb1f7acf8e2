package catalogs

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The functions that measure what is stored.
func init() {
	functions.Register(describer("pg_stat_get_live_tuples", types.Int8, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		table, ok := visibleObject(ctx, schema.ID(args[0].Int())).(*schema.Table)
		if !ok || table.WrittenByServer() {
			return number(0), nil
		}
		return number(ctx.Session.RowCount(table)), nil
	}, types.OID))
}
