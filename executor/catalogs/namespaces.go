package catalogs

import (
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
	firstTemporaryNamespace schema.ID = schema.FirstHashedOID + schema.HashedOIDs

	defaultTablespace, globalTablespace schema.ID = 1663, 1664
	utf8Encoding                                  = 6
)

var systemNamespaces = map[string]schema.ID{
	schema.PGCatalog: catalogNamespace, schema.InformationSchema: informationNamespace, schema.ListedEddy: eddyNamespace,
}

// namespaceOID returns 0 for a schema that does not exist.
func (v version) namespaceOID(name string) schema.ID {
	if name == schema.Eddy {
		return eddyNamespace
	}
	if oid, ok := systemNamespaces[name]; ok {
		return oid
	}
	if namespace := v.catalog.Namespace(v.database, name); namespace != nil {
		return namespace.ID
	}
	if session, err := strconv.Atoi(strings.TrimPrefix(name, schema.TemporaryAlias+"_")); err == nil && schema.IsTemporary(name) {
		return firstTemporaryNamespace + schema.ID(session%schema.HashedOIDs)
	}
	return 0
}

func (v version) namespaceOf(object schema.Object) types.Value {
	return number(v.namespaceOID(object.Head().Schema))
}

func (v version) addSystemNamespaces(out *rows) {
	for name := range systemNamespaces {
		v.addImplicitNamespace(out, name)
	}
}

// addImplicitNamespace adds a schema that is no object.
func (v version) addImplicitNamespace(out *rows, name string) {
	out.add(cells{{"oid", number(v.namespaceOID(name))}, {"nspname", text(name)}, {"nspowner", bootstrapRole}})
}

// addNamespace adds a schema. A temporary one exists while it has members, and its row belongs to the first.
func (v version) addNamespace(out *rows, object schema.Object) {
	head := object.Head()
	if _, ok := object.(*schema.Namespace); ok {
		out.add(cells{
			{"oid", number(head.ID)}, {"nspname", text(head.Name.Name)}, {"nspowner", v.owner(object)}, {"nspacl", v.acl(object)},
		})
	} else if head.Temporary() && v.catalog.FirstMember(v.database, head.Schema) == object {
		v.addImplicitNamespace(out, head.Schema)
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
	oid := versionOf(ctx).namespaceOID(name)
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

func (v version) addDatabase(out *rows, database *schema.Database) {
	locale := v.catalog.LocaleOf(database.ID).Declared
	limit := -1
	if database.ConnectionLimit != nil {
		limit = *database.ConnectionLimit
	}
	out.add(cells{
		{"datistemplate", flag(database.IsTemplate)}, {"datallowconn", flag(!database.Closed)}, {"datconnlimit", number(limit)},
		{"oid", number(database.ID)}, {"datname", text(database.Name.Name)}, {"datdba", v.owner(database)}, {"datacl", v.acl(database)},
		{"encoding", number(utf8Encoding)}, {"datcollate", text(locale.Collate)}, {"datctype", text(locale.Ctype)},
		{"datlocprovider", number(locale.Provider[0])}, {"daticulocale", types.NullIfEmpty(locale.ICU)},
		{"datcollversion", types.NullIfEmpty(locale.Version())},
		{"dattablespace", number(defaultTablespace)},
	})
}

func (version) addTablespaces(out *rows) {
	out.common(cells{{"spcowner", bootstrapRole}})
	out.add(cells{{"oid", number(defaultTablespace)}, {"spcname", text("pg_default")}})
	out.add(cells{{"oid", number(globalTablespace)}, {"spcname", text("pg_global")}})
}
