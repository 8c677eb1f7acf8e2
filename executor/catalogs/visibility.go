package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// The functions that say whether the search path finds an object. Each gives NULL for an unknown OID.
func init() {
	functions.Register(
		describer("pg_table_is_visible", types.Bool, tableIsVisible, types.OID),
		describer("pg_type_is_visible", types.Bool, typeIsVisible, types.OID),
		describer("pg_function_is_visible", types.Bool, functionIsVisible, types.OID),
		describer("pg_my_temp_schema", types.OID, func(ctx *functions.Context, _ []types.Value) (types.Value, error) {
			return number(ownTemporarySchema(ctx)), nil
		}),
		describer("pg_is_other_temp_schema", types.Bool, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
			oid := schema.ID(args[0].Int())
			return flag(oid >= firstTemporaryNamespace && oid != ownTemporarySchema(ctx) && namespaceName(ctx, int64(oid)) != ""), nil
		}, types.OID),
	)
	for kind, catalog := range map[string]string{
		"collation": "pg_collation", "conversion": "pg_conversion", "opclass": "pg_opclass", "operator": "pg_operator", "opfamily": "pg_opfamily",
		"statistics_obj": "pg_statistic_ext", "ts_config": "pg_ts_config", "ts_dict": "pg_ts_dict", "ts_parser": "pg_ts_parser", "ts_template": "pg_ts_template",
	} { // all such objects are in pg_catalog
		functions.Register(describer("pg_"+kind+"_is_visible", types.Bool, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
			row, err := find(ctx, schema.ID(catalogNamed(ctx, text(catalog)).Int()), args[0])
			return choose(row == nil, types.Null, yes), err
		}, types.OID))
	}
}

// ownTemporarySchema returns 0 if the session has none.
func ownTemporarySchema(ctx *functions.Context) schema.ID {
	if i := slices.IndexFunc(ctx.SearchPath, schema.IsTemporary); i >= 0 {
		return version{ctx.Catalog, ctx.Database}.namespaceOID(ctx.SearchPath[i])
	}
	return 0
}

func tableIsVisible(ctx *functions.Context, args []types.Value) (types.Value, error) {
	name := ctx.RelationNamed(args[0].Int())
	if name.Name == "" {
		return types.Null, nil
	}
	return flag(ctx.Catalog.Visible(ctx.Database, name, ctx.SearchPath)), nil
}

func typeIsVisible(ctx *functions.Context, args []types.Value) (types.Value, error) {
	oid := schema.ID(args[0].Int())
	element, _ := oid.Element()
	object := visibleObject(ctx, element)
	if t := ctx.Catalog.TypeByOID(ctx.Database, oid); object == nil && t != nil {
		object = ctx.Catalog.Object(schema.ID(t.Innermost().OID))
	}
	switch {
	case slices.ContainsFunc(builtinTypes(), func(t *types.Type) bool { return t.OID == uint32(oid) }):
		return yes, nil
	case object == nil || ctx.Catalog.TypeOf(object) == nil:
		return types.Null, nil
	}
	name := object.Head().Name
	return flag(types.ByName(name.Name) == nil && ctx.Catalog.Visible(ctx.Database, name, ctx.SearchPath)), nil
}

func functionIsVisible(_ *functions.Context, args []types.Value) (types.Value, error) {
	p, found := procedureWith(args[0].Int())
	return choose(found, flag(p.namespace == catalogNamespace), types.Null), nil
}
