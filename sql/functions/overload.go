package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/types"
)

// bestOverloads narrows the overloads by the steps in chapter 10 of
// PostgreSQL's manual. More than one result means that the call is ambiguous.
func (r *Registry) bestOverloads(all []*Function, args []*types.Type) []*Function {
	if f := exactOverload(all, args); f != nil {
		return []*Function{f}
	}
	best := filter(all, func(f *Function) bool { return r.callable(f, args) })
	best = keepHighest(best, args, identical)
	best = keepHighest(best, args, func(actual, declared *types.Type) bool {
		return actual == declared || declared.Preferred && declared.Category == actual.Category
	})
	if len(best) > 1 {
		best = narrowUnknowns(best, args)
	}
	if len(best) > 1 {
		alike := assumeAlike(args)
		if left := filter(best, func(f *Function) bool { return r.callable(f, alike) }); len(left) == 1 {
			return left
		}
	}
	return best
}

func exactOverload(all []*Function, args []*types.Type) *Function {
	for _, f := range all {
		if f.takesCount(len(args)) && f.matches(args, identical) == len(args) {
			return f
		}
	}
	return nil
}

// typeMatch relates the type of an argument to that of a parameter.
type typeMatch func(actual, declared *types.Type) bool

func identical(actual, declared *types.Type) bool { return actual == declared }

func (r *Registry) coerces(actual, declared *types.Type) bool {
	if declared.IsPlaceholder() {
		return FitsPlaceholder(actual, declared)
	}
	return actual == declared || r.FindCast(actual, declared, Implicit) != nil
}

// parameter returns the type declared for an argument.
func (f *Function) parameter(i int) *types.Type { return f.Args[min(i, len(f.Args)-1)] }

func (f *Function) takesCount(count int) bool {
	return count == len(f.Args) || f.Variadic && count > len(f.Args)
}

func (f *Function) takesDomain(i int) bool { return f.domains != nil && f.domains[i] != 0 }

// matches counts the arguments that match their parameters. A domain is reached by a cast, so it matches nothing.
func (f *Function) matches(args []*types.Type, match typeMatch) (count int) {
	for i, actual := range args {
		if !f.takesDomain(i) && match(actual, f.parameter(i)) {
			count++
		}
	}
	return count
}

// keepHighest keeps the candidates that match in the most places.
func keepHighest(candidates []*Function, args []*types.Type, match typeMatch) []*Function {
	highest := 0
	for _, f := range candidates {
		highest = max(highest, f.matches(args, match))
	}
	return filter(candidates, func(f *Function) bool { return f.matches(args, match) == highest })
}

// narrowUnknowns gives each unknown argument a category, and keeps the
// candidates that take it, and its preferred type if any does. If that cannot
// be done, it keeps them all.
func narrowUnknowns(candidates []*Function, args []*types.Type) []*Function {
	left := candidates
	for i, actual := range args {
		if actual != types.Unknown {
			continue
		}
		category, ok := categoryOfUnknown(candidates, i)
		if !ok {
			return candidates
		}
		inCategory := func(f *Function) bool { return f.parameter(i).Category == category }
		preferred := func(f *Function) bool { return inCategory(f) && f.parameter(i).Preferred && !f.takesDomain(i) }
		if slices.ContainsFunc(candidates, preferred) {
			left = filter(left, preferred)
		} else {
			left = filter(left, inCategory)
		}
	}
	if len(left) == 0 {
		return candidates
	}
	return left
}

// categoryOfUnknown leans to strings, which is what an unknown literal looks like.
func categoryOfUnknown(candidates []*Function, i int) (category types.Category, ok bool) {
	category = candidates[0].parameter(i).Category
	ok = true
	for _, f := range candidates {
		if f.parameter(i).Category == types.CategoryString {
			return types.CategoryString, true
		}
		ok = ok && f.parameter(i).Category == category
	}
	return category, ok
}

// assumeAlike gives the unknown arguments the type of the others, if they have one.
func assumeAlike(args []*types.Type) []*types.Type {
	known := slices.Compact(filter(args, func(t *types.Type) bool { return t != types.Unknown }))
	if len(known) != 1 {
		return args
	}
	return slices.Repeat(known, len(args))
}

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
