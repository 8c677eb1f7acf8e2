package catalogs

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// visibilityFunctions say whether the search path finds an object. Each gives NULL for an unknown OID.
func visibilityFunctions() []functions.Function {
	return []functions.Function{
		describer("pg_table_is_visible", types.Bool, tableIsVisible, types.OID),
		describer("pg_type_is_visible", types.Bool, typeIsVisible, types.OID),
		describer("pg_function_is_visible", types.Bool, routineNames.isVisible, types.OID),
		describer("pg_operator_is_visible", types.Bool, operatorNames.isVisible, types.OID),
		describer("pg_my_temp_schema", types.OID, myTemporarySchema),
		describer("pg_is_other_temp_schema", types.Bool, isOtherTemporarySchema, types.OID),
		alwaysVisible("pg_conversion_is_visible", "pg_conversion"),
		describer("pg_opclass_is_visible", types.Bool, classIsVisible, types.OID),
		describer("pg_opfamily_is_visible", types.Bool, classIsVisible, types.OID),
		describer("pg_ts_config_is_visible", types.Bool, configurationIsVisible, types.OID),
		alwaysVisible("pg_ts_dict_is_visible", "pg_ts_dict"),
		alwaysVisible("pg_ts_parser_is_visible", "pg_ts_parser"),
		alwaysVisible("pg_ts_template_is_visible", "pg_ts_template"),
	}
}

// alwaysVisible returns the function for a table whose objects are all in pg_catalog.
func alwaysVisible(name, table string) functions.Function {
	return describer(name, types.Bool, func(ctx *functions.Context, args []types.Value) (types.Value, error) {
		row, err := find(ctx, schema.ID(catalogNamed(ctx, text(table)).Int()), args[0])
		return choose(row == nil, types.Null, yes), err
	}, types.OID)
}

func myTemporarySchema(ctx *functions.Context, _ []types.Value) (types.Value, error) {
	return number(ownTemporarySchema(ctx)), nil
}

func isOtherTemporarySchema(ctx *functions.Context, args []types.Value) (types.Value, error) {
	oid := schema.ID(args[0].Int())
	return flag(oid >= firstTemporaryNamespace && oid != ownTemporarySchema(ctx) && namespaceName(ctx, int64(oid)) != ""), nil
}

// ownTemporarySchema returns 0 if the session has none.
func ownTemporarySchema(ctx *functions.Context) schema.ID {
	if i := slices.IndexFunc(ctx.SearchPath, schema.IsTemporary); i >= 0 {
		return versionOf(ctx).namespaceOID(ctx.SearchPath[i])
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
	switch t := types.ByOID(uint32(oid)); {
	case t != nil:
		return flag(ctx.ExtensionQualifier(t.Extension) == ""), nil
	case slices.ContainsFunc(builtinTypes(), func(t *types.Type) bool { return t.OID == uint32(oid) }):
		return yes, nil
	case object == nil || ctx.Catalog.TypeOf(object) == nil:
		return types.Null, nil
	}
	name := object.Head().Name
	return flag(types.ByName(name.Name) == nil && ctx.Catalog.Visible(ctx.Database, name, ctx.SearchPath)), nil
}
