package ddl

import (
	"cmp"
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var castContexts = map[pg.CoercionContext]schema.CastContext{
	pg.CoercionContext_COERCION_IMPLICIT:   schema.ImplicitCast,
	pg.CoercionContext_COERCION_ASSIGNMENT: schema.AssignmentCast,
	pg.CoercionContext_COERCION_EXPLICIT:   schema.ExplicitCast,
}

func invalidCast(message string) error {
	return sqlerr.New(sqlerr.InvalidObjectDefinition, "%s", message)
}

func (d *operatorDefiner) createCast(stmt *pg.CreateCastStmt) error {
	d.Plan.Tag = "CREATE CAST"
	cast, err := d.castBetween(stmt.Sourcetype, stmt.Targettype)
	if err != nil {
		return err
	}
	cast.Context = castContexts[stmt.Context]
	if err := d.checkCastTypes(cast); err != nil {
		return err
	}
	switch {
	case stmt.Func != nil:
		cast.Method = schema.WithFunction
		err = d.setCastFunction(cast, stmt.Func)
	case stmt.Inout:
		cast.Method = schema.WithInOut
	default:
		cast.Method = schema.WithoutFunction
		err = d.checkBinaryCast(cast)
	}
	if err != nil {
		return err
	}
	if cast.Source == cast.Target && cast.Function.Inputs(d.Catalog) < 2 {
		return invalidCast("source data type and target data type are the same")
	}
	// A cast has no name, so a made-up one is locked, for a transaction that is creating the same cast to be waited for.
	name := schema.Name{Database: d.Database, Schema: schema.Internal, Name: fmt.Sprint("cast ", cast.Source.OID(), " ", cast.Target.OID())}
	d.Plan.Names = append(d.Plan.Names, name)
	if d.sameCast(cast) != nil || isBuiltinCast(cast) {
		return sqlerr.New(sqlerr.DuplicateObject, "%s already exists", d.describeEnds(cast))
	}
	d.createObject(cast)
	return d.holdDependencies(cast)
}

// castBetween returns a cast that has only its types.
func (d *operatorDefiner) castBetween(source, target *pg.TypeName) (*schema.Cast, error) {
	ends, err := syntax.Each([]*pg.TypeName{source, target}, d.Names.DeclaredType)
	if err != nil {
		return nil, syntax.Unplaced(err)
	}
	return &schema.Cast{Header: schema.Header{Name: schema.Name{Database: d.Database}}, Source: ends[0], Target: ends[1]}, nil
}

func (d *operatorDefiner) checkCastTypes(cast *schema.Cast) error {
	for i, end := range []schema.DeclaredType{cast.Source, cast.Target} {
		if end.Type.Innermost().Category == types.CategoryPseudo || end.Type.Type == types.Unknown {
			return sqlerr.New(sqlerr.WrongObjectType, "%s data type %s is a pseudo-type", [...]string{"source", "target"}[i], end.Type.Type)
		}
	}
	if isDomain(cast.Source) {
		d.Warn(sqlerr.WrongObjectType, "cast will be ignored because the source data type is a domain")
	} else if isDomain(cast.Target) {
		d.Warn(sqlerr.WrongObjectType, "cast will be ignored because the target data type is a domain")
	} else if cast.Source.Domain != 0 || cast.Target.Domain != 0 {
		return sqlerr.Unsupported("a cast to or from an array of a domain")
	}
	return d.mustOwnEitherType(cast)
}

func isDomain(t schema.DeclaredType) bool {
	_, isArray := t.Domain.Element()
	return t.Domain != 0 && !isArray
}

func (d *operatorDefiner) mustOwnEitherType(cast *schema.Cast) error {
	for _, id := range []schema.ID{cast.Source.UserType(), cast.Target.UserType()} {
		if object := d.Catalog.Object(id); d.Rights.Superuser || object != nil && d.Rights.Owns(object) {
			return nil
		}
	}
	return sqlerr.Denied("must be owner of type %s or type %s", d.Names.TypeLabel(cast.Source), d.Names.TypeLabel(cast.Target))
}

func (d *operatorDefiner) setCastFunction(cast *schema.Cast, node *pg.ObjectWithArgs) error {
	f, err := d.castFunction(node)
	if err != nil {
		return err
	}
	cast.Function = f.ref
	switch inputs := f.Inputs(); {
	case len(inputs) < 1 || len(inputs) > 3:
		return invalidCast("cast function must take one to three arguments")
	case !isBinaryCoercible(cast.Source, inputs[0]):
		return invalidCast("argument of cast function must match or be binary-coercible from source data type")
	case len(inputs) > 1 && inputs[1] != schema.Declare(types.Int4, 0):
		return invalidCast("second argument of cast function must be type integer")
	case len(inputs) > 2 && inputs[2] != schema.Declare(types.Bool, 0):
		return invalidCast("third argument of cast function must be type boolean")
	case !isBinaryCoercible(f.Result, cast.Target):
		return invalidCast("return data type of cast function must match or be binary-coercible to target data type")
	case f.Kind != schema.Function:
		return invalidCast("cast function must be a normal function")
	case f.ReturnsSet:
		return invalidCast("cast function must not return a set")
	}
	return nil
}

func (d *operatorDefiner) castFunction(node *pg.ObjectWithArgs) (namedFunction, error) {
	name := syntax.Words(node.Objname)
	if !node.ArgsUnspecified {
		inputs, err := syntax.Each(node.Objargs, func(arg *pg.Node) (schema.DeclaredType, error) {
			return d.Names.DeclaredType(arg.GetTypeName())
		})
		if err != nil {
			return namedFunction{}, syntax.Unplaced(err)
		}
		return d.exactFunction(name, inputs)
	}
	candidates, err := d.functionsNamed(name)
	switch written := name[len(name)-1]; {
	case err != nil:
		return namedFunction{}, err
	case len(candidates) == 0:
		return namedFunction{}, sqlerr.New(sqlerr.UndefinedFunction, "could not find a function named \"%s\"", written)
	case len(candidates) > 1:
		return namedFunction{}, sqlerr.New(sqlerr.AmbiguousFunction, "function name \"%s\" is not unique", written).
			WithHint("Specify the argument list to select the function unambiguously.")
	}
	return candidates[0], nil
}

// checkBinaryCast allows WITHOUT FUNCTION between the types that PostgreSQL stores as their text. For any others the result would
// depend on how it lays values out, which is not how Eddy does.
func (d *operatorDefiner) checkBinaryCast(cast *schema.Cast) error {
	source, target := cast.Source.Type.Type, cast.Target.Type.Type
	isText := func(t *types.Type) bool { return t.Category == types.CategoryString || t == types.JSON }
	either := func(category types.Category) bool { return source.Category == category || target.Category == category }
	switch {
	case !d.Rights.Superuser:
		return sqlerr.Denied("must be superuser to create a cast WITHOUT FUNCTION")
	case source.Layout.Length != target.Layout.Length || source.Layout.Align != target.Layout.Align:
		return invalidCast("source and target data types are not physically compatible")
	case either(types.CategoryComposite):
		return invalidCast("composite data types are not binary-compatible")
	case either(types.CategoryEnum):
		return invalidCast("enum data types are not binary-compatible")
	case either(types.CategoryArray):
		return invalidCast("array data types are not binary-compatible")
	case cast.Source.Domain != 0 || cast.Target.Domain != 0:
		return invalidCast("domain data types must not be marked binary-compatible")
	case !isText(source) || !isText(target):
		return sqlerr.Unsupported("a cast WITHOUT FUNCTION from %s to %s", source, target)
	}
	return nil
}

// sameCast returns the user's cast that has the types of another, or nil.
func (d *operatorDefiner) sameCast(like *schema.Cast) *schema.Cast {
	for _, cast := range d.Catalog.Casts(d.Database) {
		if cast.Source.OID() == like.Source.OID() && cast.Target.OID() == like.Target.OID() {
			return cast
		}
	}
	return nil
}

func isBuiltinCast(cast *schema.Cast) bool {
	return cmp.Or(cast.Source.Domain, cast.Target.Domain) == 0 && functions.HasCast(cast.Source.Type.Type, cast.Target.Type.Type)
}

func (d *operatorDefiner) describeEnds(cast *schema.Cast) string {
	return "cast from type " + d.Names.TypeLabel(cast.Source) + " to type " + d.Names.TypeLabel(cast.Target)
}

func (d *operatorDefiner) describeCast(cast *schema.Cast) string {
	return "cast from " + d.Names.TypeLabel(cast.Source) + " to " + d.Names.TypeLabel(cast.Target)
}

// ownCast returns a cast that the statement will change.
func (d *operatorDefiner) ownCast(source, target *pg.TypeName) (*schema.Cast, error) {
	like, err := d.castBetween(source, target)
	if err != nil {
		return nil, err
	}
	if isBuiltinCast(like) {
		return nil, d.errBuiltin(d.describeCast(like))
	}
	cast := d.sameCast(like)
	if cast == nil {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "%s does not exist", d.describeEnds(like))
	}
	return cast, d.mustOwnEitherType(cast)
}

// missingCast says in the statement's own words that there is no cast between two types. It returns "" for anything else.
func (d *operatorDefiner) missingCast(node *pg.Node) string {
	ends := node.GetList().GetItems()
	if ends == nil {
		return ""
	}
	source, target := ends[0].GetTypeName(), ends[1].GetTypeName()
	if _, err := d.castBetween(source, target); err != nil {
		return ""
	}
	return "cast from type " + writtenType(source) + " to type " + writtenType(target) + " does not exist"
}
