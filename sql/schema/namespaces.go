package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Database is a database. Its name is in no database and no schema, and its ID starts
// the keys of all that it holds.
type Database struct {
	Header
	Description
	Access
	// Settings are for the sessions of all roles, whose own come after.
	Settings []Setting `json:"settings,omitempty"`
	// Locale is to be read through Catalog.LocaleOf.
	Locale DatabaseLocale `json:"locale,omitzero"`
	// IsTemplate lets any role that creates databases copy it, and none drop it.
	IsTemplate bool `json:"is_template,omitempty"`
	// Closed is set if it takes no new connections.
	Closed bool `json:"closed,omitempty"`
	// ConnectionLimit is nil for none. It does not hold for superusers.
	ConnectionLimit *int `json:"connection_limit,omitempty"`
}

// Namespace is a schema. Its name is in no schema. Its members are the objects whose
// names mention it.
type Namespace struct {
	Header
	Description
	Access
}

// Storage implements Object.
func (*Database) Storage() []ID { return nil }

// Storage implements Object.
func (*Namespace) Storage() []ID { return nil }

// DatabaseName returns the full name of a database.
func DatabaseName(name string) Name { return Name{Database: Shared, Name: name} }

// NamespaceName returns the full name of a schema.
func NamespaceName(database ID, name string) Name { return Name{Database: database, Name: name} }

// Initial returns the objects that a new data folder has. Users may change them.
func Initial() []Object {
	return append(initialRoles(),
		&Database{Header: Header{ID: DefaultDatabase, Name: DatabaseName(DefaultDatabaseName)}},
		PublicSchema(DefaultDatabase, defaultPublic))
}

// Database returns the database with a name, or nil.
func (c *Catalog) Database(name string) *Database {
	database, _ := c.Lookup(DatabaseName(name)).(*Database)
	return database
}

// Databases returns all databases.
func (c *Catalog) Databases() []Object { return c.Members(Shared, "") }

// Namespace returns a schema in which users can create, or nil.
func (c *Catalog) Namespace(database ID, name string) *Namespace {
	namespace, _ := c.Lookup(NamespaceName(database, name)).(*Namespace)
	return namespace
}

// HasSchema reports whether a session with a search path can see a schema.
func (c *Catalog) HasSchema(database ID, name string, path []string) bool {
	return IsSystem(name) && name != Internal || c.Namespace(database, name) != nil || temporaryIn(path, name) != ""
}

// IsSystem reports whether a schema is one that every database has and nobody can change.
func IsSystem(schema string) bool {
	return Unaliased(schema) == Eddy || schema == PGCatalog || schema == Internal || schema == InformationSchema
}

// Unaliased returns the name under which a schema's objects are held.
func Unaliased(schema string) string {
	if schema == ListedEddy {
		return Eddy
	}
	return schema
}

// SeenFrom reports whether the name is a database's own, or is built in and shown to all.
func (n Name) SeenFrom(database ID) bool {
	return n.Database == database || n.Database == Shared && IsSystem(n.Schema) && n.Schema != Internal
}

// IsCatalog reports whether the table's rows are computed from the Catalog.
func (t *Table) IsCatalog() bool { return t.Schema == PGCatalog }

// UndefinedSchema is the error for a schema that does not exist.
func UndefinedSchema(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidSchemaName, "schema \"%s\" does not exist", name)
}

// TemporaryAlias is how a session refers to its own temporary schema.
const TemporaryAlias = "pg_temp"

// TemporarySchema names a session's temporary schema. It has no Namespace, and exists
// only for those who have it in their search path.
func TemporarySchema(session int64) string {
	return TemporaryAlias + "_" + strconv.FormatInt(session, 10)
}

// IsTemporary reports whether a schema is some session's temporary one.
func IsTemporary(schema string) bool { return strings.HasPrefix(schema, TemporaryAlias+"_") }

// Temporary reports whether the name is in a temporary schema.
func (n Name) Temporary() bool { return IsTemporary(n.Schema) }

// WithTemporary returns a search path with a temporary schema: first, unless the path
// has a place for it.
func WithTemporary(path []string, temporary string) []string {
	return slices.Insert(slices.Clone(path), slices.Index(path, TemporaryAlias)+1, temporary)
}

// temporaryIn returns the temporary schema in path if that is what written means, or "".
func temporaryIn(path []string, written string) string {
	if i := slices.IndexFunc(path, IsTemporary); i >= 0 && (written == TemporaryAlias || written == path[i]) {
		return path[i]
	}
	return ""
}

// Members returns the objects in a schema, in order of ID.
func (c *Catalog) Members(database ID, schema string) []Object {
	return listOf[Object](c.group(membersKey(database, schema)))
}

// FirstMember returns the first of Members, or nil.
func (c *Catalog) FirstMember(database ID, schema string) Object {
	return c.group(membersKey(database, schema)).first()
}

// UndefinedDatabase is the error for a database that does not exist.
func UndefinedDatabase(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidCatalogName, "database \"%s\" does not exist", name)
}

// DuplicateDatabase is the error for a database's name that is taken.
func DuplicateDatabase(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateDatabase, "database \"%s\" already exists", name)
}

// Undefined is the error for a relation's name, as it was written, that means nothing.
func (n Name) Undefined() *sqlerr.Error {
	written := n.Name
	if n.Schema != "" {
		written = n.Schema + "." + written
	}
	return sqlerr.New(sqlerr.UndefinedTable, "relation \"%s\" does not exist", written)
}

// Visible reports whether a search path finds an object without its schema.
func (c *Catalog) Visible(database ID, name Name, path []string) bool {
	object, found := c.Search(Name{Database: database, Name: name.Name}, path)
	return object != nil && found.Schema == name.Schema
}
