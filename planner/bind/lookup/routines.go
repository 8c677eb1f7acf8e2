package lookup

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// RoutineName returns the name of a routine as it was written, and refuses one in another database.
func (r *Resolver) RoutineName(parts []string) (schema.Name, error) {
	written := strings.Join(parts, ".")
	switch {
	case len(parts) > 3:
		return schema.Name{}, sqlerr.New(sqlerr.SyntaxError, "improper qualified name (too many dotted names): %s", written)
	case len(parts) == 3 && !r.isCurrentDatabase(parts[0]):
		return schema.Name{}, sqlerr.New(sqlerr.FeatureNotSupported, "cross-database references are not implemented: %s", written)
	}
	ref, err := r.DottedName(parts)
	return ref.Name, err
}

// Overloads returns what a routine's name may mean under the search path.
func (r *Resolver) Overloads(parts []string) (functions.Overloads, error) {
	name, err := r.RoutineName(parts)
	if err != nil {
		return functions.Overloads{}, err
	}
	if name.Schema != "" && name.Schema != schema.TemporaryAlias && !r.HasSchema(name.Schema) {
		return functions.Overloads{}, schema.UndefinedSchema(name.Schema)
	}
	r.NeedUsage(name.Schema)
	var overloads functions.Overloads
	if !r.BuiltinOnly || r.InStoredText {
		overloads.Routines, overloads.BuiltinAt = r.Catalog.SearchRoutines(name, r.SearchPath)
	}
	if !r.InStoredText {
		overloads.Routines = r.withRenamed(overloads.Routines, parts)
	}
	if name.Schema == "" || name.Schema == schema.PGCatalog {
		overloads.Builtin = name.Name
	}
	return overloads, nil
}

// withRenamed adds the routines that a subscription called by a name, unless others have taken their places.
func (r *Resolver) withRenamed(found []*schema.Routine, name []string) []*schema.Routine {
	for _, known := range r.Meanings.Names {
		routine, exists := r.Catalog.Object(known.OID).(*schema.Routine)
		if !exists || known.Kind != schema.NameOfRoutine || known.Written != strings.Join(name, ".") {
			continue
		}
		if !slices.ContainsFunc(found, func(other *schema.Routine) bool { return slices.Equal(other.Inputs(), routine.Inputs()) }) {
			found = append(found, routine)
		}
	}
	return found
}

// DeclaredType resolves a type in a routine's signature. It may be a pseudo-type or a column's %TYPE, and its modifier is dropped.
func (r *Resolver) DeclaredType(name *pg.TypeName) (schema.DeclaredType, error) {
	if name.PctType {
		return r.typeOfColumn(name)
	}
	base, builtin := syntax.BuiltinName(name.Names)
	if t := types.ByName(base); builtin && t != nil && t.Category == types.CategoryPseudo && name.ArrayBounds == nil {
		_, err := ResolveModifier(t, name.Typmods)
		return schema.DeclaredType{Type: types.Ref{Type: t}}, err
	}
	if builtin && slices.Contains(typesOfCFunctions, base) {
		return schema.DeclaredType{}, sqlerr.Unsupported("type %s", base)
	}
	plain := &pg.TypeName{Names: name.Names, Typmods: name.Typmods, ArrayBounds: name.ArrayBounds, Location: name.Location}
	t, _, err := r.ResolveType(plain)
	return schema.DeclaredType{Type: types.Ref{Type: t}, Domain: r.DomainNamed(name)}, err
}

// typesOfCFunctions are the pseudo-types of PostgreSQL that Eddy lacks.
var typesOfCFunctions = []string{
	"cstring", "internal", "event_trigger", "language_handler", "fdw_handler", "index_am_handler", "table_am_handler", "tsm_handler",
	"anyrange", "anymultirange", "anycompatiblerange", "anycompatiblemultirange",
}

func (r *Resolver) typeOfColumn(name *pg.TypeName) (schema.DeclaredType, error) {
	parts := syntax.Words(name.Names)
	written := strings.Join(parts, ".")
	if len(parts) > 4 {
		return schema.DeclaredType{}, sqlerr.New(sqlerr.SyntaxError, "improper %%TYPE reference (too many dotted names): %s", written)
	}
	last := len(parts) - 1
	ref, err := r.DottedName(parts[:last])
	if err != nil {
		return schema.DeclaredType{}, err
	}
	r.NeedUsage(ref.Schema)
	relation, _ := r.Catalog.Search(ref.Name, r.SearchPath)
	if relation == nil {
		return schema.DeclaredType{}, ref.NotFound()
	}
	for _, column := range schema.FieldsOf(relation) {
		if column.Name == parts[last] {
			declared := schema.DeclaredType{Type: types.Ref{Type: r.Catalog.Current(column.Type.Type)}, Domain: column.Domain}
			r.Notice(sqlerr.SuccessfulCompletion, "type reference %s%%TYPE converted to %s", written, r.TypeLabel(declared))
			return declared, nil
		}
	}
	const message = "column \"%s\" of relation \"%s\" does not exist"
	return schema.DeclaredType{}, sqlerr.New(sqlerr.UndefinedColumn, message, parts[last], ref.Name.Name)
}

// TypeLabel names a type in a message: with its schema, if the search path would not find it.
func (r *Resolver) TypeLabel(declared schema.DeclaredType) string {
	return r.Catalog.TypeLabel(declared, r.SearchPath)
}
