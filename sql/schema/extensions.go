package schema

import (
	"slices"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/types"
)

// ExtensionControl describes an extension. All are built in, so installing one only makes its types and functions known to a database.
type ExtensionControl struct{ Name, Version, Comment string }

// PLpgSQLControl is that of the extension which every database has, under PLpgSQLOID.
var PLpgSQLControl = ExtensionControl{LanguagePLpgSQL, "1.0", "PL/pgSQL procedural language"}

// PLpgSQLOID is the extension's, and not the language's.
const PLpgSQLOID ID = 13902

// AvailableExtensions lists them all.
var AvailableExtensions = []ExtensionControl{
	{"btree_gin", "1.3", "support for indexing common datatypes in GIN"},
	{"btree_gist", "1.7", "support for indexing common datatypes in GiST"},
	{"citext", "1.6", "data type for case-insensitive character strings"},
	{"hstore", "1.8", "data type for storing sets of (key, value) pairs"},
	{"ltree", "1.2", "data type for hierarchical tree-like structures"},
	{"pg_trgm", "1.6", "text similarity measurement and index searching based on trigrams"},
	{"pgcrypto", "1.3", "cryptographic functions"},
	PLpgSQLControl,
	{"unaccent", "1.1", "text search dictionary that removes accents"},
	{"uuid-ossp", "1.1", "generate universally unique identifiers (UUIDs)"},
	{"vector", "0.6.2", "vector data type with exact distance operators"},
}

// AvailableExtension returns the extension of a name, or nil.
func AvailableExtension(name string) *ExtensionControl {
	for i := range AvailableExtensions {
		if AvailableExtensions[i].Name == name {
			return &AvailableExtensions[i]
		}
	}
	return nil
}

// Extension is one that a database has installed. Its Schema is that of its types and functions, where it takes up no name.
type Extension struct {
	Header
	Description
	// Access has only an owner.
	Access
}

// Storage implements Object.
func (*Extension) Storage() []ID { return nil }

// Types returns those that the extension brings, with their arrays.
func (e *Extension) Types() []*types.Type {
	return slices.DeleteFunc(types.Builtin(), func(t *types.Type) bool { return t.Extension != e.Name.Name })
}

// Qualifier returns what must be written before the name of one of its members, under a search path.
func (e *Extension) Qualifier(path []string) string {
	if e.Schema == PGCatalog || slices.Contains(path, e.Schema) {
		return ""
	}
	return parser.QuoteIdentifier(e.Schema) + "."
}

// Extensions returns those that a database has installed, in order of ID. PL/pgSQL is not among them.
func (c *Catalog) Extensions(database ID) []*Extension {
	return listOf[*Extension](c.group(idKey(extensionsInDatabase, database)))
}

// Extension returns the one of Extensions with a name, or nil.
func (c *Catalog) Extension(database ID, name string) *Extension {
	for _, extension := range c.Extensions(database) {
		if extension.Name.Name == name {
			return extension
		}
	}
	return nil
}

// ExtensionType returns the type of an installed extension that a name means, or nil. Without a schema, it is found whatever the
// search path.
func (c *Catalog) ExtensionType(name Name) (*types.Type, *Extension) {
	t := types.OfExtension(name.Name)
	if t == nil {
		return nil, nil
	}
	extension := c.Extension(name.Database, t.Extension)
	if extension == nil || name.Schema != "" && name.Schema != extension.Schema {
		return nil, nil
	}
	return t, extension
}
