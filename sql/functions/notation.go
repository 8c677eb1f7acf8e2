package functions

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// NameParameters lets functions be called with named arguments. It takes the names
// between spaces, each followed by "=" and the text of its default if it has one.
func (r *Registry) NameParameters(parameters string, functions ...string) {
	for _, name := range functions {
		r.parameters[name] = strings.Fields(parameters)
	}
}

func (r *Registry) parametersOf(function string) []string {
	if r == nil {
		return nil
	}
	if parameters := r.base.parametersOf(function); parameters != nil {
		return parameters
	}
	return r.parameters[function]
}

// Placement says where a parameter's value comes from.
type Placement struct {
	// Argument is a position in the call, or -1 for the Default.
	Argument int
	Default  string
}

// PlaceArguments matches a call's argument names, which are empty for those given
// by position, with the parameters. It returns nil if they do not fit.
func (r *Registry) PlaceArguments(function string, names []string) (placements []Placement) {
	used := 0
	for i, parameter := range r.parametersOf(function) {
		name, byDefault, optional := strings.Cut(parameter, "=")
		argument := slices.Index(names, name)
		if i < len(names) && names[i] == "" {
			argument = i
		}
		if argument >= 0 {
			used++
		} else if !optional {
			break
		}
		placements = append(placements, Placement{argument, byDefault})
	}
	if used != len(names) {
		return nil
	}
	return placements
}

// ResolveVariadic is Resolve for a call whose last argument is marked VARIADIC:
// an array, whose items are the remaining arguments.
func (r *Registry) ResolveVariadic(name string, args []*types.Type) (*Function, error) {
	last := len(args) - 1
	candidates := filter(r.overloadsOf(name), func(f *Function) bool { return f.Variadic && len(f.Args) == len(args) })
	if len(candidates) == 0 {
		return r.Resolve(name, args)
	}
	if args[last].Element == nil && (args[last] != types.Unknown || candidates[0].Args[last] == types.Any) {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "VARIADIC argument must be an array")
	}
	spread := append(slices.Clone(args[:last]), args[last].Innermost())
	best := r.bestOverloads(candidates, spread)
	if len(best) != 1 {
		return r.Resolve(name, args)
	}
	single, err := r.instantiate(best[0], spread)
	if err != nil {
		return nil, err
	}
	if single.Scalar == nil {
		return nil, sqlerr.Unsupported("VARIADIC in a call of %s", name)
	}
	call := *single
	call.Name = name + " variadic"
	call.Args = slices.Clone(single.Args)
	call.Scalar = r.spreading(best[0], single.Args)
	call.Args[last], err = single.Args[last].ArrayType()
	return &call, err
}

// spreading calls a variadic overload with the items of the last argument, whose type ends argTypes.
func (r *Registry) spreading(overload *Function, argTypes []*types.Type) Scalar {
	last := len(argTypes) - 1
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		if args[last].IsNull() && overload.Name != "format" { // which alone takes it for no arguments
			return types.Null, nil
		}
		items := listOrEmpty(args[last]).Items
		if !overload.CalledOnNull && slices.ContainsFunc(items, types.Value.IsNull) {
			return types.Null, nil
		}
		f, err := r.instantiate(overload, slices.Concat(argTypes[:last], slices.Repeat(argTypes[last:], len(items))))
		if err != nil {
			return types.Null, err
		}
		return f.Scalar(ctx, slices.Concat(args[:last], items))
	}
}
