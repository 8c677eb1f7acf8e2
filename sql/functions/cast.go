package functions

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Coercion says how freely a cast may be applied. Each level allows the casts
// of those before it.
type Coercion uint8

// The coercions.
const (
	Implicit Coercion = iota
	Assignment
	Explicit
)

// Cast converts values that are not NULL from one type to another.
type Cast struct {
	From, To   *types.Type
	Coercion   Coercion
	Volatility Volatility
	// Convert is nil if the value stays as it is, as from integer to bigint.
	Convert Scalar

	// The rest is for a user's cast. Uses has it and its function.
	Uses         []schema.Object
	CalledOnNull bool
	// ConvertTo is set if the function also takes the target's modifier.
	ConvertTo func(modifier types.Modifier, explicit bool) Scalar
}

// FindCast returns the cast between two different types that coercion allows,
// or nil. Every type converts to and from the string types through its text.
func (r *Registry) FindCast(from, to *types.Type, coercion Coercion) *Cast {
	cast := r.declaredCast(from, to)
	if cast == nil {
		cast = r.userCasts.find(from, to)
	}
	if cast == nil {
		cast = r.castOfLists(from, to)
	}
	if cast == nil {
		cast = castThroughText(from, to)
	}
	if cast == nil || cast.Coercion > coercion {
		return nil
	}
	if cast.Convert == nil && from.Order != to.Order {
		// The planner sees through a cast without a function, and would search an index that is in the other order.
		opaque := *cast
		opaque.Convert = firstArgument
		return &opaque
	}
	return cast
}

func castThroughText(from, to *types.Type) *Cast {
	cast := &Cast{From: from, To: to}
	switch {
	case from == types.Unknown:
		cast.Coercion = Implicit
	case to.Category == types.CategoryString:
		cast.Coercion = Assignment
	case from.Category == types.CategoryString:
		cast.Coercion = Explicit
	default:
		return nil
	}
	cast.convertThroughText()
	return cast
}

func (c *Cast) convertThroughText() {
	from, to := c.From, c.To
	c.Volatility = max(textVolatility(from), textVolatility(to))
	c.Convert = func(ctx *Context, args []types.Value) (types.Value, error) {
		return to.Parse(&ctx.Env, from.Text(&ctx.Env, args[0]))
	}
}

// textVolatility says whether a type's text form depends on the session.
func textVolatility(t *types.Type) Volatility {
	switch {
	case t.NamesObjects():
		return SessionBound
	case t.StableText:
		return Stable
	}
	return Immutable
}

// SameForm reports whether the values of two types can be compared as they stand.
func (r *Registry) SameForm(a, b *types.Type) bool {
	relabels := func(cast *Cast) bool { return cast != nil && cast.Convert == nil }
	return a == b || relabels(r.FindCast(a, b, Implicit)) || relabels(r.FindCast(b, a, Implicit))
}
