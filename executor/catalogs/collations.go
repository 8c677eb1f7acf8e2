package catalogs

import (
	"cmp"
	"strings"

	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

const pgCollation schema.ID = 3456

func collationFunctions() []functions.Function {
	return []functions.Function{
		describer("pg_collation_is_visible", types.Bool, collationIsVisible, types.OID),
		describer("pg_collation_actual_version", types.Text, actualVersion, types.OID),
		describer("pg_database_collation_actual_version", types.Text, actualVersionOfDatabase, types.OID),
	}
}

// collationOf returns 0 for a type that takes none.
func collationOf(t *types.Type) schema.ID { return collationOID(t.Collation()) }

func columnCollation(column *schema.Column) schema.ID {
	return collationOID(cmp.Or(column.Collation, column.Type.Collation()))
}

// collationOID returns 0 for "".
func collationOID(c types.Collation) schema.ID {
	if builtin := collation.Named(c.Identity()); builtin != nil {
		return schema.ID(builtin.OID)
	}
	return schema.ID(c.ID())
}

func (version) addBuiltinCollations(out *rows) {
	out.common(cells{{"collnamespace", number(catalogNamespace)}, {"collowner", bootstrapRole}})
	for _, builtin := range collation.Builtins() {
		locale := builtin.Locale
		if builtin.Name == collation.Default {
			locale = collation.Locale{Provider: "d"}
		}
		anyEncoding := locale.Provider != collation.Libc || builtin.Name == "C" || builtin.Name == "POSIX"
		out.add(append(localeCells(locale, anyEncoding), cells{
			{"oid", number(builtin.OID)}, {"collname", text(builtin.Name)},
			{"collversion", choose(builtin.Name == collation.Default, types.Null, types.NullIfEmpty(locale.Version()))},
		}...))
	}
}

func (v version) addCollation(out *rows, c *schema.Collation) {
	out.add(append(localeCells(c.Locale, c.Locale.Provider == collation.ICU), cells{
		{"oid", number(c.ID)}, {"collname", text(c.Name.Name)}, {"collnamespace", v.namespaceOf(c)}, {"collowner", v.owner(c)},
		{"collversion", types.NullIfEmpty(c.Version)},
	}...))
}

func localeCells(locale collation.Locale, anyEncoding bool) cells {
	return cells{
		{"collprovider", number(locale.Provider[0])}, {"collisdeterministic", flag(!locale.Nondeterministic)},
		{"collencoding", number(choose(anyEncoding, -1, utf8Encoding))},
		{"collcollate", types.NullIfEmpty(locale.Collate)}, {"collctype", types.NullIfEmpty(locale.Ctype)},
		{"colliculocale", choose(locale.Provider == collation.ICU, text(locale.ICU), types.Null)},
	}
}

// collationWithOID returns "" if the database sees none.
func collationWithOID(ctx *functions.Context, oid int64) (types.Collation, collation.Locale) {
	if users, ok := visibleObject(ctx, schema.ID(oid)).(*schema.Collation); ok {
		return users.Value(), users.Locale
	}
	for _, builtin := range collation.Builtins() {
		if int64(builtin.OID) == oid {
			return types.Collation(builtin.Name), cmp.Or(builtin.Locale, ctx.Catalog.LocaleOf(ctx.Database).Declared)
		}
	}
	return "", collation.Locale{}
}

func collationNamed(ctx *functions.Context, written string) (int64, error) {
	parts, err := parser.SplitIdentifiers(written, '.')
	if err != nil || len(parts) == 0 || len(parts) > 2 {
		return 0, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	name := schema.Name{Database: ctx.Database, Name: parts[len(parts)-1]}
	if len(parts) == 2 {
		name.Schema = parts[0]
	}
	if name.Schema != "" && name.Schema != schema.TemporaryAlias && versionOf(ctx).namespaceOID(name.Schema) == 0 {
		return 0, schema.UndefinedSchema(name.Schema)
	}
	if ctx.Rights != nil && name.Schema != "" {
		if err := ctx.Rights.RequireUsage(name.Schema); err != nil {
			return 0, err
		}
	}
	found := ctx.Catalog.SearchCollation(name, ctx.SearchPath)
	if found == "" {
		return 0, schema.UndefinedCollation(strings.Join(parts, "."))
	}
	return int64(collationOID(found)), nil
}

func collationName(ctx *functions.Context, oid int64) string {
	found, _ := collationWithOID(ctx, oid)
	if found == "" {
		return ""
	}
	return ctx.Catalog.CollationLabel(found, ctx.Database, ctx.SearchPath)
}

func collationIsVisible(ctx *functions.Context, args []types.Value) (types.Value, error) {
	found, _ := collationWithOID(ctx, args[0].Int())
	if found == "" {
		return types.Null, nil
	}
	name := schema.Name{Database: ctx.Database, Name: ctx.Catalog.NameOfCollation(found).Name}
	return flag(ctx.Catalog.SearchCollation(name, ctx.SearchPath).Identity() == found.Identity()), nil
}

func actualVersion(ctx *functions.Context, args []types.Value) (types.Value, error) {
	found, locale := collationWithOID(ctx, args[0].Int())
	if found == "" {
		return types.Null, sqlerr.New(sqlerr.UndefinedObject, "collation with OID %d does not exist", args[0].Int())
	}
	return types.NullIfEmpty(locale.Version()), nil
}

func actualVersionOfDatabase(ctx *functions.Context, args []types.Value) (types.Value, error) {
	database, exists := ctx.Catalog.Object(schema.ID(args[0].Int())).(*schema.Database)
	if !exists {
		return types.Null, sqlerr.New(sqlerr.UndefinedObject, "database with OID %d does not exist", args[0].Int())
	}
	return types.NullIfEmpty(ctx.Catalog.LocaleOf(database.ID).Declared.Version()), nil
}
