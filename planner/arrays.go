package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// callOf calls a function on arguments that already have its types.
func callOf(function *functions.Function, args ...*plan.Expr) *plan.Expr {
	e := plan.NewExpr(plan.Call, function.Result, args...)
	e.Function = function
	return e
}

func isArray(e *plan.Expr) bool { return e.Type.Element != nil }

// arrayExpr binds ARRAY[...] where nothing says what type it has.
func (b *binder) arrayExpr(s *scope, node *pg.A_ArrayExpr) (*plan.Expr, error) {
	if len(node.Elements) == 0 {
		return nil, sqlerr.New(sqlerr.IndeterminateDatatype, "cannot determine type of empty array").
			WithHint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
	}
	items, err := b.exprs(s, node.Elements)
	if err != nil {
		return nil, err
	}
	common, err := b.unify("ARRAY", items)
	if err != nil {
		return nil, err
	}
	t, err := common.Type.ArrayType()
	if err != nil {
		return nil, err
	}
	e := callOf(functions.ArrayConstructor(t, isArray(common)), items...)
	e.Modifier = common.Modifier
	e.Domain = arrayDomain(common.Domain, common.Type)
	return e, nil
}

// exprToward binds an expression that is about to be converted to t. The parts
// of a constructor are converted one by one, so that each literal is read as its own type.
func (b *binder) exprToward(s *scope, node *pg.Node, t *types.Type, coercion functions.Coercion) (e *plan.Expr, err error) {
	switch {
	case node.GetAArrayExpr() != nil && t.Element != nil && coercion == functions.Explicit:
		e, err = b.arrayOfType(s, node.GetAArrayExpr(), t)
	case isRow(node) && t.IsRecord():
		e, err = b.rowOfType(s, node, t, coercion)
	default:
		return b.expr(s, node)
	}
	if err != nil {
		return nil, placed(err, locationOf(node))
	}
	e.Offset = locationOf(node)
	return e, nil
}

func (b *binder) arrayOfType(s *scope, node *pg.A_ArrayExpr, t *types.Type) (*plan.Expr, error) {
	items, err := each(node.Elements, func(item *pg.Node) (*plan.Expr, error) {
		if isRow(item) {
			return b.exprToward(s, item, t.Element, functions.Explicit)
		}
		return b.exprToward(s, item, t, functions.Explicit)
	})
	if err != nil {
		return nil, err
	}
	itemType, nested := t.Element, slices.ContainsFunc(items, isArray)
	if nested {
		itemType = t
	}
	items, err = each(items, func(item *plan.Expr) (*plan.Expr, error) {
		converted, err := b.cast(item, itemType, types.NoModifier, functions.Explicit)
		return converted, placed(err, item.Offset)
	})
	if t.IsVector() {
		return callOf(functions.VectorConstructor(t, nested), items...), err
	}
	return callOf(functions.ArrayConstructor(t, nested), items...), err
}

// arraySubquery binds ARRAY(SELECT ...) as array_agg over its rows, but empty for none.
func (b *binder) arraySubquery(inner selection) (*plan.Expr, error) {
	if len(inner.outputs) != 1 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "subquery must return only one column")
	}
	p := b.projection(inner.node)
	item := p.column(inner.outputs[0].expr)
	collect, err := functions.Resolve("array_agg", []*types.Type{item.Type})
	if err != nil {
		return nil, err
	}
	items := b.newColumn(collect.Result, item.Modifier, origin{})
	call := plan.AggregateCall{Function: collect, Args: []*plan.Expr{item}, Column: items.Column}
	e := plan.NewExpr(plan.Subquery, items.Type)
	e.Modifier = item.Modifier
	e.Collation = columnCollation(item)
	e.Domain = arrayDomain(item.Domain, item.Type)
	b.attach(e, &plan.Aggregate{Input: p.finish(), Calls: []plan.AggregateCall{call}},
		plan.NewExpr(plan.Coalesce, items.Type, items, plan.NewConst(items.Type, types.NewArray(nil))))
	return e, nil
}

// overArray binds an operator with ANY or ALL of an array. Equality becomes IN,
// which indexes and hashing serve.
func (b *binder) overArray(symbol string, all bool, subject, array *plan.Expr) (*plan.Expr, error) {
	if !isArray(array) && array.Type != types.Unknown {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	operator, err := functions.ResolveOperator(symbol, subject.Type, array.Type.Innermost())
	switch {
	case err != nil:
		return nil, err
	case operator.Result != types.Bool:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	case operator.Args[1].Array == nil:
		return nil, sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", operator.Args[1])
	}
	e, err := b.apply(functions.Quantified(operator, operator.Args[1].Array, all), []*plan.Expr{subject, array})
	if err == nil && (operator.Comparison == functions.Equal && !all || operator.Comparison == functions.NotEqual && all) {
		e = notIf(all, plan.NewExpr(plan.In, types.Bool, e.Args[0], plan.NewExpr(plan.Items, operator.Args[1], e.Args[1])))
	}
	return e, err
}
