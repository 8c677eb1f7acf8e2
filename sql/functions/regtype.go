package functions

import (
	"cmp"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addRegType(r *Registry) {
	regtype := types.RegType
	r.AddNames(regtype, Names{OID: (*Context).typeOID, Name: (*Context).userTypeName})
	r.Add(
		Function{
			Name: "format_type", Args: takes(types.OID, types.Int4), Result: types.Text, Volatility: SessionBound, CalledOnNull: true,
			Scalar: formatType,
		},
	)
	for _, arg := range takes(types.Any, types.Unknown) { // the latter names a literal before it is taken for text
		r.Add(Function{
			Name: "pg_typeof", Args: takes(arg), Result: regtype, Volatility: SessionBound, CalledOnNull: true,
			Specialize: specializeTypeOf,
		})
	}
}

func specializeTypeOf(f *Function) error {
	oid := types.NewInt(int64(f.Args[0].OID))
	if f.Args[0] == types.Unknown {
		f.Args[0] = types.Text
	}
	f.Scalar = func(*Context, []types.Value) (types.Value, error) { return oid, nil }
	return nil
}

func (ctx *Context) typeOID(written string) (int64, error) {
	parts, isArray, err := parser.ParseTypeName(written)
	if err != nil {
		return 0, err
	}
	name := schema.Name{Database: ctx.Database, Name: parts[len(parts)-1]}
	if len(parts) > 1 {
		name.Schema = parts[len(parts)-2]
	}
	var t *types.Type
	if name.Schema == "" || name.Schema == schema.PGCatalog {
		t = types.ByName(name.Name)
		if types.NotYetBuilt(name.Name) {
			return 0, sqlerr.Unsupported("type %s", name.Name)
		}
	} else if err := ctx.CheckSchema(name.Schema); err != nil {
		return 0, err
	}
	object, found := ctx.Catalog.Search(name, ctx.SearchPath)
	if t == nil && !schema.IsType(object) {
		t, _ = ctx.Catalog.ExtensionType(name)
	}
	element, underscored := strings.CutPrefix(name.Name, "_")
	if t == nil && object == nil && underscored && !isArray { // as pg_type names an array
		object, found = ctx.Catalog.Search(name.Sibling(element), ctx.SearchPath)
		isArray = ctx.Catalog.TypeOf(object) != nil
	}
	if t == nil && object != nil && object.Head().Name == found && found.Schema != schema.Internal {
		domain, isDomain := object.(*schema.Domain)
		if isDomain && isArray {
			return int64(schema.ArrayOf(domain.ID)), nil
		}
		if isDomain {
			return int64(domain.ID), nil
		}
		t = ctx.Catalog.TypeOf(object)
	}
	if isArray && t != nil {
		t = t.Array
	}
	if t == nil {
		return 0, sqlerr.New(sqlerr.UndefinedObject, "type \"%s\" does not exist", strings.Join(parts, ".")+arraySuffix(isArray))
	}
	return int64(t.OID), nil
}

func arraySuffix(isArray bool) string {
	if isArray {
		return "[]"
	}
	return ""
}

// ExtensionQualifier returns what must be written before the name of a member of an extension, which may be none.
func (ctx *Context) ExtensionQualifier(name string) string {
	if extension := ctx.Catalog.Extension(ctx.Database, name); extension != nil {
		return extension.Qualifier(ctx.SearchPath)
	}
	return ""
}

func (ctx *Context) userTypeName(oid int64) string {
	if t := types.ByOID(uint32(oid)); t != nil {
		return ctx.ExtensionQualifier(t.Extension) + t.SQLName
	}
	t := ctx.Catalog.TypeByOID(ctx.Database, schema.ID(oid))
	if t == nil {
		return ""
	}
	id, isArray := schema.ID(oid).Element()
	if _, isDomain := ctx.object(int64(id)).(*schema.Domain); !isDomain {
		id = schema.ID(t.Innermost().OID)
		isArray = t.Element != nil
	}
	return ctx.written(ctx.Catalog.Object(id).Head().Name) + arraySuffix(isArray)
}

func formatType(ctx *Context, args []types.Value) (types.Value, error) {
	if args[0].IsNull() {
		return types.Null, nil
	}
	if args[1].IsNull() {
		return types.NewString(cmp.Or(types.NameOfOID(&ctx.Env, args[0].Int()), "???")), nil
	}
	return types.NewString(FormatType(&ctx.Env, args[0].Int(), types.Modifier(args[1].Int()))), nil
}

// FormatType names a type with a modifier, as a definition must.
func FormatType(env *types.Env, oid int64, modifier types.Modifier) string {
	switch t := types.ByOID(uint32(oid)); {
	case t == nil || t.Modifiers == nil:
	case modifier >= 0:
		qualifier := strings.TrimSuffix(types.NameOfOID(env, oid), t.SQLName)
		return qualifier + t.Modifiers.Format(modifier)
	case t.Innermost().Name == "bit": // which without quotes means a length of 1
		return `"bit"` + arraySuffix(t.Element != nil)
	case t.Innermost() == types.Bpchar: // as "character" alone means a length of 1
		return types.Bpchar.Name + arraySuffix(t.Element != nil)
	}
	return cmp.Or(types.NameOfOID(env, oid), "???")
}
