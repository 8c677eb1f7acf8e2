package overload

import (
	"strings"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Operator applies the operator that a symbol means for the types of its operands.
func (r *Resolver) Operator(symbol string, args ...*plan.Expr) (*plan.Expr, error) {
	operator, err := r.userOperator(symbol, CallOn(args))
	if err != nil {
		return nil, err
	}
	if operator != nil {
		return r.applyOperator(operator, args)
	}
	function, err := r.BuiltinOperator(symbol, build.TypesOf(args)...)
	if err != nil {
		return nil, err
	}
	return r.Apply(function, args)
}

// Comparison binds an operator that a construct needs to be one of the six.
func (r *Resolver) Comparison(construct, symbol string, left, right *plan.Expr) (*plan.Expr, error) {
	e, err := r.Operator(symbol, left, right)
	if err == nil && e.Op != plan.Compare {
		return nil, sqlerr.Unsupported("%s with operator %s", construct, symbol)
	}
	return e, err
}

// IsDistinct binds IS DISTINCT FROM.
func (r *Resolver) IsDistinct(left, right *plan.Expr) (*plan.Expr, error) {
	isNull := func(e *plan.Expr) bool { return e.Op == plan.Const && e.Type == types.Unknown && e.Value.IsNull() }
	if isNull(left) {
		left, right = right, left
	}
	if isNull(right) { // needs no equality, so json allows it too
		e, err := r.coerce.DefaultToText(left)
		return build.Not(plan.NewExpr(plan.IsNull, types.Bool, e)), err
	}
	if r.IsUsers("=", left, right) {
		return r.userIsDistinct(left, right)
	}
	equal, err := r.Comparison("IS DISTINCT FROM", "=", left, right)
	if err != nil {
		return nil, err
	}
	return plan.NewExpr(plan.IsDistinct, types.Bool, equal.Args...), nil
}

// NullIf binds NULLIF, whose symbol is =.
func (r *Resolver) NullIf(symbol string, args ...*plan.Expr) (*plan.Expr, error) {
	if r.IsUsers(symbol, args...) {
		return r.userNullIf(args[0], args[1])
	}
	return r.EvaluateOnce(args[0], func(value *plan.Expr) (*plan.Expr, error) {
		equal, err := r.Comparison("NULLIF", symbol, value, args[1])
		if err != nil {
			return nil, err
		}
		// The result has the type of the operator's left side. PostgreSQL compares
		// within a family without converting that, where Eddy widens it.
		if !r.sameFamily(value.Type, equal.Args[0].Type) {
			value = equal.Args[0]
		}
		e := plan.NewExpr(plan.Case, value.Type, equal, plan.NewConst(value.Type, types.Null), value)
		e.Modifier = value.Modifier
		return e, nil
	})
}

func (r *Resolver) sameFamily(narrow, wide *types.Type) bool {
	if narrow.Category == types.CategoryNumeric {
		cast := r.Functions.FindCast(narrow, wide, functions.Implicit)
		return narrow == wide || cast != nil && cast.Convert == nil
	}
	return narrow.Category == types.CategoryDateTime
}

// InList binds IN, whose symbol is =, and NOT IN, whose symbol is <>.
func (r *Resolver) InList(symbol string, args ...*plan.Expr) (*plan.Expr, error) {
	negated := symbol == "<>"
	common, err := r.Functions.CommonType("IN", build.TypesOf(args))
	if err == nil && common.Ordered && len(args) > 2 && !r.IsUsers(symbol, args[0], plan.NewExpr(plan.Const, common)) {
		_, err := r.coerce.Unify("IN", args)
		if err == nil {
			_, err = r.Collate(functions.ForComparison, args)
		}
		return build.NotIf(negated, plan.NewExpr(plan.In, types.Bool, args...)), err
	}
	if len(args) == 2 {
		return r.Operator(symbol, args...)
	}
	return r.EvaluateOnce(args[0], func(subject *plan.Expr) (*plan.Expr, error) {
		tests, err := syntax.Each(args[1:], func(item *plan.Expr) (*plan.Expr, error) { return r.Operator(symbol, subject, item) })
		if negated {
			return plan.NewExpr(plan.And, types.Bool, tests...), err
		}
		return plan.NewExpr(plan.Or, types.Bool, tests...), err
	})
}

// Between binds [NOT] BETWEEN [SYMMETRIC], which the grammar passes as the symbol.
func (r *Resolver) Between(words string, args ...*plan.Expr) (*plan.Expr, error) {
	e, err := r.EvaluateOnce(args[0], func(subject *plan.Expr) (*plan.Expr, error) {
		if !strings.HasSuffix(words, "SYMMETRIC") {
			return r.within(subject, args[1], args[2])
		}
		return r.EvaluateOnce(args[1], func(one *plan.Expr) (*plan.Expr, error) {
			return r.EvaluateOnce(args[2], func(other *plan.Expr) (*plan.Expr, error) {
				forward, err := r.within(subject, one, other)
				if err != nil {
					return nil, err
				}
				backward, err := r.within(subject, other, one)
				return plan.NewExpr(plan.Or, types.Bool, forward, backward), err
			})
		})
	})
	return build.NotIf(strings.HasPrefix(words, "NOT"), e), err
}

func (r *Resolver) within(subject, low, high *plan.Expr) (*plan.Expr, error) {
	above, err := r.Operator(">=", subject, low)
	if err != nil {
		return nil, err
	}
	below, err := r.Operator("<=", subject, high)
	return plan.NewExpr(plan.And, types.Bool, above, below), err
}

// OverArray binds an operator with ANY or ALL of an array. Equality becomes IN,
// which indexes and hashing serve.
func (r *Resolver) OverArray(symbol string, all bool, subject, array *plan.Expr) (*plan.Expr, error) {
	if !build.IsArray(array) && array.Type != types.Unknown {
		return nil, sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires array on right side")
	}
	item := plan.NewExpr(plan.Const, array.Type.Innermost())
	item.Domain, _ = array.Domain.Element()
	users, err := r.userOperator(symbol, CallOn([]*plan.Expr{subject, item}))
	if err != nil {
		return nil, err
	}
	if users != nil {
		return r.userOverArray(users, all, subject, array)
	}
	operator, err := r.BuiltinOperator(symbol, subject.Type, item.Type)
	if err != nil {
		return nil, err
	}
	if err := checkQuantifiable(operator); err != nil {
		return nil, err
	}
	r.UseExtension(operator.Extension)
	e, err := r.Apply(functions.Quantified(operator, operator.Args[1].Array, all), []*plan.Expr{subject, array})
	if err == nil && (operator.Comparison == functions.Equal && !all || operator.Comparison == functions.NotEqual && all) {
		e = build.NotIf(all, plan.NewExpr(plan.In, types.Bool, e.Args[0], plan.NewExpr(plan.Items, operator.Args[1], e.Args[1])))
	}
	return e, err
}

func checkQuantifiable(operator *functions.Function) error {
	switch {
	case operator.Result != types.Bool:
		return sqlerr.New(sqlerr.WrongObjectType, "op ANY/ALL (array) requires operator to yield boolean")
	case operator.Args[1].Array == nil:
		return sqlerr.New(sqlerr.UndefinedObject, "could not find array type for data type %s", operator.Args[1])
	}
	return nil
}
