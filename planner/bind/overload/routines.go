package overload

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// CallOn describes a call by position on bound arguments.
func CallOn(args []*plan.Expr) functions.Call {
	call := functions.Call{Args: build.TypesOf(args), Domains: make([]schema.ID, len(args))}
	for i, arg := range args {
		call.Domains[i] = arg.Domain
	}
	return call
}

// ApplyRoutine calls a stored routine on the arguments that a match places, and on the defaults of its other inputs.
// It is the one way in which a plan comes to call a routine, whether as a function, an operator or a cast.
func (r *Resolver) ApplyRoutine(match *functions.Match, args []*plan.Expr) (*plan.Expr, error) {
	routine := match.Routine
	whole := *match
	whole.Parameters = slices.Clip(match.Parameters)
	args = slices.Clip(args)
	for position, parameter := range routine.Parameters {
		if parameter.Default == nil || slices.Contains(match.Parameters, position) {
			continue
		}
		value, err := r.defaultOf(routine, parameter)
		if err != nil {
			return nil, err
		}
		whole.Parameters = append(whole.Parameters, position)
		args = append(args, value)
	}
	function, err := r.Functions.CallOf(&whole, build.TypesOf(args))
	if err != nil {
		return nil, err
	}
	inputs, err := r.inputsOf(&whole, function.Stored, args)
	if err != nil {
		return nil, err
	}
	function.Stored.Collation = r.InDatabase(plan.CommonCollation(inputs).Name)
	if routine.Kind == schema.Aggregate {
		function, err = r.Functions.Aggregating(r.Catalog, function)
		if err != nil {
			return nil, err
		}
	}
	r.NoteCall(routine, function.Volatility)
	e, err := r.Apply(function, inputs)
	if err == nil && routine.Result.Domain != 0 {
		e.Domain = routine.Result.Domain
	}
	return e, err
}

// maxNestedDefaults bounds the defaults that the calls within one default lead to. A replaced routine's may call the routine itself.
const maxNestedDefaults = 100

func (r *Resolver) defaultOf(routine *schema.Routine, parameter schema.Parameter) (*plan.Expr, error) {
	if r.openDefaults == 0 {
		r.nestedDefaults = 0
	}
	r.nestedDefaults++
	if r.nestedDefaults > maxNestedDefaults {
		const message = "a default of function %s leads to more than %d others, or to itself"
		return nil, sqlerr.New(sqlerr.StatementTooComplex, message, routine.Name.Name, maxNestedDefaults)
	}
	r.openDefaults++
	defer func() { r.openDefaults-- }()
	return r.BindDefault(parameter)
}

// inputsOf returns one value for each of a routine's inputs. The argument of a procedure's output is given its type, and left out.
func (r *Resolver) inputsOf(match *functions.Match, call *functions.RoutineCall, args []*plan.Expr) (inputs []*plan.Expr, _ error) {
	for position, parameter := range match.Routine.Parameters {
		first := slices.Index(match.Parameters, position)
		if first < 0 {
			continue
		}
		var input *plan.Expr
		var err error
		t := call.Parameters[position]
		if match.Spread && parameter.Mode == schema.Variadic {
			input, err = r.gather(args[first:], t, parameter.Item().Domain)
		} else {
			input, err = r.pass(args[first], t, parameter.Domain)
		}
		if err != nil {
			return nil, err
		}
		if parameter.Mode.IsInput() {
			inputs = append(inputs, input)
		}
	}
	return inputs, nil
}

// pass converts an argument to its parameter's type and, unless that is 0, domain.
func (r *Resolver) pass(arg *plan.Expr, t *types.Type, domain schema.ID) (*plan.Expr, error) {
	converted, err := r.coerce.Implicit(arg, t)
	if err != nil || domain == 0 || domain == arg.Domain {
		return converted, err
	}
	return r.domains.Check(converted, domain)
}

func (r *Resolver) gather(args []*plan.Expr, array *types.Type, domain schema.ID) (*plan.Expr, error) {
	items := make([]*plan.Expr, len(args))
	for i, arg := range args {
		var err error
		items[i], err = r.pass(arg, array.Element, domain)
		if err != nil {
			return nil, err
		}
	}
	return build.Call(functions.ArrayConstructor(array, false), items...), nil
}
