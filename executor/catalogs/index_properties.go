package catalogs

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// indexPropertyFunctions say what an index can do. Each gives NULL for a property that it does not know.
func indexPropertyFunctions() []functions.Function {
	return []functions.Function{
		describer("pg_indexam_has_property", types.Bool, methodProperty, types.OID, types.Text),
		describer("pg_index_has_property", types.Bool, indexProperty, types.RegClass, types.Text),
		describer("pg_index_column_has_property", types.Bool, keyProperty, types.RegClass, types.Int4, types.Text),
	}
}

func property(properties map[string]bool, name types.Value) (types.Value, error) {
	has, known := properties[strings.ToLower(name.Str())]
	return choose(known, flag(has), types.Null), nil
}

func methodProperty(_ *functions.Context, args []types.Value) (types.Value, error) {
	i := slices.IndexFunc(indexing.Methods, func(m *indexing.Method) bool { return m.OID == schema.ID(args[0].Int()) })
	if i < 0 {
		return types.Null, nil
	}
	m := indexing.Methods[i]
	return property(map[string]bool{
		"can_order": m.Ordered, "can_unique": m.Unique, "can_multi_col": m.MultiColumn, "can_exclude": m.Name != "gin",
		"can_include": m.Include,
	}, args[1])
}

func indexProperty(ctx *functions.Context, args []types.Value) (types.Value, error) {
	table, index := visibleIndex(ctx, schema.ID(args[0].Int()))
	if table == nil {
		return types.Null, nil
	}
	ordered := indexing.MethodOf(index).Ordered
	return property(map[string]bool{"clusterable": ordered, "index_scan": true, "bitmap_scan": true, "backward_scan": ordered}, args[1])
}

func keyProperty(ctx *functions.Context, args []types.Value) (types.Value, error) {
	table, index := visibleIndex(ctx, schema.ID(args[0].Int()))
	position := int(args[1].Int()) - 1
	switch {
	case table == nil || position < 0 || position >= len(index.Columns)+len(index.Include):
		return types.Null, nil
	case position >= len(index.Columns):
		return property(map[string]bool{"orderable": false, "distance_orderable": false, "returnable": true}, args[2])
	}
	key, ordered := index.Columns[position], indexing.MethodOf(index).Ordered
	return property(map[string]bool{
		"asc": ordered && !key.Descending, "desc": key.Descending,
		"nulls_first": ordered && nullsFirst(key), "nulls_last": ordered && !nullsFirst(key),
		"orderable": ordered, "distance_orderable": false, "returnable": ordered, "search_array": ordered, "search_nulls": ordered,
	}, args[2])
}
