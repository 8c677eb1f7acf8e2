package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var parameterModes = map[pg.FunctionParameterMode]schema.ParameterMode{
	pg.FunctionParameterMode_FUNC_PARAM_DEFAULT:  schema.In,
	pg.FunctionParameterMode_FUNC_PARAM_IN:       schema.In,
	pg.FunctionParameterMode_FUNC_PARAM_OUT:      schema.Out,
	pg.FunctionParameterMode_FUNC_PARAM_INOUT:    schema.InOut,
	pg.FunctionParameterMode_FUNC_PARAM_VARIADIC: schema.Variadic,
	pg.FunctionParameterMode_FUNC_PARAM_TABLE:    schema.TableColumn,
}

// setSignature gives a new routine its parameters and its result.
func (d *routineDefiner) setSignature(routine *schema.Routine, stmt *pg.CreateFunctionStmt) error {
	for _, node := range stmt.Parameters {
		if err := d.addParameter(routine, node.GetFunctionParameter()); err != nil {
			return err
		}
	}
	if len(routine.Inputs()) > functions.MaxArguments {
		return sqlerr.New(sqlerr.TooManyArguments, "functions cannot have more than %d arguments", functions.MaxArguments)
	}
	outputs := routine.OutputParameters()
	switch {
	case len(outputs) > 1 || len(outputs) == 1 && stmt.IsProcedure:
		routine.Result = schema.Declare(types.AnyRecord, 0)
	case len(outputs) == 1:
		routine.Result = outputs[0].DeclaredType
	case stmt.IsProcedure:
		routine.Result = schema.Declare(types.Void, 0)
	case stmt.ReturnType == nil:
		return invalidRoutine("function result type must be specified")
	}
	if stmt.ReturnType == nil {
		return nil
	}
	result, err := d.usableType(stmt.ReturnType)
	if err != nil {
		return err
	}
	if outputs != nil && result != routine.Result {
		return invalidRoutine("function result type must be %s because of OUT parameters", d.Names.TypeLabel(routine.Result))
	}
	routine.Result = result
	routine.ReturnsSet = stmt.ReturnType.Setof
	return nil
}

// usableType resolves a type of a signature, which the role must be allowed to use.
func (d *routineDefiner) usableType(name *pg.TypeName) (schema.DeclaredType, error) {
	declared, err := d.Names.DeclaredType(name)
	if err != nil {
		return declared, syntax.Unplaced(err)
	}
	if object := d.Catalog.Object(declared.UserType()); schema.IsType(object) {
		return declared, d.Rights.Require(object, schema.Usage)
	}
	return declared, nil
}

func (d *routineDefiner) addParameter(routine *schema.Routine, node *pg.FunctionParameter) error {
	if len(routine.Parameters) == build.MaxTableColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "functions cannot have more than %d parameters", build.MaxTableColumns)
	}
	declared, err := d.usableType(node.ArgType)
	switch {
	case sqlerr.Is(err, sqlerr.UndefinedObject):
		return sqlerr.New(sqlerr.UndefinedObject, "type %s does not exist", writtenType(node.ArgType))
	case err != nil:
		return err
	case node.ArgType.Setof:
		return invalidRoutine("%ss cannot accept set arguments", schema.KindOf(routine))
	}
	parameter := schema.Parameter{DeclaredType: declared, Name: node.Name, Mode: parameterModes[node.Mode]}
	if node.Defexpr != nil {
		parameter.Default, err = d.parameterDefault(parameter, node.Defexpr)
		if err != nil {
			return err
		}
	}
	for _, earlier := range routine.Parameters {
		if err := checkFollows(routine.Kind, earlier, parameter); err != nil {
			return err
		}
	}
	isArray := declared.Type.Element != nil || declared.Type.IsArrayPlaceholder() || declared.Type.Type == types.Any
	if _, ofDomain := declared.Domain.Element(); parameter.Mode == schema.Variadic && (!isArray || declared.Domain != 0 && !ofDomain) {
		return invalidRoutine("VARIADIC parameter must be an array")
	}
	routine.Parameters = append(routine.Parameters, parameter)
	return nil
}

func writtenType(name *pg.TypeName) string {
	written := strings.Join(syntax.Words(name.Names), ".")
	if name.ArrayBounds != nil {
		return written + "[]"
	}
	return written
}

// checkFollows refuses a parameter that may not come after another.
func checkFollows(kind schema.RoutineKind, earlier, later schema.Parameter) error {
	isProcedureOutput := kind == schema.Procedure && later.Mode == schema.Out
	overlap := earlier.Mode.IsInput() && later.Mode.IsInput() || earlier.Mode.IsOutput() && later.Mode.IsOutput()
	switch {
	case earlier.Mode == schema.Variadic && later.Mode.IsInput():
		return invalidRoutine("VARIADIC parameter must be the last input parameter")
	case earlier.Mode == schema.Variadic && isProcedureOutput:
		return invalidRoutine("VARIADIC parameter must be the last parameter")
	case later.Name != "" && later.Name == earlier.Name && overlap:
		return invalidRoutine("parameter name \"%s\" used more than once", later.Name)
	case earlier.Default != nil && later.Default == nil && later.Mode.IsInput():
		return invalidRoutine("input parameters after one with a default value must also have defaults")
	case earlier.Default != nil && isProcedureOutput:
		return invalidRoutine("procedure OUT parameters cannot appear after one with a default value")
	}
	return nil
}

func (d *routineDefiner) parameterDefault(parameter schema.Parameter, node *pg.Node) (*schema.Expression, error) {
	if !parameter.Mode.IsInput() {
		return nil, invalidRoutine("only input parameters can have default values")
	}
	stored, e, err := d.Stored.StoreExpression(&schema.Table{}, node, scope.DefaultClause)
	switch t := parameter.Type.Type; {
	case err != nil:
	case !t.IsPlaceholder() && node.GetAConst().GetSval() != nil: // read now, so that it means the same in every session
		e, err = d.Literals.ResolveUnknown(e, t, types.NoModifier)
		if err == nil {
			stored.Text, stored.Uses = d.Names.Mentions.StoredConstant(t, e.Value)
		}
	case !t.IsPlaceholder():
		_, err = d.Coerce.Require(e, t, "DEFAULT")
	case !functions.FitsPlaceholder(e.Type, t):
		err = sqlerr.New(sqlerr.DatatypeMismatch, "argument of DEFAULT must be type %s, not type %s", t, e.Type).At(build.StartOf(e))
	}
	return stored, err
}

// checkResultIsDecided refuses a polymorphic result that no input gives a type.
func (d *routineDefiner) checkResultIsDecided(routine *schema.Routine) error {
	results := []*types.Type{routine.Result.Type.Type}
	for _, output := range routine.OutputParameters() {
		results = append(results, output.Type.Type)
	}
	for _, result := range results {
		decides := func(input schema.DeclaredType) bool { return input.Type.Family() == result.Family() }
		if result.Family() == nil || slices.ContainsFunc(routine.Inputs(), decides) {
			continue
		}
		inputs := "anyelement, anyarray, anynonarray, anyenum, anyrange, or anymultirange"
		if result.Family() == types.AnyCompatible {
			inputs = "anycompatible, anycompatiblearray, anycompatiblenonarray, anycompatiblerange, or anycompatiblemultirange"
		}
		return invalidRoutine("cannot determine result data type").
			WithDetail("A result of type %s requires at least one input of type %s.", result, inputs)
	}
	return nil
}
