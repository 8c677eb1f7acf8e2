package functions

import (
	"fmt"
	"slices"

	"github.com/eddydb/eddy/sql/jsondoc"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// JSONConstructor is one of the SQL standard's JSON_OBJECT, JSON_ARRAY,
// JSON_OBJECTAGG and JSON_ARRAYAGG, which have syntax of their own.
type JSONConstructor struct {
	JSONRules
	Object, Aggregate bool
}

// Name returns the constructor's keyword, in lower case.
func (c JSONConstructor) Name() string {
	name := "json_array"
	if c.Object {
		name = "json_object"
	}
	if c.Aggregate {
		name += "agg"
	}
	return name
}

// Function returns the constructor for some arguments. The result is json or jsonb.
func (c JSONConstructor) Function(args []*types.Type, result *types.Type) *Function {
	j := jsonFlavor{result, result == types.JSONB}
	f := &Function{
		Name: fmt.Sprintf("%s%v", c.Name(), c.JSONRules), // calls with the same name count as the same
		Args: args, Result: result, Volatility: Stable, CalledOnNull: true,
	}
	layout, start := j.array(c.JSONRules), j.arrayAggregate(c.JSONRules)
	if c.Object {
		layout = j.object(c.JSONRules)
		start = j.objectAggregate(c.JSONRules)
	}
	if c.Aggregate {
		f.Aggregate = func() Accumulator { return start(args) }
	} else {
		f.Scalar = func(ctx *Context, values []types.Value) (types.Value, error) { return layout(ctx, args, values) }
	}
	return f
}

// IsJSON returns the IS JSON predicate on text, json or jsonb, which accepts
// documents of some kinds.
func IsJSON(t *types.Type, kinds []jsondoc.Kind, uniqueKeys bool) *Function {
	name := fmt.Sprintf("is json %d %t", kinds, uniqueKeys)
	f := pure(name, takes(t), types.Bool, func(_ *Context, args []types.Value) (types.Value, error) {
		if !isJSON(t) {
			err := jsondoc.Check(args[0].Str())
			if sqlerr.Is(err, sqlerr.InvalidTextRepresentation) {
				return types.NewBool(false), nil
			}
			if err != nil {
				return types.Null, err
			}
		}
		document := args[0].Document()
		return types.NewBool(slices.Contains(kinds, document.Kind()) &&
			(!uniqueKeys || document.CheckEscapes() == nil && !document.HasDuplicateKey())), nil
	})
	return &f
}
