package functions

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func init() {
	class, oid, text := types.RegClass, types.OID, types.Text
	named := func(ctx *Context, args []types.Value) (types.Value, error) {
		return class.Parse(&ctx.Env, args[0].Str())
	}
	registerCasts(
		Cast{From: class, To: oid}, Cast{From: oid, To: class},
		Cast{From: text, To: class, Volatility: SessionBound, Convert: named},
		Cast{From: types.Varchar, To: class, Volatility: SessionBound, Convert: named},
	)
	register(
		Function{Name: "to_regclass", Args: takes(text), Result: class, Volatility: SessionBound, Scalar: toRegClass},
		Function{Name: "obj_description", Args: takes(oid), Result: text, Volatility: SessionBound, Scalar: objectDescription},
		Function{Name: "obj_description", Args: takes(oid, types.Name), Result: text, Volatility: SessionBound, Scalar: objectDescription},
		Function{Name: "col_description", Args: takes(oid, types.Int4), Result: text, Volatility: SessionBound, Scalar: columnDescription},
	)
}

// RelationOID implements types.Relations.
func (ctx *Context) RelationOID(written string) (int64, error) {
	parts, err := parser.SplitIdentifiers(written, '.')
	if err != nil || len(parts) == 0 {
		return 0, sqlerr.New(sqlerr.InvalidName, "invalid name syntax")
	} else if len(parts) > 3 {
		return 0, sqlerr.New(sqlerr.SyntaxError, "improper relation name (too many dotted names): %s", strings.Join(parts, "."))
	} else if len(parts) == 3 && parts[0] != ctx.databaseName() {
		return 0, sqlerr.New(sqlerr.FeatureNotSupported, "cross-database references are not implemented: \"%s\"", strings.Join(parts, "."))
	}
	name := schema.Name{Database: ctx.Database, Name: parts[len(parts)-1]}
	if len(parts) > 1 {
		name.Schema = parts[len(parts)-2]
	}
	switch object, found := ctx.Catalog.Search(name, ctx.SearchPath); {
	case name.Schema != "" && !ctx.Catalog.HasSchema(ctx.Database, name.Schema, ctx.SearchPath):
		return 0, schema.UndefinedSchema(name.Schema)
	case object == nil || found.Schema == schema.Internal:
		return 0, name.Undefined()
	case object.Head().Name.Name == name.Name:
		return int64(object.Head().ID), nil
	default:
		table := object.(*schema.Table)
		return int64(table.Indexes[table.IndexNamed(name.Name)].ID), nil
	}
}

// RelationName implements types.Relations.
func (ctx *Context) RelationName(oid int64) string {
	name, _ := ctx.relation(oid)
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

// relation returns the name of the relation or index with an OID, and its comment.
func (ctx *Context) relation(oid int64) (schema.Name, string) {
	switch object := ctx.object(oid).(type) {
	case *schema.Table, *schema.View, *schema.Sequence:
		return object.Head().Name, object.(schema.Commentable).Remarks().Comment
	}
	if table, index := ctx.Catalog.Index(schema.ID(oid)); table != nil && table.Database == ctx.Database {
		return table.Sibling(index.Name), index.Comment
	}
	return schema.Name{}, ""
}

// object returns what has an OID, if the database can see it.
func (ctx *Context) object(oid int64) schema.Object {
	object := ctx.Catalog.Object(schema.ID(oid))
	if object == nil || object.Head().Database != ctx.Database && object.Head().Schema != schema.Eddy {
		return nil
	}
	return object
}

func (ctx *Context) databaseName() string { return ctx.Catalog.Object(ctx.Database).Head().Name.Name }

func toRegClass(ctx *Context, args []types.Value) (types.Value, error) {
	v, err := types.RegClass.Parse(&ctx.Env, args[0].Str())
	if sqlerr.Is(err, sqlerr.UndefinedTable) || sqlerr.Is(err, sqlerr.InvalidSchemaName) {
		return types.Null, nil
	}
	return v, err
}

func objectDescription(ctx *Context, args []types.Value) (types.Value, error) {
	var comment string
	catalog := "pg_class"
	if namespace, ok := ctx.object(args[0].Int()).(*schema.Namespace); ok {
		catalog, comment = "pg_namespace", namespace.Comment
	} else {
		_, comment = ctx.relation(args[0].Int())
	}
	if len(args) == 2 && args[1].Str() != catalog {
		return types.Null, nil
	}
	return types.NullIfEmpty(comment), nil
}

func columnDescription(ctx *Context, args []types.Value) (types.Value, error) {
	columns := schema.ColumnsOf(ctx.object(args[0].Int()))
	if i := slices.IndexFunc(columns, func(c schema.Column) bool { return int64(c.ID) == args[1].Int() }); i >= 0 {
		return types.NullIfEmpty(columns[i].Comment), nil
	} else if args[1].Int() == 0 {
		return objectDescription(ctx, args[:1])
	}
	return types.Null, nil
}
