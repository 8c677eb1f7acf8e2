package overload

import (
	"strings"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// operatorName splits a symbol from the schema that may be written before it. No symbol has a dot.
func operatorName(symbol string) schema.Name {
	dot := strings.LastIndexByte(symbol, '.')
	return schema.Name{Schema: symbol[:max(dot, 0)], Name: symbol[dot+1:]}
}

// userOperator returns the user's operator that a symbol means for some operands, or nil.
func (r *Resolver) userOperator(symbol string, call functions.Call) (*schema.Operator, error) {
	operator, err := r.ChooseOperator(operatorName(symbol), call)
	if operator != nil && operator.IsShell() {
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "operator is only a shell: %s", functions.DescribeOperation(symbol, call.Args))
	}
	return operator, err
}

// IsUsers reports whether a symbol means a user's operator for some operands. The planner knows nothing of such
// an operator, and so cannot put a construct's usual form in its place.
func (r *Resolver) IsUsers(symbol string, operands ...*plan.Expr) bool {
	operator, err := r.userOperator(symbol, CallOn(operands))
	return operator != nil || err != nil
}

// BuiltinOperator resolves a symbol among the built-in operators.
func (r *Resolver) BuiltinOperator(symbol string, operands ...*types.Type) (*functions.Function, error) {
	name := operatorName(symbol)
	registry := r.FunctionsIn(name)
	if registry == nil {
		return nil, functions.UndefinedOperator(symbol, operands)
	}
	return registry.ResolveOperator(name.Name, operands...)
}

func (r *Resolver) applyOperator(operator *schema.Operator, args []*plan.Expr) (*plan.Expr, error) {
	if routine, ok := r.Catalog.Object(operator.Function.ID).(*schema.Routine); ok {
		return r.ApplyRoutine(functions.MatchInputs(routine), args)
	}
	function, err := r.Functions.Referred(r.Catalog, operator.Function, build.TypesOf(args))
	if err != nil {
		return nil, err
	}
	return r.Apply(function, args)
}

// userOverArray is OverArray for a user's operator.
func (r *Resolver) userOverArray(operator *schema.Operator, all bool, subject, array *plan.Expr) (*plan.Expr, error) {
	function, err := r.Functions.Referred(r.Catalog, operator.Function, []*types.Type{subject.Type, array.Type.Innermost()})
	if err != nil {
		return nil, err
	}
	if err := checkQuantifiable(function); err != nil {
		return nil, err
	}
	subject, err = r.pass(subject, function.Args[0], operator.Operands[0].Domain)
	if err != nil {
		return nil, err
	}
	if domain := operator.Operands[1].Domain; domain != 0 {
		array, err = r.pass(array, function.Args[1].Array, schema.ArrayOf(domain))
	}
	if err != nil {
		return nil, err
	}
	if function.Stored != nil {
		r.Use(function.Stored.Routine)
	}
	return r.Apply(functions.Quantified(function, function.Args[1].Array, all), []*plan.Expr{subject, array})
}

// userEquality applies a user's = as a construct that needs a truth value does.
func (r *Resolver) userEquality(construct string, left, right *plan.Expr) (*plan.Expr, error) {
	equal, err := r.Operator("=", left, right)
	if err == nil && equal.Type != types.Bool {
		return nil, sqlerr.New(sqlerr.DatatypeMismatch, "%s requires = operator to yield boolean", construct)
	}
	return equal, err
}

// withNullTests evaluates two operands once, and gives use whether each is NULL and, for when neither is, whether they are equal.
func (r *Resolver) withNullTests(
	construct string, left, right *plan.Expr, use func(left, leftIsNull, rightIsNull, equal *plan.Expr) *plan.Expr,
) (*plan.Expr, error) {
	return r.EvaluateOnce(left, func(x *plan.Expr) (*plan.Expr, error) {
		return r.EvaluateOnce(right, func(y *plan.Expr) (*plan.Expr, error) {
			equal, err := r.userEquality(construct, x, y)
			if err != nil {
				return nil, err
			}
			typed := []*plan.Expr{x, y}
			for i := range typed {
				typed[i], err = r.coerce.DefaultToText(typed[i])
				if err != nil {
					return nil, err
				}
			}
			return use(typed[0], plan.NewExpr(plan.IsNull, types.Bool, typed[0]), plan.NewExpr(plan.IsNull, types.Bool, typed[1]), equal),
				nil
		})
	})
}

func (r *Resolver) userIsDistinct(left, right *plan.Expr) (*plan.Expr, error) {
	return r.withNullTests("IS DISTINCT FROM", left, right, func(_, leftIsNull, rightIsNull, equal *plan.Expr) *plan.Expr {
		return plan.NewExpr(plan.Case, types.Bool, leftIsNull, build.Not(rightIsNull), rightIsNull, rightIsNull, build.Not(equal))
	})
}

func (r *Resolver) userNullIf(left, right *plan.Expr) (*plan.Expr, error) {
	return r.withNullTests("NULLIF", left, right, func(value, leftIsNull, rightIsNull, equal *plan.Expr) *plan.Expr {
		eitherIsNull := plan.NewExpr(plan.Or, types.Bool, leftIsNull, rightIsNull)
		return plan.NewExpr(plan.Case, value.Type, eitherIsNull, value, equal, plan.NewConst(value.Type, types.Null), value)
	})
}
