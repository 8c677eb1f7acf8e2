package expr

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/domains"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// arrayExpr binds ARRAY[...] where nothing says what type it has.
func (b *Binder) arrayExpr(s *scope.Scope, node *pg.A_ArrayExpr) (*plan.Expr, error) {
	if len(node.Elements) == 0 {
		return nil, sqlerr.New(sqlerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
	}
	items, err := b.BindAll(s, node.Elements)
	if err != nil {
		return nil, err
	}
	common, err := b.coerce.Unify("ARRAY", items)
	if err != nil {
		return nil, err
	}
	t, err := common.Type.ArrayType()
	if err != nil {
		return nil, err
	}
	e := build.Call(functions.ArrayConstructor(t, build.IsArray(common)), items...)
	e.Modifier = common.Modifier
	e.Domain = domains.OfArray(common.Domain, common.Type)
	return e, nil
}

// BindToward binds an expression that is about to be converted to t. The parts
// of a constructor are converted one by one, so that each literal is read as its own type.
func (b *Binder) BindToward(s *scope.Scope, node *pg.Node, t *types.Type, coercion functions.Coercion) (e *plan.Expr, err error) {
	switch {
	case node.GetAArrayExpr() != nil && t.Element != nil && coercion == functions.Explicit:
		e, err = b.arrayOfType(s, node.GetAArrayExpr(), t)
	case syntax.IsRow(node) && t.IsRecord():
		e, err = b.rowOfType(s, node, t, coercion)
	default:
		return b.Bind(s, node)
	}
	if err != nil {
		return nil, syntax.Placed(err, syntax.LocationOf(node))
	}
	e.Offset = syntax.LocationOf(node)
	return e, nil
}

func (b *Binder) arrayOfType(s *scope.Scope, node *pg.A_ArrayExpr, t *types.Type) (*plan.Expr, error) {
	items, err := syntax.Each(node.Elements, func(item *pg.Node) (*plan.Expr, error) {
		if syntax.IsRow(item) {
			return b.BindToward(s, item, t.Element, functions.Explicit)
		}
		return b.BindToward(s, item, t, functions.Explicit)
	})
	if err != nil {
		return nil, err
	}
	itemType, nested := t.Element, slices.ContainsFunc(items, build.IsArray)
	if nested {
		itemType = t
	}
	items, err = syntax.Each(items, func(item *plan.Expr) (*plan.Expr, error) {
		converted, err := b.coerce.Cast(item, itemType, types.NoModifier, functions.Explicit)
		return converted, syntax.Placed(err, item.Offset)
	})
	if t.IsVector() {
		return build.Call(functions.VectorConstructor(t, nested), items...), err
	}
	return build.Call(functions.ArrayConstructor(t, nested), items...), err
}
