package lookup

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// FindType returns the user's type of a name that no built-in type hides, or nil.
func (r *Resolver) FindType(names []*pg.Node) schema.Object {
	base, builtin := syntax.BuiltinName(names)
	if builtin && (types.ByName(base) != nil || types.NotYetBuilt(base)) || len(names) > 2 {
		return nil
	}
	name := schema.Name{Database: r.Database, Name: base}
	if len(names) == 2 {
		name.Schema = syntax.Words(names)[0]
	}
	r.NeedUsage(name.Schema)
	object, _ := r.Catalog.Search(name, r.SearchPath)
	if id, err := strconv.Atoi(base); err == nil && name.Schema == schema.Internal && !r.SearchesNames() {
		object = r.Catalog.Object(schema.ID(id))
	} else if meant := r.StoredMeaning(strings.Join(syntax.Words(names), ".")); meant != nil {
		object = meant
	}
	if !schema.IsType(object) {
		return nil
	}
	return object
}

// userType returns the type of the values of a user's type, or of a relation's rows.
func (r *Resolver) userType(object schema.Object, name *pg.TypeName) (*types.Type, types.Modifier, error) {
	r.Mentions.Add(object, strings.Join(syntax.Words(name.Names), "."), int(name.Location))
	r.Plan.NamesTypes = true
	domain, isDomain := object.(*schema.Domain)
	switch {
	case name.Typmods != nil:
		return nil, 0, sqlerr.New(sqlerr.SyntaxError, "type modifier is not allowed for type \"%s\"", object.Head().Name.Name).
			At(int(name.Location))
	case !isDomain:
		return r.Catalog.TypeOf(object), types.NoModifier, nil
	case name.ArrayBounds != nil && domain.Value.Type.Element != nil:
		return nil, 0, sqlerr.Unsupported("an array of a domain over an array").At(int(name.Location))
	}
	return domain.Value.Type.Type, domain.Value.Modifier, nil
}

// DomainNamed returns what a column of a type has for its Domain.
func (r *Resolver) DomainNamed(name *pg.TypeName) schema.ID {
	domain, ok := r.FindType(name.Names).(*schema.Domain)
	if ok && name.ArrayBounds != nil {
		return schema.ArrayOf(domain.ID)
	}
	if ok {
		return domain.ID
	}
	return 0
}

// ResolveType returns the type and the modifier that a name means. For a domain they are those of its base type.
func (r *Resolver) ResolveType(name *pg.TypeName) (*types.Type, types.Modifier, error) {
	if name.Setof {
		return nil, 0, sqlerr.Unsupported("SETOF").At(int(name.Location))
	}
	t, modifier, err := r.resolveNamedType(name)
	if err != nil {
		return nil, 0, err
	}
	if name.ArrayBounds != nil && t.Array == nil {
		return nil, 0, sqlerr.New(sqlerr.UndefinedObject, "type \"%s[]\" does not exist", t.Name).At(int(name.Location))
	}
	if name.ArrayBounds != nil {
		t = t.Array
	}
	if r.OnType != nil {
		r.OnType(name, t, modifier)
	}
	return t, modifier, nil
}

// resolveNamedType leaves out the brackets after the name.
func (r *Resolver) resolveNamedType(name *pg.TypeName) (*types.Type, types.Modifier, error) {
	if object := r.FindType(name.Names); object != nil {
		return r.userType(object, name)
	}
	base, builtin := syntax.BuiltinName(name.Names)
	t := types.ByName(base)
	switch {
	case builtin && t != nil && t.Innermost().Category != types.CategoryPseudo && t != types.Unknown:
		modifier, err := ResolveModifier(t, name.Typmods)
		return t, modifier, syntax.Placed(err, name.Location)
	case builtin && (t != nil || types.NotYetBuilt(base)):
		return nil, 0, sqlerr.Unsupported("type %s", base).At(int(name.Location))
	}
	if t := r.ExtensionType(name.Names); t != nil {
		modifier, err := ResolveModifier(t, name.Typmods)
		return t, modifier, syntax.Placed(err, name.Location)
	}
	if relation := r.FindRelationType(name.Names); relation != nil {
		return r.userType(relation, name)
	}
	return nil, 0, sqlerr.New(sqlerr.UndefinedObject, "type \"%s\" does not exist", strings.Join(syntax.Words(name.Names), ".")).
		At(int(name.Location))
}

// ExtensionType returns the type of an installed extension that a name means, or nil.
func (r *Resolver) ExtensionType(names []*pg.Node) *types.Type {
	ref, err := r.DottedName(syntax.Words(names))
	if err != nil || !r.SearchesNames() && IsRelation(r.StoredMeaning(ref.String())) {
		return nil
	}
	if !r.SearchesNames() {
		ref.Schema = "" // the extension may have moved
	}
	t, extension := r.Catalog.ExtensionType(ref.Name)
	if t != nil {
		r.Use(extension)
		r.Lock(extension, lock.AccessShare)
	}
	return t
}

// ResolveModifier packs the numbers in brackets after a type's name.
func ResolveModifier(t *types.Type, nodes []*pg.Node) (types.Modifier, error) {
	if len(nodes) == 0 {
		return types.NoModifier, nil
	}
	if t.Modifiers == nil {
		return 0, sqlerr.New(sqlerr.SyntaxError, "type modifier is not allowed for type \"%s\"", t.Name)
	}
	args, err := syntax.Each(nodes, func(node *pg.Node) (int32, error) {
		if integer := node.GetAConst().GetIval(); integer != nil {
			return integer.Ival, nil
		}
		return 0, sqlerr.New(sqlerr.SyntaxError, "type modifiers must be simple constants or identifiers")
	})
	if err != nil {
		return 0, err
	}
	return t.Modifiers.Pack(args)
}

// FindRelationType returns the table or view whose row type a name means, or nil.
func (r *Resolver) FindRelationType(names []*pg.Node) schema.Object {
	if meant := r.StoredMeaning(strings.Join(syntax.Words(names), ".")); IsRelation(meant) {
		return meant
	}
	if words := syntax.Words(names); !r.SearchesNames() && words[0] == schema.Internal {
		id, _ := strconv.Atoi(words[len(words)-1]) // any other name means no object
		if object := r.Catalog.Object(schema.ID(id)); IsRelation(object) {
			return object
		}
	}
	ref, err := r.DottedName(syntax.Words(names))
	if err != nil {
		return nil
	}
	if object, isIndex := r.Find(ref); !isIndex && IsRelation(object) {
		return object
	}
	return nil
}

// IsRelation reports whether an object is a table or a view.
func IsRelation(object schema.Object) bool {
	switch object.(type) {
	case *schema.Table, *schema.View:
		return true
	}
	return false
}
