package ddl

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

// routineKinds has the kinds of routine that each keyword of a statement takes.
var routineKinds = map[pg.ObjectType][]schema.RoutineKind{
	pg.ObjectType_OBJECT_FUNCTION:  {schema.Function, schema.Aggregate},
	pg.ObjectType_OBJECT_PROCEDURE: {schema.Procedure},
	pg.ObjectType_OBJECT_AGGREGATE: {schema.Aggregate},
	pg.ObjectType_OBJECT_ROUTINE:   {schema.Function, schema.Procedure, schema.Aggregate},
}

func isRoutineKind(kind pg.ObjectType) bool { return routineKinds[kind] != nil }

// routineNamed returns the routine that a statement names by its signature, or by a name that only one has.
func (d *routineDefiner) routineNamed(spec *pg.ObjectWithArgs, kind pg.ObjectType) (*schema.Routine, error) {
	argTypes, err := syntax.Each(spec.Objargs, func(node *pg.Node) (schema.DeclaredType, error) {
		declared, err := d.Names.DeclaredType(node.GetTypeName())
		return declared, syntax.Unplaced(err)
	})
	if err != nil {
		return nil, err
	}
	overloads, err := d.Names.Overloads(syntax.Words(spec.Objname))
	if err != nil {
		return nil, err
	}
	name := strings.Join(syntax.Words(spec.Objname), ".")
	written := name + "(" + strings.Join(mapEach(argTypes, d.Names.TypeLabel), ", ") + ")"
	found := unhidden(overloads.Routines, func(routine *schema.Routine) bool { return answersTo(routine, spec, kind, argTypes) })
	isBuiltin := kind != pg.ObjectType_OBJECT_PROCEDURE && d.hasBuiltin(overloads.Builtin, spec, argTypes)
	switch {
	case len(found) > 1, len(found) == 1 && isBuiltin && spec.ArgsUnspecified:
		return nil, errAmbiguousRoutine(name, spec, kind)
	case isBuiltin && (found == nil || slices.Index(overloads.Routines, found[0]) >= overloads.BuiltinAt):
		return nil, sqlerr.Unsupported("changing the built-in function %s", name)
	case found == nil:
		return nil, errNoRoutine(name, written, spec, kind)
	case slices.Contains(routineKinds[kind], found[0].Kind):
		return found[0], nil
	case kind == pg.ObjectType_OBJECT_AGGREGATE:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "function %s is not an aggregate", written)
	}
	return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is not a %s", written, kindName(kind))
}

func mapEach[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// unhidden returns the routines that fit, without those whose signature an earlier schema has too.
func unhidden(routines []*schema.Routine, fits func(*schema.Routine) bool) (found []*schema.Routine) {
	for _, routine := range routines {
		hides := func(earlier *schema.Routine) bool { return slices.Equal(earlier.Inputs(), routine.Inputs()) }
		if fits(routine) && !slices.ContainsFunc(found, hides) {
			found = append(found, routine)
		}
	}
	return found
}

// answersTo reports whether a routine is one that a statement may mean. As in the standard, a procedure
// also goes by the types of all its parameters, if none is written with a mode.
func answersTo(routine *schema.Routine, spec *pg.ObjectWithArgs, kind pg.ObjectType, argTypes []schema.DeclaredType) bool {
	if spec.ArgsUnspecified {
		return slices.Contains(routineKinds[kind], routine.Kind)
	}
	if slices.Equal(routine.Inputs(), argTypes) {
		return true
	}
	hasMode := func(node *pg.Node) bool {
		return node.GetFunctionParameter().Mode != pg.FunctionParameterMode_FUNC_PARAM_DEFAULT
	}
	hasType := func(p schema.Parameter, t schema.DeclaredType) bool { return p.DeclaredType == t }
	return slices.Contains(routineKinds[kind], schema.Procedure) && !slices.ContainsFunc(spec.Objfuncargs, hasMode) &&
		slices.EqualFunc(routine.Parameters, argTypes, hasType)
}

func (d *routineDefiner) hasBuiltin(name string, spec *pg.ObjectWithArgs, argTypes []schema.DeclaredType) bool {
	isSame := func(t *types.Type, declared schema.DeclaredType) bool { return declared == schema.Declare(t, 0) }
	return slices.ContainsFunc(functions.Builtin().Overloads(name), func(f *functions.Function) bool {
		return spec.ArgsUnspecified || slices.EqualFunc(f.Args, argTypes, isSame)
	})
}

func errAmbiguousRoutine(name string, spec *pg.ObjectWithArgs, kind pg.ObjectType) error {
	err := sqlerr.New(sqlerr.AmbiguousFunction, "%s name \"%s\" is not unique", kindName(kind), name)
	if spec.ArgsUnspecified {
		return err.WithHint("Specify the argument list to select the %s unambiguously.", kindName(kind))
	}
	return err
}

func errNoRoutine(name, written string, spec *pg.ObjectWithArgs, kind pg.ObjectType) error {
	switch {
	case kind == pg.ObjectType_OBJECT_ROUTINE:
		kind = pg.ObjectType_OBJECT_FUNCTION
	case kind == pg.ObjectType_OBJECT_AGGREGATE && spec.Objargs == nil:
		written = name + "(*)"
	}
	if spec.ArgsUnspecified {
		return sqlerr.New(sqlerr.UndefinedFunction, "could not find a %s named \"%s\"", kindName(kind), name)
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "%s %s does not exist", kindName(kind), written)
}

// ownRoutine is routineNamed for one that the statement will change.
func (d *routineDefiner) ownRoutine(spec *pg.ObjectWithArgs, kind pg.ObjectType) (*schema.Routine, error) {
	routine, err := d.routineNamed(spec, kind)
	if err != nil {
		return nil, err
	}
	if d.mustOwn(routine) != nil {
		return nil, schema.NotOwner(kindName(kind), strings.Join(syntax.Words(spec.Objname), "."))
	}
	return routine, nil
}
