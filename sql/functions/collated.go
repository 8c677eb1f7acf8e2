package functions

import (
	"strconv"

	"github.com/eddydb/eddy/sql/ctype"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// CollationUse says, in the words of messages, what a function needs its arguments' collation for.
type CollationUse string

// The uses. A function that maps case has its own name as its use.
const (
	ForComparison CollationUse = "string comparison"
	forLike       CollationUse = "LIKE"
	forILike      CollationUse = "ILIKE"
	forRegex      CollationUse = "regular expressions"
	forSearch     CollationUse = "substring searches"
)

// goesByCharacters reports whether a use has no meaning where different characters can be equal.
func (u CollationUse) goesByCharacters() bool {
	return u == forLike || u == forILike || u == forRegex || u == forSearch
}

// UseOfCollation returns "" if the function's result does not depend on a collation.
func (f *Function) UseOfCollation() CollationUse {
	if f.Comparison != 0 {
		return ForComparison
	}
	return f.Collated
}

// InCollation returns the form of a resolved function for arguments that have a collation.
func (f *Function) InCollation(c types.Collation) (*Function, error) {
	switch {
	case f.UseOfCollation() == "" || f.Bytewise || c == "" || c == types.DefaultCollation:
		return f, nil
	case f.Collated.goesByCharacters() && !c.Deterministic():
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "nondeterministic collations are not supported for %s", f.Collated)
	}
	collated := *f
	collated.collation = c
	if f.Specialize == nil {
		return &collated, nil
	}
	return &collated, f.Specialize(&collated)
}

// OrderOf returns the order of a type under the function's collation. It is for Specialize.
func (f *Function) OrderOf(t *types.Type) types.Order {
	rules := f.collation.Rules()
	if rules.Order != "" {
		f.Variant = rules.String()
	}
	return t.OrderIn(f.collation)
}

// equalityOf is OrderOf for a function that only tests values for equality.
func (f *Function) equalityOf(t *types.Type) types.Order {
	f.Variant = f.collation.Equality()
	return t.EqualityIn(f.collation)
}

// collatedFor marks a function that does the same under every collation which its use allows.
func collatedFor(use CollationUse, f Function) Function {
	f.Collated = use
	return f
}

// localized builds a function that classifies characters or maps their case.
func localized(use CollationUse, build func(ctype.Locale) Function) Function {
	f := collatedFor(use, build(ctype.Unicode))
	f.Specialize = func(f *Function) error {
		if locale := f.collation.Rules().Ctype; locale != ctype.Unicode {
			built := build(locale)
			f.Scalar = built.Scalar
			f.Generator = built.Generator
			f.Variant = strconv.Itoa(int(locale))
		}
		return nil
	}
	return f
}

// wrapping returns a function that calls another, and that follows it into each collation.
func wrapping(wrapper Function, inner *Function, wrap func(inner *Function, wrapper *Function)) Function {
	wrap(inner, &wrapper)
	wrapper.Collated = inner.UseOfCollation()
	wrapper.Specialize = func(f *Function) error {
		collated, err := inner.InCollation(f.collation)
		if err != nil || collated == inner {
			return err
		}
		wrap(collated, f)
		f.Variant = f.collation.Rules().String()
		return nil
	}
	return wrapper
}

// CollationForName is the name of the function behind COLLATION FOR. The binder, which knows the answer, calls CollationFor.
const CollationForName = "pg_collation_for"

func addCollationFunctions(r *Registry) {
	r.Add(*CollationFor(types.Any, ""))
	for name, t := range map[string]*types.Type{"bttextcmp": types.Text, "bpcharcmp": types.Bpchar, "btnamecmp": types.Name} {
		r.Add(Function{Name: name, Args: takes(t, t), Result: types.Int4, Collated: ForComparison, Specialize: specializeThreeWay})
	}
}

func specializeThreeWay(f *Function) error {
	order := f.OrderOf(f.Args[0])
	f.Scalar = func(_ *Context, args []types.Value) (types.Value, error) {
		return types.NewInt(int64(order.Compare(args[0], args[1]))), nil
	}
	return nil
}

// CollationFor returns the function that names the collation of its argument, which is known to be c.
func CollationFor(t *types.Type, c types.Collation) *Function {
	return &Function{
		Name: CollationForName, Variant: string(c), Args: takes(t), Result: types.Text, Volatility: SessionBound, CalledOnNull: true,
		Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
			if c == "" || c.IsConflict() {
				return types.Null, nil
			}
			return types.NewString(ctx.Catalog.CollationLabel(c, ctx.Database, ctx.SearchPath)), nil
		},
	}
}

// ErrNotCollatable refuses a collation for a type that takes none.
func ErrNotCollatable(t *types.Type) *sqlerr.Error {
	return sqlerr.New(sqlerr.DatatypeMismatch, "collations are not supported by type %s", t)
}
