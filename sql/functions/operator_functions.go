package functions

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// operatorFunctionList has a line for each operator: the name of the function behind it in PostgreSQL, its symbol, and
// its operands' types. Definitions name these, as in SFUNC = int4pl.
//
//go:embed operator_functions.txt
var operatorFunctionList string

// OperatorFunctions yields the words of each line of that list.
func OperatorFunctions(yield func(name, symbol string, operands []*types.Type) bool) {
	for line := range strings.Lines(operatorFunctionList) {
		words := strings.Fields(line)
		var operands []*types.Type
		for _, name := range words[2:] {
			operands = append(operands, typeNamed(name))
		}
		if !yield(words[0], words[1], operands) {
			return
		}
	}
}

func typeNamed(name string) *types.Type {
	if name == types.TID.Name { // which SQL cannot name
		return types.TID
	}
	return types.ByName(name)
}

// addOperatorFunctions must come after the modules that add operators. It leaves alone the names that they have added.
func addOperatorFunctions(r *Registry) {
	var list []Function
	OperatorFunctions(func(name, symbol string, operands []*types.Type) bool {
		if r.overloadsOf(name) == nil {
			f := r.operatorAsFunction(symbol, operands)
			f.Name = name
			list = append(list, f)
		}
		return true
	})
	r.Add(list...)
}

func (r *Registry) operatorAsFunction(symbol string, operands []*types.Type) Function {
	if slices.ContainsFunc(operands, (*types.Type).IsPlaceholder) {
		return *exactOverload(r.overloadsOf(symbol), operands)
	}
	f, err := r.ResolveOperator(symbol, operands...)
	if err == nil {
		f, err = r.taking(f, operands)
	}
	if err != nil {
		panic(err) // the list is fixed
	}
	return Function{
		Args: operands, Result: f.Result, Volatility: f.Volatility, Scalar: f.Scalar, Collated: f.Collated, Specialize: f.Specialize,
	}
}

// taking returns a resolved function as one with a Scalar, which takes arguments of some types and makes the implicit
// casts itself. It is for callers that have only values.
func (r *Registry) taking(resolved *Function, args []*types.Type) (*Function, error) {
	f := *resolved
	f.Args = args
	f.Comparison = 0
	converters := make([]Scalar, len(args))
	for i, from := range args {
		if from == resolved.Args[i] {
			continue
		}
		cast := r.FindCast(from, resolved.Args[i], Implicit)
		if cast == nil {
			return nil, sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", from, resolved.Args[i])
		}
		converters[i] = cast.Convert
		f.Volatility = max(f.Volatility, cast.Volatility)
	}
	wrap := func(inner, f *Function) { f.Scalar = convertingArguments(inner.asScalar(), converters) }
	return new(wrapping(f, resolved, wrap)), nil
}

// asScalar returns the Scalar of a resolved function, which a comparison does not have.
func (f *Function) asScalar() Scalar {
	if f.Comparison == 0 {
		return f.Scalar
	}
	order := f.Args[0].OrderIn(f.collation)
	return func(_ *Context, args []types.Value) (types.Value, error) {
		return types.NewBool(f.Comparison.Holds(order.Compare(args[0], args[1]))), nil
	}
}

// convertingArguments passes each argument that is not NULL through its converter, if it has one.
func convertingArguments(call Scalar, converters []Scalar) Scalar {
	if !slices.ContainsFunc(converters, func(convert Scalar) bool { return convert != nil }) {
		return call
	}
	return func(ctx *Context, args []types.Value) (_ types.Value, err error) {
		converted := slices.Clone(args)
		for i, convert := range converters {
			if convert == nil || args[i].IsNull() {
				continue
			}
			converted[i], err = convert(ctx, args[i:i+1])
			if err != nil {
				return types.Null, err
			}
		}
		return call(ctx, converted)
	}
}
