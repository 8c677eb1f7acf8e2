package coerce

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/bind/literals"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Coercer converts expressions.
type Coercer struct {
	*build.Builder
	literals *literals.Binder
	domains  *domains.Checker
}

// New returns the Coercer of one statement.
func New(literals *literals.Binder, domains *domains.Checker) *Coercer {
	return &Coercer{Builder: literals.Builder, literals: literals, domains: domains}
}

// Convert returns e as type t with a modifier, or nil if coercion allows no cast.
func (c *Coercer) Convert(e *plan.Expr, t *types.Type, modifier types.Modifier, coercion functions.Coercion) (*plan.Expr, error) {
	isNew := e.Type != t
	if e.Type == types.Unknown {
		var err error
		e, err = c.literals.ResolveUnknown(e, t, modifier)
		if err != nil {
			return nil, err
		}
	}
	offset := e.Offset
	if e.Type != t {
		cast := c.Functions.FindCast(e.Type, t, coercion)
		if cast == nil {
			cast = functions.CastToParent(c.Catalog, e.Type, t)
		}
		if cast == nil {
			return nil, nil
		}
		if build.IsRowID(e.Type) || build.IsRowID(t) {
			return nil, types.ErrTIDAsValue
		}
		e = c.apply(cast, e, modifier, coercion)
		e.Offset = offset
	}
	if modifier != types.NoModifier && modifier != e.Modifier {
		e = plan.NewExpr(plan.Constrain, t, e)
		e.Modifier = modifier
		e.Explicit = coercion == functions.Explicit
		e.Offset = offset
	}
	if isNew {
		return c.domains.Check(e, 0) // for the fields of a composite type
	}
	return e, nil
}

func (c *Coercer) apply(cast *functions.Cast, e *plan.Expr, modifier types.Modifier, coercion functions.Coercion) *plan.Expr {
	c.Use(cast.Uses...)
	isRoutine := func(object schema.Object) bool { return schema.KindOf(object) == "function" }
	if cast.Volatility > functions.Stable && !slices.ContainsFunc(cast.Uses, isRoutine) {
		c.Unrepeatable = cmp.Or(c.Unrepeatable, "a cast from "+e.Type.SQLName+" to "+cast.To.SQLName)
	}
	if cast.Convert == nil {
		return plan.NewExpr(plan.Relabel, cast.To, e)
	}
	f := &functions.Function{
		Name: cast.To.Name, Result: cast.To, Volatility: cast.Volatility, CalledOnNull: cast.CalledOnNull, Scalar: cast.Convert,
		KeepsValue: cast.Uses == nil && cast.ConvertTo == nil && e.Type != cast.To && functions.IsBinaryCoercible(e.Type, cast.To),
	}
	if cast.Uses != nil { // so that it is never taken for a built-in one
		f.Name = fmt.Sprint("cast ", cast.Uses[0].Head().ID, " ", modifier)
	}
	if cast.ConvertTo != nil {
		f.Scalar = cast.ConvertTo(modifier, coercion == functions.Explicit)
	}
	return build.Call(f, e)
}

// Cast converts e, and fails if there is no cast.
func (c *Coercer) Cast(e *plan.Expr, t *types.Type, modifier types.Modifier, coercion functions.Coercion) (*plan.Expr, error) {
	converted, err := c.Convert(e, t, modifier, coercion)
	if converted == nil && err == nil {
		err = sqlerr.New(sqlerr.CannotCoerce, "cannot cast type %s to %s", e.Type, t)
	}
	return converted, err
}

// Implicit applies a cast that type resolution has chosen.
func (c *Coercer) Implicit(e *plan.Expr, t *types.Type) (*plan.Expr, error) {
	return c.Cast(e, t, types.NoModifier, functions.Implicit)
}

// DefaultToText returns e as text if nothing has given it a type.
func (c *Coercer) DefaultToText(e *plan.Expr) (*plan.Expr, error) {
	if e.Type != types.Unknown {
		return e, nil
	}
	return c.literals.ResolveUnknown(e, types.Text, types.NoModifier)
}

// Require converts the argument of a construct that takes one type only.
func (c *Coercer) Require(e *plan.Expr, t *types.Type, construct string) (*plan.Expr, error) {
	converted, err := c.Convert(e, t, types.NoModifier, functions.Assignment)
	if converted == nil && err == nil {
		err = sqlerr.New(sqlerr.DatatypeMismatch, "argument of %s must be type %s, not type %s", construct, t, e.Type).At(build.StartOf(e))
	}
	return converted, err
}

// Assign converts e for storing in a column. What names e in the error.
func (c *Coercer) Assign(e *plan.Expr, column *schema.Column, what string) (*plan.Expr, error) {
	converted, err := c.AssignUnchecked(e, column, what)
	if err != nil {
		return nil, err
	}
	return c.domains.Check(converted, column.Domain)
}

// AssignUnchecked is Assign without the constraints of domains.
func (c *Coercer) AssignUnchecked(e *plan.Expr, column *schema.Column, what string) (*plan.Expr, error) {
	converted, err := c.Convert(e, column.Type.Type, column.Modifier, functions.Assignment)
	if converted == nil && err == nil {
		const message = "column \"%s\" is of type %s but %s is of type %s"
		err = sqlerr.New(sqlerr.DatatypeMismatch, message, column.Name, column.Type.Type, what, e.Type).
			WithHint("You will need to rewrite or cast the expression.").At(build.StartOf(e))
	}
	return converted, err
}

// Unify converts exprs, in place, to their common type, and returns a prototype
// with that type, and the modifier and the domain that they share.
func (c *Coercer) Unify(construct string, exprs []*plan.Expr) (*plan.Expr, error) {
	t, err := c.Functions.CommonType(construct, build.TypesOf(exprs))
	if err != nil {
		return nil, syntax.Placed(err, build.StartOf(firstMisfit(exprs)))
	}
	common := plan.NewExpr(plan.Const, t)
	common.Domain = domains.Common(exprs)
	for i, e := range exprs {
		exprs[i], err = c.Convert(e, t, types.NoModifier, functions.Implicit)
		if err != nil {
			return nil, err
		}
		if exprs[i] == nil {
			return nil, sqlerr.New(sqlerr.CannotCoerce, "%s could not convert type %s to %s", construct, e.Type, t).At(build.StartOf(e))
		}
		if i == 0 {
			common.Modifier = exprs[i].Modifier
		} else if exprs[i].Modifier != common.Modifier {
			common.Modifier = types.NoModifier
		}
	}
	_, err = c.MergeCollations(exprs)
	return common, err
}

// firstMisfit returns the first expression of another category than those before it.
func firstMisfit(exprs []*plan.Expr) *plan.Expr {
	var category types.Category
	for _, e := range exprs {
		if e.Type != types.Unknown {
			if category = cmp.Or(category, e.Type.Category); category != e.Type.Category {
				return e
			}
		}
	}
	return exprs[0]
}

// TypeOutputs applies DefaultToText to each output, in place.
func (c *Coercer) TypeOutputs(outputs []scope.Output) (err error) {
	for i := range outputs {
		outputs[i].Expr, err = c.DefaultToText(outputs[i].Expr)
		if err != nil {
			return err
		}
	}
	return nil
}
