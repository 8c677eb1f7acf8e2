package functions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Signature identifies a built-in overload in every release.
func Signature(name string, args []*types.Type) string {
	words := []string{name}
	for _, t := range args {
		words = append(words, t.Name)
	}
	return strings.Join(words, " ")
}

// AsRoutine describes a built-in function as if it were a user's, without an ID.
func (f *Function) AsRoutine() *schema.Routine {
	name := schema.Name{Schema: schema.PGCatalog, Name: f.Name}
	if namespace, bare, qualified := strings.Cut(f.Name, "."); qualified {
		name = schema.Name{Schema: namespace, Name: bare}
	}
	r := &schema.Routine{
		Header: schema.Header{Name: name}, Kind: schema.Function, Language: schema.LanguageInternal, Body: name.Name,
		Result: schema.Declare(cmp.Or(f.Result, types.AnyRecord), 0), ReturnsSet: f.Generator != nil || f.Table != nil || f.Columns != nil,
		Volatility: schema.Volatility("issv"[f.Volatility]), Strict: !f.CalledOnNull, Parallel: "u", Cost: 1,
	}
	if len(f.Columns) == 1 {
		r.Result.Type = f.Columns[0].Type
	}
	if f.Aggregate != nil || f.OrderedSet != nil {
		r.Kind = schema.Aggregate
	} else if f.Window != nil {
		r.Kind = schema.Window
	}
	for _, t := range f.Args {
		r.Parameters = append(r.Parameters, schema.Parameter{DeclaredType: schema.Declare(t, 0), Mode: schema.In})
	}
	if f.Variadic {
		last := &r.Parameters[len(f.Args)-1]
		last.Mode = schema.Variadic
		last.Type.Type = cmp.Or(last.Type.Array, last.Type.Type)
	}
	return r
}

// WithInputs returns a routine that has only a header and inputs, for what is resolved as routines are.
func WithInputs(header schema.Header, inputs []schema.DeclaredType) *schema.Routine {
	routine := &schema.Routine{Header: header}
	for _, input := range inputs {
		routine.Parameters = append(routine.Parameters, schema.Parameter{DeclaredType: input, Mode: schema.In})
	}
	return routine
}

// MatchInputs gives each input of a routine one argument, as an operator, a cast or an aggregate does.
func MatchInputs(routine *schema.Routine) *Match {
	match := &Match{Routine: routine}
	for position, parameter := range routine.Parameters {
		if parameter.Mode.IsInput() {
			match.Parameters = append(match.Parameters, position)
		}
	}
	return match
}

// Referred resolves the function that a definition names for the types of one call. The caller casts each argument to its entry in Args.
func (r *Registry) Referred(catalog *schema.Catalog, ref schema.Ref, args []*types.Type) (*Function, error) {
	if routine, ok := catalog.Object(ref.ID).(*schema.Routine); ok {
		match := MatchInputs(routine)
		if !r.callable(match.signature(), args) {
			return nil, Undefined(routine.Name.Name, args)
		}
		return r.CallOf(match, args)
	}
	name, _, _ := strings.Cut(ref.Signature, " ")
	overloads := r.overloadsOf(name)
	i := slices.IndexFunc(overloads, func(f *Function) bool { return Signature(f.Name, f.Args) == ref.Signature })
	if i < 0 || !r.callable(overloads[i], args) {
		return nil, Undefined(name, args)
	}
	if overloads[i].Result == nil || overloads[i].Result == types.AnyRecord {
		return nil, sqlerr.Unsupported("%s in the definition of an operator, a cast or an aggregate", name)
	}
	return r.instantiate(overloads[i], args)
}

// referredScalar is Referred for a caller that has only values.
func (r *Registry) referredScalar(catalog *schema.Catalog, ref schema.Ref, args []*types.Type) (*Function, error) {
	f, err := r.Referred(catalog, ref, args)
	if err != nil {
		return nil, err
	}
	return r.taking(f, args)
}
