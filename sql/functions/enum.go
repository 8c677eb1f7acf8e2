package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func addEnumFunctions(r *Registry) {
	r.AddComparisons(types.AnyEnum)
	r.AddMinMax(types.AnyEnum)
	r.Add(
		enumFunction("enum_first", 1, types.AnyEnum, func(t *types.Type, _ []types.Value) (types.Value, error) { return labelAt(t, 0) }),
		enumFunction("enum_last", 1, types.AnyEnum, func(t *types.Type, _ []types.Value) (types.Value, error) {
			return labelAt(t, len(t.Labels)-1)
		}),
		enumFunction("enum_range", 1, types.AnyArray, func(t *types.Type, _ []types.Value) (types.Value, error) {
			return types.NewArray(t.Labels), nil
		}),
		enumFunction("enum_range", 2, types.AnyArray, labelsBetween),
	)
}

// enumFunction is a function of its arguments' type as well as their values.
func enumFunction(name string, count int, result *types.Type, call func(*types.Type, []types.Value) (types.Value, error)) Function {
	return Function{
		Name: name, Args: slices.Repeat(takes(types.AnyEnum), count), Result: result, Volatility: Stable, CalledOnNull: true,
		Specialize: func(f *Function) error {
			t := f.Args[0]
			f.Scalar = func(_ *Context, args []types.Value) (types.Value, error) { return call(t, args) }
			return nil
		},
	}
}

func labelAt(t *types.Type, i int) (types.Value, error) {
	if len(t.Labels) == 0 {
		return types.Null, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "enum %s contains no values", t)
	}
	return t.Labels[i], nil
}

// labelsBetween takes NULL for no bound.
func labelsBetween(t *types.Type, bounds []types.Value) (types.Value, error) {
	return types.NewArray(filter(t.Labels, func(label types.Value) bool {
		return (bounds[0].IsNull() || t.Order.Compare(bounds[0], label) <= 0) && t.Order.Compare(label, bounds[1]) <= 0
	})), nil
}
