package catalogs

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

func init() {
	fillers["pg_description"], fillers["pg_shdescription"] = (*snapshot).fillDescriptions, (*snapshot).fillSharedDescriptions
	functions.Register(
		describer("obj_description", types.Text, objectDescription, types.OID),
		describer("obj_description", types.Text, objectDescription, types.OID, types.Name),
		describer("shobj_description", types.Text, sharedDescription, types.OID, types.Name),
		describer("col_description", types.Text, columnDescription, types.OID, types.Int4),
	)
}

// classOf returns the catalog in which an object has its own row.
func classOf(object schema.Object) schema.ID {
	if _, ok := object.(*schema.Namespace); ok {
		return pgNamespace
	}
	return choose(schema.IsType(object), pgType, pgClass)
}

func (s *snapshot) fillDescriptions(out *rows) {
	add := func(class, oid schema.ID, column schema.ColumnID, comment string) {
		if comment != "" {
			out.add(cells{{"objoid", number(oid)}, {"classoid", number(class)}, {"objsubid", number(column)}, {"description", text(comment)}})
		}
	}
	for _, object := range s.objects() {
		if remarked, ok := object.(schema.Commentable); ok {
			add(classOf(object), object.Head().ID, 0, remarked.Remarks().Comment)
		}
	}
	for _, r := range s.relations() {
		if r.kind == indexKind {
			add(pgClass, r.ID, 0, r.index.Comment)
		} else if r.Database != schema.Shared {
			columns, _ := s.columns(r) // fails only for a built-in view
			for _, column := range columns {
				add(pgClass, r.ID, column.ID, column.Comment)
			}
		}
	}
	for oid, c := range s.constraints().all {
		add(pgConstraint, oid, 0, c.comment)
	}
	add(pgExtension, eddyExtension, 0, extensionComment)
}

func (s *snapshot) fillSharedDescriptions(out *rows) {
	for _, role := range s.catalog.Roles() {
		if role.Comment != "" {
			out.add(cells{{"objoid", number(role.ID)}, {"classoid", number(pgAuthid)}, {"description", text(role.Comment)}})
		}
	}
	for _, object := range s.catalog.Databases() {
		if database, ok := object.(*schema.Database); ok && database.Comment != "" {
			out.add(cells{{"objoid", number(database.ID)}, {"classoid", number(pgDatabase)}, {"description", text(database.Comment)}})
		}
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
	for _, class := range []schema.ID{pgClass, pgType, pgNamespace, pgConstraint, pgPublication} {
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
