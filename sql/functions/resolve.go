package functions

import (
	_ "embed" // for postgresNames
	"slices"
	"strings"
	"sync"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxArguments bounds the arguments of one call.
const MaxArguments = 100

// ErrTooManyArguments refuses more.
var ErrTooManyArguments = sqlerr.New(sqlerr.TooManyArguments, "cannot pass more than %d arguments to a function", MaxArguments)

// postgresNames lists the functions and operators that PostgreSQL offers its
// users, to tell what Eddy lacks from what is misspelt.
//
//go:embed postgres_names.txt
var postgresNames string

var sortedPostgresNames = sync.OnceValue(func() []string { return strings.Fields(postgresNames) })

func (r *Registry) notYetBuilt(name string) bool {
	_, inPostgres := slices.BinarySearch(sortedPostgresNames(), name)
	return inPostgres && r.overloadsOf(name) == nil
}

// Resolve picks the overload of a function or aggregate. The result belongs to
// the caller, who casts each argument implicitly to its entry in Args.
func (r *Registry) Resolve(name string, args []*types.Type) (*Function, error) {
	if len(args) > MaxArguments {
		return nil, ErrTooManyArguments
	}
	best := r.bestOverloads(r.overloadsOf(name), args)
	if len(best) == 1 {
		return r.instantiate(best[0], args)
	}
	if f := r.castFunction(name, args); f != nil {
		return f, nil
	}
	switch {
	case len(best) > 1:
		return nil, sqlerr.New(sqlerr.AmbiguousFunction, "function %s is not unique", signature(name, args)).
			WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
	case r.notYetBuilt(name) && (len(args) != 1 || types.ByName(name) == nil):
		return nil, sqlerr.Unsupported("function %s", name)
	}
	return nil, Undefined(name, args)
}

// Undefined is the error for a call that no function takes.
func Undefined(name string, args []*types.Type) *sqlerr.Error {
	return UndefinedCall(signature(name, args))
}

// UndefinedCall is Undefined for a call that is already spelt out.
func UndefinedCall(call string) *sqlerr.Error {
	return sqlerr.New(sqlerr.UndefinedFunction, "function %s does not exist", call).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

func signature(name string, args []*types.Type) string {
	names := make([]string, len(args))
	for i, t := range args {
		names[i] = t.SQLName
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}

// ResolveOperator is Resolve for an operator. A prefix operator has one argument.
func (r *Registry) ResolveOperator(symbol string, args ...*types.Type) (*Function, error) {
	if f := exactOverload(r.overloadsOf(symbol), assumeAlike(args)); f != nil {
		return r.instantiate(f, args)
	}
	best := r.bestOverloads(r.overloadsOf(symbol), args)
	if len(best) == 1 {
		return r.instantiate(best[0], args)
	}
	switch {
	case len(best) > 1:
		return nil, errAmbiguousOperator(symbol, args)
	case r.notYetBuilt(symbol):
		return nil, sqlerr.Unsupported("operator %s", symbol)
	}
	return nil, UndefinedOperator(symbol, args)
}

// instantiate copies f for one call.
func (r *Registry) instantiate(f *Function, args []*types.Type) (*Function, error) {
	call := *f
	call.declared = f
	call.registry = r.withoutUserCasts()
	call.Variadic = false
	call.Args = make([]*types.Type, len(args))
	placeholders, _ := r.substitution(f, args)
	var err error
	for i, actual := range args {
		call.Args[i], err = placeholders.argument(f.parameter(i), actual)
		if err != nil {
			return nil, err
		}
	}
	call.Result, err = placeholders.resolve(f.Result)
	if err != nil {
		return nil, err
	}
	if f.Specialize != nil && f.Result != types.AnyRecord {
		if err := f.Specialize(&call); err != nil {
			return nil, err
		}
	}
	return &call, nil
}

// castFunction reads a call such as float8(x) or date(x) as a cast, if it is one.
func (r *Registry) castFunction(name string, args []*types.Type) *Function {
	to := types.ByName(name)
	if to == nil || len(args) != 1 || to.Category == types.CategoryPseudo || to == types.Unknown {
		return nil
	}
	f := &Function{Name: name, Args: takes(to), Result: to, Scalar: firstArgument}
	if from := args[0]; from != to && from != types.Unknown {
		cast := r.withoutUserCasts().FindCast(from, to, Explicit)
		if cast == nil || from.IsRecord() { // or name(row) could not mean a field
			return nil
		}
		if cast.Convert != nil {
			f.Args = takes(from)
			f.Volatility = cast.Volatility
			f.Scalar = cast.Convert
		}
	}
	return f
}

// CommonType returns the type that the branches of a construct such as UNION or
// CASE are cast to.
func (r *Registry) CommonType(construct string, candidates []*types.Type) (*types.Type, error) {
	common := types.Unknown
	for _, t := range candidates {
		switch {
		case t == types.Unknown || t == common:
		case common == types.Unknown:
			common = t
		case t.Category != common.Category:
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "%s types %s and %s cannot be matched", construct, common, t)
		case t.Innermost().IsRecord() && common.Innermost().IsRecord():
			var err error
			common, err = r.commonRecord(construct, common, t)
			if err != nil {
				return nil, err
			}
		case !common.Preferred && r.coerces(common, t) && !r.coerces(t, common):
			common = t
		}
	}
	if common == types.Unknown {
		return types.Text, nil
	}
	for _, t := range candidates {
		if !r.coerces(t, common) {
			return nil, sqlerr.New(sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct, t, common)
		}
	}
	return common, nil
}
