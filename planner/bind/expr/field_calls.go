package expr

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/types"
)

// value.name and name(value) mean the same. Each falls back on the other.

// fieldAsCall binds value.name as a call. If there is no such function, the error is noField.
func (b *CallBinder) fieldAsCall(s *scope.Scope, value *plan.Expr, name *pg.Node, noField error) (*plan.Expr, error) {
	node := &pg.FuncCall{Funcname: []*pg.Node{name}, Args: []*pg.Node{nil}} // a call of one argument, without clauses
	stored, err := b.storedFunction(node, byPosition(value))
	if err != nil {
		return nil, noField
	}
	if stored != nil {
		return b.place(s, node, stored)
	}
	function, err := b.Functions.Resolve(name.GetString_().Sval, []*types.Type{value.Type})
	if err != nil {
		return nil, noField
	}
	if err := checkCallSyntax(node, function); err != nil {
		return nil, err
	}
	e, err := b.overloads.Apply(function, []*plan.Expr{value})
	if err != nil {
		return nil, err
	}
	return b.addToBlock(s, node, e)
}

// callAsField returns the field that a call without a function selects, or nil.
func (b *CallBinder) callAsField(node *pg.FuncCall, args []*plan.Expr) *plan.Expr {
	if len(args) != 1 || len(node.Funcname) != 1 || syntax.RefuseOtherFields(node, "funcname", "args", "funcformat") != nil {
		return nil
	}
	position, _ := lookup.PositionOf(b.names.KnownFields(args[0].Type), syntax.Words(node.Funcname)[0])
	if position < 0 {
		return nil
	}
	return build.FieldAt(args[0], position)
}
