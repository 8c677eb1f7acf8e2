package catalogs

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func descriptionFunctions() []functions.Function {
	return []functions.Function{
		describer("obj_description", types.Text, objectDescription, types.OID),
		describer("obj_description", types.Text, objectDescription, types.OID, types.Name),
		describer("shobj_description", types.Text, sharedDescription, types.OID, types.Name),
		describer("col_description", types.Text, columnDescription, types.OID, types.Int4),
	}
}

// classOf returns the catalog in which an object has its own row.
func classOf(object schema.Object) schema.ID {
	switch object.(type) {
	case *schema.Database:
		return pgDatabase
	case *schema.Namespace:
		return pgNamespace
	case *schema.Routine:
		return pgProc
	case *schema.Operator:
		return pgOperator
	case *schema.SearchConfiguration:
		return pgTSConfig
	case *schema.Extension:
		return pgExtension
	case *schema.Collation:
		return pgCollation
	case *schema.Statistics:
		return pgStatisticExt
	case *schema.Policy:
		return pgPolicy
	case *schema.Cast:
		return pgCast
	}
	return choose(schema.IsType(object), pgType, pgClass)
}

func addComment(out *rows, on address, comment string) {
	if comment != "" {
		out.add(cells{
			{"objoid", number(on.oid)}, {"classoid", number(on.class)}, {"objsubid", number(on.column)}, {"description", text(comment)},
		})
	}
}

func (version) addBuiltinComments(out *rows) {
	addComment(out, plpgsqlExtension, schema.PLpgSQLControl.Comment)
	for _, l := range languages {
		addComment(out, l.address(), l.comment)
	}
}

func (v version) addComments(out *rows, object schema.Object) {
	if commentable, ok := object.(schema.Commentable); ok {
		addComment(out, addressOf(object), commentable.Described().Comment)
	}
	for _, r := range relationsOf(object) {
		if r.kind == indexKind {
			addComment(out, address{class: pgClass, oid: r.ID}, r.index.Comment)
		} else if r.Database != schema.Shared {
			columns, _ := v.columns(r) // fails only for a built-in view
			for _, column := range columns {
				addComment(out, address{pgClass, r.ID, column.ID}, column.Comment)
			}
		}
	}
	for _, trigger := range schema.TriggersOf(object) {
		addComment(out, address{class: pgTrigger, oid: trigger.ID}, trigger.Comment)
	}
	for _, c := range v.constraintsOf(object) {
		addComment(out, address{class: pgConstraint, oid: c.oid}, c.comment)
	}
}

func (version) addSharedComment(out *rows, object schema.Object) {
	_, isRole := object.(*schema.Role)
	class := choose(isRole, pgAuthid, pgDatabase)
	if comment := object.(schema.Commentable).Described().Comment; comment != "" {
		out.add(cells{{"objoid", number(object.Head().ID)}, {"classoid", number(class)}, {"description", text(comment)}})
	}
}

// description returns the last column of the row with a key, or NULL.
func description(ctx *functions.Context, catalog schema.ID, key ...types.Value) (types.Value, error) {
	row, err := find(ctx, catalog, key...)
	if row == nil {
		return types.Null, err
	}
	return row[len(row)-1], nil
}

// catalogNamed returns 0 if there is no such catalog.
func catalogNamed(ctx *functions.Context, name types.Value) types.Value {
	if object := ctx.Catalog.Lookup(schema.Name{Schema: schema.PGCatalog, Name: name.Str()}); object != nil {
		return number(object.Head().ID)
	}
	return number(0)
}

func objectDescription(ctx *functions.Context, args []types.Value) (types.Value, error) {
	if len(args) == 2 {
		return description(ctx, pgDescription, args[0], catalogNamed(ctx, args[1]), number(0))
	}
	classes := []schema.ID{
		pgClass, pgType, pgNamespace, pgConstraint, pgProc, pgOperator, pgCast, pgCollation, pgTrigger, pgPublication, pgExtension,
		pgPolicy,
	}
	for _, class := range classes {
		if comment, err := description(ctx, pgDescription, args[0], number(class), number(0)); err != nil || !comment.IsNull() {
			return comment, err
		}
	}
	return types.Null, nil
}

func sharedDescription(ctx *functions.Context, args []types.Value) (types.Value, error) {
	return description(ctx, pgSharedDescription, args[0], catalogNamed(ctx, args[1]))
}

func columnDescription(ctx *functions.Context, args []types.Value) (types.Value, error) {
	return description(ctx, pgDescription, args[0], number(pgClass), args[1])
}
