package functions

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// parameterNames lists the parameters of the functions that can be called with
// named arguments, each with the text of its default if it has one.
var parameterNames = map[string]string{
	"make_date":        "year month day",
	"make_time":        "hour min sec",
	"make_timestamp":   "year month mday hour min sec",
	"make_timestamptz": "year month mday hour min sec timezone",
	"make_interval":    "years=0 months=0 weeks=0 days=0 hours=0 mins=0 secs=0",
	"parse_ident":      "str strict=true",

	"jsonb_set":     "jsonb_in path replacement create_if_missing=true",
	"jsonb_set_lax": "jsonb_in path replacement create_if_missing=true null_value_treatment=use_json_null",
	"jsonb_insert":  "jsonb_in path replacement insert_after=false",

	"jsonb_path_exists": jsonPathParameters, "jsonb_path_match": jsonPathParameters, "jsonb_path_query": jsonPathParameters,
	"jsonb_path_query_array": jsonPathParameters, "jsonb_path_query_first": jsonPathParameters,

	"json_each": "from_json", "json_each_text": "from_json", "json_array_elements": "from_json", "json_array_elements_text": "from_json",
	"jsonb_each": "from_json", "jsonb_each_text": "from_json", "jsonb_array_elements": "from_json", "jsonb_array_elements_text": "from_json",
}

const jsonPathParameters = "target path vars={} silent=false"

// Placement says where a parameter's value comes from.
type Placement struct {
	// Argument is a position in the call, or -1 for the Default.
	Argument int
	Default  string
}

// PlaceArguments matches a call's argument names, which are empty for those given
// by position, with the parameters. It returns nil if they do not fit.
func PlaceArguments(function string, names []string) (placements []Placement) {
	used := 0
	for i, parameter := range strings.Fields(parameterNames[function]) {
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
func ResolveVariadic(name string, args []*types.Type) (*Function, error) {
	last := len(args) - 1
	candidates := filter(overloads[name], func(f *Function) bool { return f.Variadic && len(f.Args) == len(args) })
	if len(candidates) == 0 {
		return Resolve(name, args)
	}
	if args[last].Element == nil && (args[last] != types.Unknown || candidates[0].Args[last] == types.Any) {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "VARIADIC argument must be an array")
	}
	spread := append(slices.Clone(args[:last]), args[last].Innermost())
	best := bestOverloads(candidates, spread)
	if len(best) != 1 {
		return Resolve(name, args)
	}
	single, err := best[0].instantiate(spread)
	if err != nil {
		return nil, err
	}
	if single.Scalar == nil {
		return nil, sqlerr.Unsupported("VARIADIC in a call of %s", name)
	}
	call := *single
	call.Name, call.Args = name+" variadic", slices.Clone(single.Args)
	call.Scalar = spreading(best[0], single.Args)
	call.Args[last], err = single.Args[last].ArrayType()
	return &call, err
}

// spreading calls a variadic overload with the items of the last argument, whose type ends argTypes.
func spreading(overload *Function, argTypes []*types.Type) Scalar {
	last := len(argTypes) - 1
	return func(ctx *Context, args []types.Value) (types.Value, error) {
		if args[last].IsNull() && overload.Name != "format" { // which alone takes it for no arguments
			return types.Null, nil
		}
		items := listOrEmpty(args[last]).Items
		if !overload.CalledOnNull && slices.ContainsFunc(items, types.Value.IsNull) {
			return types.Null, nil
		}
		f, err := overload.instantiate(slices.Concat(argTypes[:last], slices.Repeat(argTypes[last:], len(items))))
		if err != nil {
			return types.Null, err
		}
		return f.Scalar(ctx, slices.Concat(args[:last], items))
	}
}
