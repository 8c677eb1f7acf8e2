package planner

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// expr binds an expression. Its type may still be Unknown.
func (b *binder) expr(s *scope, node *pg.Node) (*plan.Expr, error) {
	sqlerr.AbortIfDone(b.Cancel)
	e, err := b.unplacedExpr(s, node)
	if err != nil {
		return nil, placed(err, locationOf(node))
	}
	if e.Offset < 0 {
		e.Offset = locationOf(node)
	}
	b.noteExpr(s, node, e)
	return e, nil
}

func (b *binder) unplacedExpr(s *scope, node *pg.Node) (*plan.Expr, error) {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return b.constant(n.AConst)
	case *pg.Node_ParamRef:
		e, err := b.param(int(n.ParamRef.Number))
		if err != nil {
			return nil, err
		}
		return b.inDomain(e, 0)
	case *pg.Node_ColumnRef:
		return b.columnOrRow(s, n.ColumnRef)
	case *pg.Node_AArrayExpr:
		return b.arrayExpr(s, n.AArrayExpr)
	case *pg.Node_RowExpr:
		return b.rowExpr(s, node)
	case *pg.Node_AIndirection:
		return b.indirection(s, n.AIndirection.Arg, n.AIndirection.Indirection)
	case *pg.Node_TypeCast:
		return b.typeCast(s, n.TypeCast)
	case *pg.Node_CollateClause:
		return b.collate(s, n.CollateClause)
	case *pg.Node_AExpr:
		return b.operation(s, n.AExpr)
	case *pg.Node_BoolExpr:
		return b.logical(s, n.BoolExpr)
	case *pg.Node_NullTest:
		return b.nullTest(s, n.NullTest)
	case *pg.Node_BooleanTest:
		return b.booleanTest(s, n.BooleanTest)
	case *pg.Node_CaseExpr:
		return b.caseExpr(s.withoutSets("CASE"), n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		return b.ofCommonType(s.withoutSets("COALESCE"), plan.Coalesce, "COALESCE", n.CoalesceExpr.Args)
	case *pg.Node_MinMaxExpr:
		return b.extreme(s, n.MinMaxExpr)
	case *pg.Node_FuncCall:
		return b.call(s, n.FuncCall)
	case *pg.Node_GroupingFunc:
		return b.groupingCall(s, n.GroupingFunc)
	case *pg.Node_SqlvalueFunction:
		return b.keywordFunction(n.SqlvalueFunction)
	case *pg.Node_SubLink:
		return b.subquery(s, n.SubLink)
	case *pg.Node_JsonIsPredicate:
		return b.isJSON(s, n.JsonIsPredicate)
	case *pg.Node_JsonObjectConstructor, *pg.Node_JsonArrayConstructor, *pg.Node_JsonArrayQueryConstructor,
		*pg.Node_JsonObjectAgg, *pg.Node_JsonArrayAgg:
		return b.constructJSON(s, jsonConstructionOf(node))
	case *pg.Node_SetToDefault:
		return nil, sqlerr.New(sqlerr.SyntaxError, "DEFAULT is not allowed in this context")
	}
	return nil, unsupportedNode(node)
}

func (b *binder) exprs(s *scope, nodes []*pg.Node) ([]*plan.Expr, error) {
	return each(nodes, func(node *pg.Node) (*plan.Expr, error) { return b.expr(s, node) })
}

// condition binds the boolean argument of a construct, or nil.
func (b *binder) condition(s *scope, node *pg.Node, construct string) (*plan.Expr, error) {
	if node == nil {
		return nil, nil
	}
	e, err := b.expr(s, node)
	if err != nil {
		return nil, err
	}
	e, err = b.required(e, types.Bool, construct)
	if err != nil || s.clause != "WHERE" || construct != "WHERE" {
		return e, err
	}
	return b.withPrefixBounds(e), nil
}

func not(e *plan.Expr) *plan.Expr { return plan.NewExpr(plan.Not, types.Bool, e) }

func notIf(negated bool, e *plan.Expr) *plan.Expr {
	if negated {
		return not(e)
	}
	return e
}

func (b *binder) logical(s *scope, node *pg.BoolExpr) (*plan.Expr, error) {
	op, name := plan.And, "AND"
	switch node.Boolop {
	case pg.BoolExprType_OR_EXPR:
		op = plan.Or
		name = "OR"
	case pg.BoolExprType_NOT_EXPR:
		op = plan.Not
		name = "NOT"
	}
	args, err := each(node.Args, func(arg *pg.Node) (*plan.Expr, error) { return b.condition(s, arg, name) })
	return plan.NewExpr(op, types.Bool, args...), err
}

func (b *binder) nullTest(s *scope, node *pg.NullTest) (*plan.Expr, error) {
	if isRow(node.Arg) {
		return b.rowNullTest(s, node)
	}
	e, err := b.expr(s, node.Arg)
	if err == nil && e.Op != plan.Param { // being tested says nothing of a parameter's type
		e, err = b.typed(e)
	}
	if err != nil {
		return nil, err
	}
	return isNullTest(e, node.Nulltesttype == pg.NullTestType_IS_NOT_NULL), nil
}

var booleanTests = map[pg.BoolTestType]struct {
	name    string
	value   types.Value
	negated bool
}{
	pg.BoolTestType_IS_TRUE:        {"IS TRUE", types.NewBool(true), false},
	pg.BoolTestType_IS_NOT_TRUE:    {"IS NOT TRUE", types.NewBool(true), true},
	pg.BoolTestType_IS_FALSE:       {"IS FALSE", types.NewBool(false), false},
	pg.BoolTestType_IS_NOT_FALSE:   {"IS NOT FALSE", types.NewBool(false), true},
	pg.BoolTestType_IS_UNKNOWN:     {"IS UNKNOWN", types.Null, false},
	pg.BoolTestType_IS_NOT_UNKNOWN: {"IS NOT UNKNOWN", types.Null, true},
}

func (b *binder) booleanTest(s *scope, node *pg.BooleanTest) (*plan.Expr, error) {
	test := booleanTests[node.Booltesttype]
	e, err := b.condition(s, node.Arg, test.name)
	return notIf(!test.negated, plan.NewExpr(plan.IsDistinct, types.Bool, e, plan.NewConst(types.Bool, test.value))), err
}

// sharing lets build use operand many times, though it is evaluated once.
func (b *binder) sharing(operand *plan.Expr, build func(operand *plan.Expr) (*plan.Expr, error)) (*plan.Expr, error) {
	if core := operand.Unlabelled(); len(core.Args) == 0 && core.Function == nil && core.Query == nil {
		return build(operand)
	}
	ref := b.newColumn(operand.Type, operand.Modifier, origin{})
	ref.Collation = collationOf(operand)
	body, err := build(ref)
	if err != nil {
		return nil, err
	}
	let := plan.NewExpr(plan.Let, body.Type, operand, body)
	let.Column = ref.Column
	let.Modifier = body.Modifier
	return let, nil
}

func (b *binder) caseExpr(s *scope, node *pg.CaseExpr) (*plan.Expr, error) {
	if node.Arg == nil {
		return b.branches(s, node, func(when *pg.CaseWhen) (*plan.Expr, error) { return b.condition(s, when.Expr, "CASE/WHEN") })
	}
	subject, err := b.expr(s, node.Arg)
	if err == nil {
		subject, err = b.typed(subject)
	}
	if err != nil {
		return nil, err
	}
	return b.sharing(subject, func(subject *plan.Expr) (*plan.Expr, error) {
		return b.branches(s, node, func(when *pg.CaseWhen) (*plan.Expr, error) {
			value, err := b.expr(s, when.Expr)
			if err != nil {
				return nil, err
			}
			test, err := b.operator("=", subject, value)
			return test, placed(err, when.Location)
		})
	})
}

func (b *binder) branches(s *scope, node *pg.CaseExpr, bindTest func(*pg.CaseWhen) (*plan.Expr, error)) (*plan.Expr, error) {
	tests := make([]*plan.Expr, len(node.Args))
	results := make([]*plan.Expr, 1+len(node.Args)) // the default first: it weighs most in choosing the type
	var err error
	for i, arg := range node.Args {
		tests[i], err = bindTest(arg.GetCaseWhen())
		if err != nil {
			return nil, err
		}
		results[1+i], err = b.expr(s, arg.GetCaseWhen().Result)
		if err != nil {
			return nil, err
		}
	}
	results[0] = plan.NewConst(types.Unknown, types.Null)
	if node.Defresult != nil {
		results[0], err = b.expr(s, node.Defresult)
		if err != nil {
			return nil, err
		}
	}
	e, err := b.unify("CASE", results)
	if err != nil {
		return nil, err
	}
	for i, test := range tests {
		e.Args = append(e.Args, test, results[1+i])
	}
	e.Op, e.Args = plan.Case, append(e.Args, results[0])
	return e, nil
}

func (b *binder) ofCommonType(s *scope, op plan.Op, construct string, nodes []*pg.Node) (*plan.Expr, error) {
	args, err := b.exprs(s, nodes)
	if err != nil {
		return nil, err
	}
	e, err := b.unify(construct, args)
	if err != nil {
		return nil, err
	}
	e.Op = op
	e.Args = args
	return e, nil
}

func (b *binder) extreme(s *scope, node *pg.MinMaxExpr) (*plan.Expr, error) {
	construct, comparison := "GREATEST", functions.Greater
	if node.Op == pg.MinMaxOp_IS_LEAST {
		construct = "LEAST"
		comparison = functions.Less
	}
	e, err := b.ofCommonType(s, plan.Extreme, construct, node.Args)
	if err != nil {
		return nil, err
	}
	e.Comparison = comparison
	return e, ordered(e, "a comparison function")
}

// ordered refuses a type that cannot be sorted or grouped.
func ordered(e *plan.Expr, needed string) error {
	if e.Type.Ordered {
		return nil
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "could not identify %s for type %s", needed, e.Type).At(startOf(e))
}
