package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// value.name and name(value) mean the same. Each falls back on the other.

// fieldAsCall binds value.name as a call. If there is no such function, the error is noField.
func (b *binder) fieldAsCall(s *scope, value *plan.Expr, name string, noField error) (*plan.Expr, error) {
	function, err := functions.Resolve(name, []*types.Type{value.Type})
	if err != nil {
		return nil, noField
	}
	node := &pg.FuncCall{Args: []*pg.Node{nil}} // a call of one argument, without clauses
	if err := checkCallSyntax(node, function); err != nil {
		return nil, err
	}
	e, err := b.apply(function, []*plan.Expr{value})
	if err != nil {
		return nil, err
	}
	return b.collected(s, node, e)
}

// callAsField returns the field that a call without a function selects, or nil.
func callAsField(node *pg.FuncCall, args []*plan.Expr) *plan.Expr {
	if len(args) != 1 || len(node.Funcname) != 1 || handles(node, "funcname", "args", "funcformat") != nil {
		return nil
	}
	name := words(node.Funcname)[0]
	if i := slices.IndexFunc(args[0].Type.Fields, func(field types.Field) bool { return field.Name == name }); i >= 0 {
		return fieldAt(args[0], i)
	}
	return nil
}
