package functions

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// userCasts are some of a database's casts.
type userCasts struct {
	catalog *schema.Catalog
	list    []*schema.Cast
}

// WithCasts returns a registry that also has some of the casts in a catalog.
func (r *Registry) WithCasts(catalog *schema.Catalog, casts []*schema.Cast) *Registry {
	if len(casts) == 0 {
		return r
	}
	return &Registry{base: r, userCasts: userCasts{catalog, casts}}
}

// withoutUserCasts is for the casts that a built-in function applies itself, and of which no plan would know.
func (r *Registry) withoutUserCasts() *Registry {
	if r.userCasts.list != nil {
		return r.base
	}
	return r
}

// HasCast reports whether a cast between two types is built in, and not derived.
func HasCast(from, to *types.Type) bool { return Builtin().declaredCast(from, to) != nil }

var castCoercions = map[schema.CastContext]Coercion{
	schema.ImplicitCast: Implicit, schema.AssignmentCast: Assignment, schema.ExplicitCast: Explicit,
}

// find returns nil if there is no such cast. As in PostgreSQL, one to or from a domain is never found.
func (u userCasts) find(from, to *types.Type) *Cast {
	i := slices.IndexFunc(u.list, func(c *schema.Cast) bool {
		return c.Source.OID() == schema.ID(from.OID) && c.Target.OID() == schema.ID(to.OID)
	})
	if i < 0 {
		return nil
	}
	stored := u.list[i]
	cast := &Cast{From: from, To: to, Coercion: castCoercions[stored.Context], Uses: []schema.Object{stored}}
	if stored.Method == schema.WithFunction {
		u.convertWith(cast, stored.Function)
	} else { // also WITHOUT FUNCTION, so that a value of a type is always one that the type would read
		cast.convertThroughText()
	}
	return cast
}

// convertWith has a cast call a function, which may take the target's modifier and whether the cast is explicit.
func (u userCasts) convertWith(cast *Cast, ref schema.Ref) {
	args := takes(cast.From, types.Int4, types.Bool)[:ref.Inputs(u.catalog)]
	f, err := Builtin().referredScalar(u.catalog, ref, args)
	if err == nil && !Builtin().SameForm(f.Result, cast.To) {
		err = Undefined(f.Label(), args)
	}
	if err != nil { // which CREATE CAST has ruled out
		cast.Convert = func(*Context, []types.Value) (types.Value, error) { return types.Null, err }
		return
	}
	cast.Volatility = f.Volatility
	cast.CalledOnNull = f.CalledOnNull
	cast.Convert = f.Scalar
	if f.Stored != nil {
		cast.Uses = append(cast.Uses, f.Stored.Routine)
	}
	if len(args) == 1 {
		return
	}
	cast.ConvertTo = func(modifier types.Modifier, explicit bool) Scalar {
		return func(ctx *Context, value []types.Value) (types.Value, error) {
			return f.Scalar(ctx, []types.Value{value[0], types.NewInt(int64(modifier)), types.NewBool(explicit)}[:len(args)])
		}
	}
	cast.Convert = cast.ConvertTo(types.NoModifier, false)
}
