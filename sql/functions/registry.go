package functions

import (
	"cmp"
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/types"
)

// Register adds functions that need a higher layer. It is for an init function.
func Register(functions ...Function) { register(functions...) }

// All returns every overload of every function and operator, by name and then by argument types.
func All() []*Function {
	all := slices.Concat(slices.Collect(maps.Values(overloads))...)
	slices.SortStableFunc(all, func(a, b *Function) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), slices.CompareFunc(a.Args, b.Args, compareOIDs))
	})
	return all
}

// Casts returns the casts that are not derived from others or made through text, by their types.
func Casts() []*Cast {
	return slices.SortedFunc(maps.Values(casts), func(a, b *Cast) int {
		return cmp.Or(compareOIDs(a.From, b.From), compareOIDs(a.To, b.To))
	})
}

func compareOIDs(a, b *types.Type) int { return cmp.Compare(a.OID, b.OID) }

// TakesAnyType reports whether some overload of a function leaves an argument's type open.
func TakesAnyType(name string, position int) bool {
	return slices.ContainsFunc(overloads[name], func(f *Function) bool { return len(f.Args) > 0 && f.parameter(position) == types.Any })
}
