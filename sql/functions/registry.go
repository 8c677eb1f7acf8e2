package functions

import (
	"cmp"
	"maps"
	"slices"

	"github.com/eddydb/eddy/sql/types"
)

// Registry is the functions, operators and casts that a statement can use. Only its
// modules may add to it. Once they have run, it is safe for concurrent use.
type Registry struct {
	// base is searched first. It is nil in the built-in registry.
	base *Registry
	// overloads holds functions by name and operators by symbol.
	overloads  map[string][]*Function
	parameters map[string][]string
	casts      map[castKey]*Cast
	names      map[*types.Type]Names
	subscripts map[*types.Type]*Subscripts
	userCasts  userCasts
	// shows, if set, picks among the overloads of base.
	shows func(*Function) bool
	// adding names the extension whose module is running.
	adding string
}

type castKey struct{ from, to *types.Type }

// Module adds a family of functions, operators and casts to a registry.
type Module func(*Registry)

func newRegistry(base *Registry, modules []Module) *Registry {
	r := &Registry{
		base:       base,
		overloads:  map[string][]*Function{},
		parameters: map[string][]string{},
		casts:      map[castKey]*Cast{},
		names:      map[*types.Type]Names{},
		subscripts: map[*types.Type]*Subscripts{},
	}
	for _, add := range modules {
		add(r)
	}
	return r
}

// Extend returns a registry with more in it, such as a database's own functions, and leaves r as it is.
// All take part in resolution alike, except that what r has hides an addition with the same signature.
func (r *Registry) Extend(modules ...Module) *Registry { return newRegistry(r, modules) }

// Add adds overloads. An operator is a function whose Name is its symbol.
func (r *Registry) Add(functions ...Function) {
	for _, f := range functions {
		f.Extension = r.adding
		hides := func(other *Function) bool { return slices.Equal(other.Args, f.Args) }
		if !slices.ContainsFunc(r.base.overloadsOf(f.Name), hides) {
			r.overloads[f.Name] = append(r.overloads[f.Name], &f)
		}
	}
}

// AddAs adds f under its own name and under others.
func (r *Registry) AddAs(f Function, otherNames ...string) {
	r.Add(f)
	for _, name := range otherNames {
		f.Name = name
		r.Add(f)
	}
}

// AddCasts adds casts. Those of arrays and records follow from them, and those through text need not be added.
func (r *Registry) AddCasts(casts ...Cast) {
	for _, cast := range casts {
		if r.base.declaredCast(cast.From, cast.To) == nil {
			r.casts[castKey{cast.From, cast.To}] = &cast
		}
	}
}

// AddType makes a type from types.Define built in, with its array and, if it is Ordered, its comparisons.
// It is not for a module of Extend: a database's own types are objects in its catalog.
func (r *Registry) AddType(t *types.Type) {
	if r.base != nil {
		panic("functions: only the built-in registry takes types")
	}
	if r.adding != "" {
		t.Extension = r.adding
		t.Array.Extension = r.adding
	}
	types.AddBuiltin(t)
	if t.Ordered {
		r.AddComparisons(t)
	}
}

// AddComparisons gives each type the six comparison operators, which go by its Order.
func (r *Registry) AddComparisons(ordered ...*types.Type) {
	for _, t := range ordered {
		for symbol, comparison := range comparisons {
			r.Add(Function{Name: symbol, Args: takes(t, t), Result: types.Bool, Comparison: comparison})
		}
	}
}

// overloadsOf returns a slice that must not be modified. A nil registry has none.
func (r *Registry) overloadsOf(name string) []*Function {
	if r == nil {
		return nil
	}
	inherited := r.base.overloadsOf(name)
	if r.shows != nil {
		return filter(inherited, r.shows)
	}
	if inherited == nil {
		return r.overloads[name]
	}
	return append(slices.Clip(inherited), r.overloads[name]...)
}

func (r *Registry) declaredCast(from, to *types.Type) *Cast {
	for ; r != nil; r = r.base {
		if cast := r.casts[castKey{from, to}]; cast != nil {
			return cast
		}
	}
	return nil
}

// All returns every overload of every function and operator, by name and then by argument types.
func (r *Registry) All() []*Function {
	var all []*Function
	for ; r != nil; r = r.base {
		for _, overloads := range r.overloads {
			all = append(all, overloads...)
		}
	}
	slices.SortStableFunc(all, func(a, b *Function) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), slices.CompareFunc(a.Args, b.Args, compareOIDs))
	})
	return all
}

// Casts returns the casts that are not derived from others or made through text, by their types.
func (r *Registry) Casts() []*Cast {
	var all []*Cast
	for ; r != nil; r = r.base {
		all = slices.AppendSeq(all, maps.Values(r.casts))
	}
	slices.SortFunc(all, func(a, b *Cast) int { return cmp.Or(compareOIDs(a.From, b.From), compareOIDs(a.To, b.To)) })
	return all
}

func compareOIDs(a, b *types.Type) int { return cmp.Compare(a.OID, b.OID) }

// TakesAnyType reports whether some overload of a function leaves an argument's type open.
func (r *Registry) TakesAnyType(name string, position int) bool {
	return slices.ContainsFunc(r.overloadsOf(name), func(f *Function) bool { return len(f.Args) > 0 && f.parameter(position) == types.Any })
}

// Overloads returns the functions of a name or the operators of a symbol, in a slice that must not be modified.
func (r *Registry) Overloads(name string) []*Function { return r.overloadsOf(name) }
