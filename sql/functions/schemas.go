package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func addSchemaFunctions(r *Registry) {
	r.Add(
		Function{Name: "current_schema", Result: types.Name, Volatility: Stable, Scalar: currentSchema},
		Function{Name: "current_schemas", Args: takes(types.Bool), Result: types.Name.Array, Volatility: Stable, Scalar: currentSchemas},
	)
}

// visibleSchemas returns the schemas of the search path that exist. The implicit ones
// are those that are searched without being listed.
func visibleSchemas(ctx *Context, implicit bool) (names []string) {
	listsTemporary := slices.Contains(ctx.SearchPath, schema.TemporaryAlias)
	for _, name := range ctx.SearchPath {
		hidden := name == schema.TemporaryAlias || schema.IsTemporary(name) && !implicit && !listsTemporary
		if !hidden && !slices.Contains(names, name) && ctx.Catalog.HasSchema(ctx.Database, name, ctx.SearchPath) {
			names = append(names, name)
		}
	}
	if !implicit || slices.Contains(names, schema.PGCatalog) {
		return names
	}
	if len(names) > 0 && schema.IsTemporary(names[0]) && !listsTemporary {
		return slices.Insert(names, 1, schema.PGCatalog)
	}
	return slices.Insert(names, 0, schema.PGCatalog)
}

func currentSchema(ctx *Context, _ []types.Value) (types.Value, error) {
	if names := visibleSchemas(ctx, false); len(names) > 0 {
		return types.NewString(names[0]), nil
	}
	return types.Null, nil
}

func currentSchemas(ctx *Context, args []types.Value) (types.Value, error) {
	var items []types.Value
	for _, name := range visibleSchemas(ctx, args[0].Bool()) {
		items = append(items, types.NewString(name))
	}
	return types.NewArray(items), nil
}
