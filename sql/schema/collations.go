package schema

import (
	"strconv"

	"github.com/eddydb/eddy/sql/collation"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Collation is a user's collation. Its name is not among those of relations and types.
type Collation struct {
	Header
	Description
	// Access has only an owner.
	Access
	Locale collation.Locale `json:"locale"`
	// Rules are those of Locale when the collation was made, as collation.Rules writes them.
	Rules string `json:"rules"`
	// Version is only remembered. Each index has the one that counts.
	Version string `json:"version,omitempty"`
}

// Storage implements Object.
func (*Collation) Storage() []ID { return nil }

// Value returns what columns and expressions hold of the collation.
func (c *Collation) Value() types.Collation {
	return types.NewCollation(strconv.Itoa(int(c.ID)), collation.ReadRules(c.Rules))
}

// CollationNamed returns the user's collation with a full name, or nil.
func (c *Catalog) CollationNamed(name Name) *Collation {
	for _, found := range listOf[*Collation](c.group(nameKey(collationsWithName, name))) {
		return found
	}
	return nil
}

// SearchCollation returns the collation that a name means under a search path, or "".
func (c *Catalog) SearchCollation(name Name, path []string) types.Collation {
	for _, namespace := range OverloadSchemas(name, path) {
		if builtin := collation.Named(name.Name); namespace == PGCatalog && builtin != nil {
			return builtinCollation(builtin)
		}
		if found := c.CollationNamed(Name{Database: name.Database, Schema: namespace, Name: name.Name}); found != nil {
			return found.Value()
		}
	}
	return ""
}

func builtinCollation(builtin *collation.Builtin) types.Collation {
	if builtin.Name == collation.Default {
		return types.DefaultCollation
	}
	rules, err := builtin.Locale.Rules()
	if err != nil {
		panic(err) // the list is fixed
	}
	return types.NewCollation(builtin.Name, rules)
}

// UndefinedCollation is the error for a name, as it was written, that means none.
func UndefinedCollation(written string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, written)
}

// NameOfCollation returns the full name of a collation.
func (c *Catalog) NameOfCollation(value types.Collation) Name {
	if users, ok := c.Object(ID(value.ID())).(*Collation); ok {
		return users.Name
	}
	return Name{Schema: PGCatalog, Name: value.Identity()}
}

// CollationLabel returns a collation's name as SQL, with its schema if the search path would not find it.
func (c *Catalog) CollationLabel(value types.Collation, database ID, path []string) string {
	name := c.NameOfCollation(value)
	label := parser.QuoteIdentifier(name.Name)
	if c.SearchCollation(Name{Database: database, Name: name.Name}, path).Identity() == value.Identity() {
		return label
	}
	if name.Temporary() {
		return TemporaryAlias + "." + label
	}
	return parser.QuoteIdentifier(name.Schema) + "." + label
}

// DatabaseLocale is a database's default collation. The zero value stands for collation.Bytewise.
type DatabaseLocale struct {
	Declared collation.Locale `json:"declared"`
	// Default is what types.DefaultCollation means in the database.
	Default types.Collation `json:"default"`
}

// LocaleOf returns a database's locale.
func (c *Catalog) LocaleOf(database ID) DatabaseLocale {
	if object, ok := c.Object(database).(*Database); ok && object.Locale.Default != "" {
		return object.Locale
	}
	return DatabaseLocale{Declared: collation.Bytewise, Default: types.DefaultCollation}
}

// UserCollation returns 0 unless the column has a user's collation.
func (c *Column) UserCollation() ID { return ID(c.Collation.ID()) }
