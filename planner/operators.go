package planner

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func (b *binder) operation(s *scope, node *pg.A_Expr) (*plan.Expr, error) {
	var build func(symbol string, args ...*plan.Expr) (*plan.Expr, error)
	switch node.Kind {
	case pg.A_Expr_Kind_AEXPR_OP, pg.A_Expr_Kind_AEXPR_LIKE, pg.A_Expr_Kind_AEXPR_ILIKE, pg.A_Expr_Kind_AEXPR_SIMILAR:
		build = b.operator
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		build = func(_ string, args ...*plan.Expr) (*plan.Expr, error) {
			e, err := b.isDistinct(args[0], args[1])
			return notIf(node.Kind == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT, e), err
		}
	case pg.A_Expr_Kind_AEXPR_OP_ANY, pg.A_Expr_Kind_AEXPR_OP_ALL:
		build = func(symbol string, args ...*plan.Expr) (*plan.Expr, error) {
			return b.overArray(symbol, node.Kind == pg.A_Expr_Kind_AEXPR_OP_ALL, args[0], args[1])
		}
	case pg.A_Expr_Kind_AEXPR_NULLIF:
		build = b.nullIf
	case pg.A_Expr_Kind_AEXPR_IN:
		build = b.inList
	case pg.A_Expr_Kind_AEXPR_BETWEEN, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN,
		pg.A_Expr_Kind_AEXPR_BETWEEN_SYM, pg.A_Expr_Kind_AEXPR_NOT_BETWEEN_SYM:
		build = b.between
	default:
		return nil, unsupported(node.Kind.String())
	}
	symbol, err := operatorName(node.Name)
	if err != nil {
		return nil, err
	}
	if e, err := b.rowOperation(s, node, symbol); e != nil || err != nil {
		return e, err
	}
	var operands []*pg.Node
	if node.Lexpr != nil {
		operands = append(operands, node.Lexpr)
	}
	if list := node.Rexpr.GetList(); list != nil {
		operands = append(operands, list.Items...)
	} else {
		operands = append(operands, node.Rexpr)
	}
	args, err := b.exprs(s, operands)
	if err != nil {
		return nil, err
	}
	return build(symbol, args...)
}

func operatorName(nodes []*pg.Node) (string, error) {
	symbol, builtin := builtinName(nodes)
	if !builtin {
		return "", sqlerr.New(sqlerr.UndefinedFunction, "operator does not exist: %s", strings.Join(words(nodes), "."))
	}
	return symbol, nil
}

func (b *binder) operator(symbol string, args ...*plan.Expr) (*plan.Expr, error) {
	function, err := functions.ResolveOperator(symbol, typesOf(args)...)
	if err != nil {
		return nil, err
	}
	return b.apply(function, args)
}

// apply converts args to the types that function takes, and calls it.
func (b *binder) apply(function *functions.Function, args []*plan.Expr) (*plan.Expr, error) {
	if slices.ContainsFunc(function.Args, isRowID) && !takesRowIDs(function) {
		return nil, types.ErrTIDAsValue
	}
	function, err := b.inCollation(function, args)
	if err != nil {
		return nil, err
	}
	b.nameDomain(function, args)
	e := plan.NewExpr(plan.Call, function.Result, make([]*plan.Expr, len(args))...)
	e.Domain = b.resultDomain(function, args)
	for i, arg := range args {
		e.Args[i], err = b.implicitly(arg, function.Args[i])
		if err != nil {
			return nil, err
		}
	}
	e.Comparison = function.Comparison
	if e.Comparison != 0 {
		e.Op = plan.Compare
		if e.Comparison != functions.Equal && e.Comparison != functions.NotEqual {
			e.Args[0], e.Args[1] = sortable(e.Args[0]), sortable(e.Args[1])
		}
	} else {
		e.Function = function
	}
	if function.Volatility > functions.Stable && b.plan.Unrepeatable == "" {
		b.plan.Unrepeatable = function.Name + "()"
	}
	return e, nil
}

// comparison binds an operator that a construct needs to be one of the six.
func (b *binder) comparison(construct, symbol string, left, right *plan.Expr) (*plan.Expr, error) {
	e, err := b.operator(symbol, left, right)
	if err == nil && e.Op != plan.Compare {
		return nil, sqlerr.Unsupported("%s with operator %s", construct, symbol)
	}
	return e, err
}

func (b *binder) isDistinct(left, right *plan.Expr) (*plan.Expr, error) {
	isNull := func(e *plan.Expr) bool { return e.Op == plan.Const && e.Type == types.Unknown && e.Value.IsNull() }
	if isNull(left) {
		left, right = right, left
	}
	if isNull(right) { // needs no equality, so json allows it too
		e, err := b.typed(left)
		return not(plan.NewExpr(plan.IsNull, types.Bool, e)), err
	}
	equal, err := b.comparison("IS DISTINCT FROM", "=", left, right)
	if err != nil {
		return nil, err
	}
	return plan.NewExpr(plan.IsDistinct, types.Bool, equal.Args...), nil
}

func (b *binder) nullIf(symbol string, args ...*plan.Expr) (*plan.Expr, error) {
	return b.sharing(args[0], func(value *plan.Expr) (*plan.Expr, error) {
		equal, err := b.comparison("NULLIF", symbol, value, args[1])
		if err != nil {
			return nil, err
		}
		// The result has the type of the operator's left side. PostgreSQL compares
		// within a family without converting that, where Eddy widens it.
		if !sameFamily(value.Type, equal.Args[0].Type) {
			value = equal.Args[0]
		}
		e := plan.NewExpr(plan.Case, value.Type, equal, plan.NewConst(value.Type, types.Null), value)
		e.Modifier = value.Modifier
		return e, nil
	})
}

func sameFamily(narrow, wide *types.Type) bool {
	if narrow.Category == types.CategoryNumeric {
		cast := functions.FindCast(narrow, wide, functions.Implicit)
		return narrow == wide || cast != nil && cast.Convert == nil
	}
	return narrow.Category == types.CategoryDateTime
}

// inList binds IN, whose symbol is =, and NOT IN, whose symbol is <>.
func (b *binder) inList(symbol string, args ...*plan.Expr) (*plan.Expr, error) {
	negated := symbol == "<>"
	if common, err := functions.CommonType("IN", typesOf(args)); err == nil && common.Ordered && len(args) > 2 {
		_, err := b.unify("IN", args)
		return notIf(negated, plan.NewExpr(plan.In, types.Bool, args...)), err
	}
	if len(args) == 2 {
		return b.operator(symbol, args...)
	}
	return b.sharing(args[0], func(subject *plan.Expr) (*plan.Expr, error) {
		tests, err := each(args[1:], func(item *plan.Expr) (*plan.Expr, error) { return b.operator(symbol, subject, item) })
		if negated {
			return plan.NewExpr(plan.And, types.Bool, tests...), err
		}
		return plan.NewExpr(plan.Or, types.Bool, tests...), err
	})
}

// between binds [NOT] BETWEEN [SYMMETRIC], which the grammar passes as the symbol.
func (b *binder) between(words string, args ...*plan.Expr) (*plan.Expr, error) {
	e, err := b.sharing(args[0], func(subject *plan.Expr) (*plan.Expr, error) {
		if !strings.HasSuffix(words, "SYMMETRIC") {
			return b.within(subject, args[1], args[2])
		}
		return b.sharing(args[1], func(one *plan.Expr) (*plan.Expr, error) {
			return b.sharing(args[2], func(other *plan.Expr) (*plan.Expr, error) {
				forward, err := b.within(subject, one, other)
				if err != nil {
					return nil, err
				}
				backward, err := b.within(subject, other, one)
				return plan.NewExpr(plan.Or, types.Bool, forward, backward), err
			})
		})
	})
	return notIf(strings.HasPrefix(words, "NOT"), e), err
}

func (b *binder) within(subject, low, high *plan.Expr) (*plan.Expr, error) {
	above, err := b.operator(">=", subject, low)
	if err != nil {
		return nil, err
	}
	below, err := b.operator("<=", subject, high)
	return plan.NewExpr(plan.And, types.Bool, above, below), err
}
