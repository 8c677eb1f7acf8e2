package ddl

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// support is a function of an aggregate, with the type that it returns for the aggregate's own, which may be placeholders.
type support struct {
	namedFunction
	result schema.DeclaredType
}

// A polymorphic aggregate must work for any type. So its functions are resolved for types that
// have nothing in common with any other, which stand in for its placeholders.
var (
	someElement    = standInFor(types.AnyElement, types.CategoryUser)
	someEnum       = standInFor(types.AnyEnum, types.CategoryEnum)
	someCompatible = standInFor(types.AnyCompatible, types.CategoryUser)
)

func standInFor(placeholder *types.Type, category types.Category) *types.Type {
	return types.Define(types.Type{
		OID: placeholder.OID, ArrayOID: types.AnyArray.OID, Name: placeholder.Name, Category: category, Ordered: true,
	})
}

// standIn returns any type that is not polymorphic itself.
func (a *aggregateDefiner) standIn(t *types.Type) *types.Type {
	some := someElement
	switch {
	case t.Family() == nil:
		return t
	case t.Family() == types.AnyCompatible:
		some = someCompatible
	case slices.Contains(a.routine.Inputs(), schema.Declare(types.AnyEnum, 0)):
		some = someEnum
	}
	if t.IsArrayPlaceholder() {
		return some.Array
	}
	return some
}

// placeholderOf undoes standIn.
func placeholderOf(t *types.Type) *types.Type {
	switch t {
	case someElement:
		return types.AnyElement
	case someEnum:
		return types.AnyEnum
	case someElement.Array, someEnum.Array:
		return types.AnyArray
	case someCompatible:
		return types.AnyCompatible
	case someCompatible.Array:
		return types.AnyCompatibleArray
	}
	return t
}

// sameOnceResolved reports whether two types of one signature are the same in every call.
func sameOnceResolved(a, b schema.DeclaredType) bool {
	family := a.Type.Family()
	return a == b || family != nil && family == b.Type.Family() && a.Type.IsArrayPlaceholder() == b.Type.IsArrayPlaceholder()
}

// supportFunction resolves a name for some inputs, which the function must take without a conversion.
func (a *aggregateDefiner) supportFunction(name []string, inputs []schema.DeclaredType) (support, error) {
	var call functions.Call
	for _, input := range inputs {
		call.Args = append(call.Args, a.standIn(input.Type.Type))
		call.Domains = append(call.Domains, input.Domain)
	}
	f, err := a.chooseFunction(name, call)
	switch {
	case err != nil:
		return support{}, err
	case f.Routine == nil || f.Kind != schema.Function:
		return support{}, a.errNoFunction(name, inputs)
	case f.ReturnsSet:
		return support{}, sqlerr.New(sqlerr.DatatypeMismatch, "function %s returns a set", a.describeFunction(name, inputs))
	}
	resolved, err := functions.Builtin().Referred(a.Catalog, f.ref, call.Args)
	if err != nil {
		return support{}, err
	}
	taken := f.Inputs()
	converts := false
	for i, declared := range taken {
		if declared.Type.IsPlaceholder() {
			taken[i] = schema.Declare(placeholderOf(resolved.Args[i]), 0)
		}
		isPassedAsItIs := inputs[i].Type.Type == types.Any || functions.IsBinaryCoercible(call.Args[i], resolved.Args[i])
		converts = converts || !isPassedAsItIs || declared.Domain != 0 && declared.Domain != inputs[i].Domain
	}
	if converts {
		return support{}, sqlerr.New(sqlerr.DatatypeMismatch, "function %s requires run-time type coercion",
			a.describeFunction(name, taken))
	}
	result := f.Result
	if result.Type.Family() != nil {
		result = schema.Declare(placeholderOf(resolved.Result), 0)
	}
	return support{f, result}, a.mustExecute(f)
}

// chooseFunction resolves a call without defaults, and without gathering a variadic array. It returns the zero value
// unless one function is the best.
func (a *aggregateDefiner) chooseFunction(name []string, call functions.Call) (namedFunction, error) {
	candidates, err := a.functionsNamed(name)
	if err != nil {
		return namedFunction{}, err
	}
	var overloads functions.Overloads
	for _, f := range candidates {
		overloads.Routines = append(overloads.Routines, functions.WithInputs(f.Header, f.Inputs()))
	}
	match, _ := functions.Builtin().ChooseRoutine(call, overloads)
	if match == nil {
		return namedFunction{}, nil
	}
	return candidates[slices.Index(overloads.Routines, match.Routine)], nil
}
