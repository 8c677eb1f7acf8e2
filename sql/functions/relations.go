package functions

import (
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addRegClass(r *Registry) {
	r.AddNames(types.RegClass, Names{OID: (*Context).RelationOID, Name: (*Context).RelationName})
}

// RelationOID returns the OID of a relation or an index, by its name as written in SQL.
func (ctx *Context) RelationOID(written string) (int64, error) {
	parts, err := parser.SplitIdentifiers(written, '.')
	if err != nil || len(parts) == 0 {
		return 0, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	}
	if len(parts) > 3 {
		return 0, sqlerr.New(sqlerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	}
	if len(parts) == 3 && parts[0] != ctx.databaseName() {
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cross-database references are not implemented: \"%s\"", strings.Join(parts, "."))
	}
	name := schema.Name{Database: ctx.Database, Name: parts[len(parts)-1]}
	if len(parts) > 1 {
		name.Schema = parts[len(parts)-2]
	}
	if err := ctx.CheckSchema(name.Schema); err != nil {
		return 0, err
	}
	switch object, found := ctx.Catalog.Search(name, ctx.SearchPath); {
	case object == nil || found.Schema == schema.Internal:
		return 0, name.Undefined()
	case object.Head().Name.Name == name.Name:
		return int64(object.Head().ID), nil
	default:
		table := object.(*schema.Table)
		return int64(table.Indexes[table.IndexNamed(name.Name)].OID()), nil
	}
}

// CheckSchema fails unless a name may be looked up in the schema, if any, that it is written with.
// Stored text is read without Rights.
func (ctx *Context) CheckSchema(name string) error {
	switch {
	case name == "":
	case !ctx.Catalog.HasSchema(ctx.Database, name, ctx.SearchPath):
		return schema.UndefinedSchema(name)
	case ctx.Rights != nil:
		return ctx.Rights.RequireUsage(name)
	}
	return nil
}

// RelationName returns the name of a relation or an index as it is written in SQL, or "".
func (ctx *Context) RelationName(oid int64) string {
	name := ctx.RelationNamed(oid)
	if name.Name == "" {
		return ""
	}
	return ctx.written(name)
}

// written returns a name with its schema, if that is needed to find it.
func (ctx *Context) written(name schema.Name) string {
	if ctx.Catalog.Visible(ctx.Database, name, ctx.SearchPath) {
		return parser.QuoteIdentifier(name.Name)
	}
	return parser.QuoteIdentifier(name.Schema) + "." + parser.QuoteIdentifier(name.Name)
}

// RelationNamed returns the name of the relation or index with an OID, or an empty one.
func (ctx *Context) RelationNamed(oid int64) schema.Name {
	switch object := ctx.object(oid).(type) {
	case *schema.Table, *schema.View, *schema.Sequence, *schema.Composite:
		return object.Head().Name
	}
	if table, index := ctx.Catalog.Index(schema.ID(oid)); table != nil && table.SeenFrom(ctx.Database) {
		return table.Sibling(index.Name)
	}
	return schema.Name{}
}

// object returns what has an OID, if the database can see it.
func (ctx *Context) object(oid int64) schema.Object {
	object := ctx.Catalog.Object(schema.ID(oid))
	if object == nil || !object.Head().SeenFrom(ctx.Database) {
		return nil
	}
	return object
}

func (ctx *Context) databaseName() string { return ctx.Catalog.Object(ctx.Database).Head().Name.Name }
