package expr

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Bind binds an expression. Its type may still be Unknown.
func (b *Binder) Bind(s *scope.Scope, node *pg.Node) (*plan.Expr, error) {
	sqlerr.AbortIfDone(b.Cancel)
	e, err := b.bindNode(s, node)
	if err != nil {
		return nil, syntax.Placed(err, syntax.LocationOf(node))
	}
	if e.Offset < 0 {
		e.Offset = syntax.LocationOf(node)
	}
	b.notes.Expr(s, node, e)
	return e, nil
}

func (b *Binder) bindNode(s *scope.Scope, node *pg.Node) (*plan.Expr, error) {
	switch n := node.Node.(type) {
	case *pg.Node_AConst:
		return b.literals.Constant(n.AConst)
	case *pg.Node_ParamRef:
		return b.numbered(int(n.ParamRef.Number))
	case *pg.Node_ColumnRef:
		return b.name(s, n.ColumnRef)
	case *pg.Node_AArrayExpr:
		return b.arrayExpr(s, n.AArrayExpr)
	case *pg.Node_RowExpr:
		return b.rowExpr(s, node)
	case *pg.Node_AIndirection:
		return b.Paths.indirection(s, n.AIndirection.Arg, n.AIndirection.Indirection)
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
		return b.caseExpr(s.WithoutSets("CASE"), n.CaseExpr)
	case *pg.Node_CoalesceExpr:
		return b.ofCommonType(s.WithoutSets("COALESCE"), plan.Coalesce, "COALESCE", n.CoalesceExpr.Args)
	case *pg.Node_MinMaxExpr:
		return b.extreme(s, n.MinMaxExpr)
	case *pg.Node_FuncCall:
		return b.Calls.call(s, n.FuncCall)
	case *pg.Node_GroupingFunc:
		return b.Calls.groupingCall(s, n.GroupingFunc)
	case *pg.Node_SqlvalueFunction:
		return b.Calls.keywordFunction(n.SqlvalueFunction)
	case *pg.Node_SubLink:
		return b.Subqueries.subquery(s, n.SubLink)
	case *pg.Node_JsonIsPredicate:
		return b.json.isJSON(s, n.JsonIsPredicate)
	case *pg.Node_JsonObjectConstructor, *pg.Node_JsonArrayConstructor, *pg.Node_JsonArrayQueryConstructor,
		*pg.Node_JsonObjectAgg, *pg.Node_JsonArrayAgg:
		return b.json.constructJSON(s, jsonConstructionOf(node))
	case *pg.Node_SetToDefault:
		return nil, sqlerr.New(sqlerr.SyntaxError, "DEFAULT is not allowed in this context")
	}
	return nil, syntax.UnsupportedNode(node)
}

// BindAll binds a list of expressions.
func (b *Binder) BindAll(s *scope.Scope, nodes []*pg.Node) ([]*plan.Expr, error) {
	return syntax.Each(nodes, func(node *pg.Node) (*plan.Expr, error) { return b.Bind(s, node) })
}

// Condition binds the boolean argument of a construct, or nil.
func (b *Binder) Condition(s *scope.Scope, node *pg.Node, construct string) (*plan.Expr, error) {
	if node == nil {
		return nil, nil
	}
	e, err := b.Bind(s, node)
	if err != nil {
		return nil, err
	}
	e, err = b.coerce.Require(e, types.Bool, construct)
	if err != nil || s.Clause != "WHERE" || construct != "WHERE" {
		return e, err
	}
	return b.withPrefixBounds(e), nil
}

func (b *Binder) logical(s *scope.Scope, node *pg.BoolExpr) (*plan.Expr, error) {
	op, name := plan.And, "AND"
	switch node.Boolop {
	case pg.BoolExprType_OR_EXPR:
		op = plan.Or
		name = "OR"
	case pg.BoolExprType_NOT_EXPR:
		op = plan.Not
		name = "NOT"
	}
	args, err := syntax.Each(node.Args, func(arg *pg.Node) (*plan.Expr, error) { return b.Condition(s, arg, name) })
	return plan.NewExpr(op, types.Bool, args...), err
}

func (b *Binder) nullTest(s *scope.Scope, node *pg.NullTest) (*plan.Expr, error) {
	if syntax.IsRow(node.Arg) {
		return b.rowNullTest(s, node)
	}
	e, err := b.Bind(s, node.Arg)
	if err == nil && e.Op != plan.Param { // being tested says nothing of a parameter's type
		e, err = b.coerce.DefaultToText(e)
	}
	if err != nil {
		return nil, err
	}
	if e.Type == types.AnyRecord && e.Op == plan.Call {
		return nil, types.ErrOpaqueRecord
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

func (b *Binder) booleanTest(s *scope.Scope, node *pg.BooleanTest) (*plan.Expr, error) {
	test := booleanTests[node.Booltesttype]
	e, err := b.Condition(s, node.Arg, test.name)
	return build.NotIf(!test.negated, plan.NewExpr(plan.IsDistinct, types.Bool, e, plan.NewConst(types.Bool, test.value))), err
}

func (b *Binder) caseExpr(s *scope.Scope, node *pg.CaseExpr) (*plan.Expr, error) {
	if node.Arg == nil {
		return b.branches(s, node, func(when *pg.CaseWhen) (*plan.Expr, error) { return b.Condition(s, when.Expr, "CASE/WHEN") })
	}
	subject, err := b.Bind(s, node.Arg)
	if err == nil {
		subject, err = b.coerce.DefaultToText(subject)
	}
	if err != nil {
		return nil, err
	}
	return b.EvaluateOnce(subject, func(subject *plan.Expr) (*plan.Expr, error) {
		return b.branches(s, node, func(when *pg.CaseWhen) (*plan.Expr, error) {
			value, err := b.Bind(s, when.Expr)
			if err != nil {
				return nil, err
			}
			test, err := b.overloads.Operator("=", subject, value)
			return test, syntax.Placed(err, when.Location)
		})
	})
}

func (b *Binder) branches(s *scope.Scope, node *pg.CaseExpr, bindTest func(*pg.CaseWhen) (*plan.Expr, error)) (*plan.Expr, error) {
	tests := make([]*plan.Expr, len(node.Args))
	results := make([]*plan.Expr, 1+len(node.Args)) // the default first: it weighs most in choosing the type
	var err error
	for i, arg := range node.Args {
		tests[i], err = bindTest(arg.GetCaseWhen())
		if err != nil {
			return nil, err
		}
		results[1+i], err = b.Bind(s, arg.GetCaseWhen().Result)
		if err != nil {
			return nil, err
		}
	}
	results[0] = plan.NewConst(types.Unknown, types.Null)
	if node.Defresult != nil {
		results[0], err = b.Bind(s, node.Defresult)
		if err != nil {
			return nil, err
		}
	}
	e, err := b.coerce.Unify("CASE", results)
	if err != nil {
		return nil, err
	}
	for i, test := range tests {
		e.Args = append(e.Args, test, results[1+i])
	}
	e.Op, e.Args = plan.Case, append(e.Args, results[0])
	return e, nil
}

func (b *Binder) ofCommonType(s *scope.Scope, op plan.Op, construct string, nodes []*pg.Node) (*plan.Expr, error) {
	args, err := b.BindAll(s, nodes)
	if err != nil {
		return nil, err
	}
	e, err := b.coerce.Unify(construct, args)
	if err != nil {
		return nil, err
	}
	e.Op = op
	e.Args = args
	return e, nil
}

func (b *Binder) extreme(s *scope.Scope, node *pg.MinMaxExpr) (*plan.Expr, error) {
	construct, comparison := "GREATEST", functions.Greater
	if node.Op == pg.MinMaxOp_IS_LEAST {
		construct = "LEAST"
		comparison = functions.Less
	}
	e, err := b.ofCommonType(s, plan.Extreme, construct, node.Args)
	if err != nil {
		return nil, err
	}
	if _, err := b.Collate(functions.ForComparison, e.Args); err != nil {
		return nil, err
	}
	e.Comparison = comparison
	return e, RequireOrdered(e, "a comparison function")
}

// RequireOrdered refuses a type that cannot be sorted or grouped.
func RequireOrdered(e *plan.Expr, needed string) error {
	if e.Type.Ordered {
		return nil
	}
	return sqlerr.New(sqlerr.UndefinedFunction, "could not identify %s for type %s", needed, e.Type).At(build.StartOf(e))
}

func (b *Binder) param(number int) (*plan.Expr, error) {
	if b.literals.Inlined != nil && !b.names.InStoredText && number >= 1 && number <= len(b.literals.Inlined.Args) {
		argument := *b.literals.Inlined.Args[number-1]
		return &argument, nil
	}
	if b.names.InStoredText || number < 1 || number > len(b.Plan.Params) {
		return nil, sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $%d", number)
	}
	e := plan.NewExpr(plan.Param, cmp.Or(b.Plan.Params[number-1], types.Unknown))
	e.Index, b.Plan.UsedParams[number-1] = number-1, true
	return b.domains.CheckParam(b.literals.CurrentParam(e), b.ParamDomains, e.Index)
}
