package catalogs

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The fixed OIDs.
const (
	catalogNamespace, informationNamespace, eddyNamespace schema.ID = 11, 13000, 13900
	// firstTemporaryNamespace is followed by one for each session.
	firstTemporaryNamespace schema.ID = firstMadeUpOID + madeUpOIDs

	eddyExtension                       schema.ID = 13901
	defaultTablespace, globalTablespace schema.ID = 1663, 1664
	utf8Encoding                                  = 6
)

const extensionVersion, extensionComment = "1.0", "live queries, the change log, sinks and tasks"

var systemNamespaces = map[string]schema.ID{
	schema.PGCatalog: catalogNamespace, schema.InformationSchema: informationNamespace, schema.Eddy: eddyNamespace,
}

func init() {
	fillers["pg_namespace"], fillers["pg_database"] = (*snapshot).fillNamespaces, (*snapshot).fillDatabases
	fillers["pg_tablespace"], fillers["pg_extension"] = (*snapshot).fillTablespaces, (*snapshot).fillExtensions
	functions.Register(tableFunction("pg_available_extensions", func(_ *functions.Context, _ []types.Value, emit func([]types.Value) error) error {
		return emit([]types.Value{text(schema.Eddy), text(extensionVersion), text(extensionComment)})
	}, parseColumns("name:name default_version:text comment:text")))
	functions.RegisterNames(types.RegNamespace, functions.Names{OID: namespaceNamed, Name: namespaceName})
}

// namespaceOID returns 0 for a schema that does not exist.
func (v version) namespaceOID(name string) schema.ID {
	if oid, ok := systemNamespaces[name]; ok {
		return oid
	}
	if namespace := v.catalog.Namespace(v.database, name); namespace != nil {
		return namespace.ID
	}
	if session, err := strconv.Atoi(strings.TrimPrefix(name, schema.TemporaryAlias+"_")); err == nil && schema.IsTemporary(name) {
		return firstTemporaryNamespace + schema.ID(session%madeUpOIDs)
	}
	return 0
}

func (v version) namespaceOf(object schema.Object) types.Value {
	return number(v.namespaceOID(object.Head().Schema))
}

func (s *snapshot) fillNamespaces(out *rows) {
	implicit := maps.Clone(systemNamespaces)
	for _, object := range s.objects() {
		if namespace, ok := object.(*schema.Namespace); ok {
			out.add(cells{{"oid", number(namespace.ID)}, {"nspname", text(namespace.Name.Name)}, {"nspowner", s.owner(namespace)}, {"nspacl", s.acl(namespace)}})
		} else if name := object.Head().Name; name.Temporary() {
			implicit[name.Schema] = s.namespaceOID(name.Schema)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(implicit)) {
		out.add(cells{{"oid", number(implicit[name])}, {"nspname", text(name)}, {"nspowner", bootstrapRole}})
	}
}

// singleName reads the name of something that is in no schema.
func singleName(written string) (string, error) {
	parts, err := parser.SplitIdentifiers(written, '.')
	if err != nil || len(parts) != 1 {
		return "", sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	return parts[0], nil
}

func namespaceNamed(ctx *functions.Context, written string) (int64, error) {
	name, err := singleName(written)
	oid := version{ctx.Catalog, ctx.Database}.namespaceOID(name)
	if err == nil && oid == 0 {
		err = schema.UndefinedSchema(name)
	}
	return int64(oid), err
}

func namespaceName(ctx *functions.Context, oid int64) string {
	row, _ := find(ctx, pgNamespace, number(oid)) // whose filler cannot fail
	if row == nil {
		return ""
	}
	return parser.QuoteIdentifier(row[1].Str())
}

func (s *snapshot) fillDatabases(out *rows) {
	out.common(cells{
		{"encoding", number(utf8Encoding)}, {"datlocprovider", number('c')}, {"datallowconn", yes}, {"datconnlimit", number(-1)},
		{"dattablespace", number(defaultTablespace)}, {"datcollate", text("C")},
	})
	for _, object := range s.catalog.Databases() {
		if database, ok := object.(*schema.Database); ok {
			out.add(cells{
				{"oid", number(database.ID)}, {"datname", text(database.Name.Name)}, {"datdba", s.owner(database)},
				{"datctype", text(database.Ctype.String())}, {"datacl", s.acl(database)},
			})
		}
	}
}

func (*snapshot) fillTablespaces(out *rows) {
	out.common(cells{{"spcowner", bootstrapRole}})
	out.add(cells{{"oid", number(defaultTablespace)}, {"spcname", text("pg_default")}})
	out.add(cells{{"oid", number(globalTablespace)}, {"spcname", text("pg_global")}})
}

// fillExtensions lists the schema eddy and all in it as a built-in extension, which is how
// pg_dump and migration tools know to leave them out.
func (*snapshot) fillExtensions(out *rows) {
	out.add(cells{
		{"oid", number(eddyExtension)}, {"extname", text(schema.Eddy)}, {"extowner", bootstrapRole},
		{"extnamespace", number(catalogNamespace)}, {"extversion", text(extensionVersion)},
	})
}
