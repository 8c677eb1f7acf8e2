package expr

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// arguments binds a call's arguments, and puts those with names in the order of the parameters.
func (b *CallBinder) arguments(s *scope.Scope, node *pg.FuncCall) ([]*plan.Expr, error) {
	if !slices.ContainsFunc(node.Args, func(arg *pg.Node) bool { return arg.GetNamedArgExpr() != nil }) {
		args, err := b.BindAll(s, argumentsOf(node))
		// As in PostgreSQL, a parameter of type void is no argument: it is how JDBC marks the result.
		isVoid := func(e *plan.Expr) bool { return e.Op == plan.Param && e.Type == types.Void && !node.AggWithinGroup }
		return slices.DeleteFunc(args, isVoid), err
	}
	var names, written []string
	var args []*plan.Expr
	for i, arg := range node.Args[:min(len(node.Args), functions.MaxArguments)] {
		name, label := arg.GetNamedArgExpr().GetName(), ""
		switch {
		case name == "" && i > 0 && names[i-1] != "":
			return nil, sqlerr.New(sqlerr.SyntaxError, "positional argument cannot follow named argument").At(syntax.LocationOf(arg))
		case name != "" && slices.Contains(names, name):
			return nil, sqlerr.New(sqlerr.SyntaxError, "argument name \"%s\" used more than once", name).At(syntax.LocationOf(arg))
		case name != "":
			arg = arg.GetNamedArgExpr().Arg
			label = name + " => "
		}
		e, err := b.Bind(s, arg)
		if err != nil {
			return nil, err
		}
		names = append(names, name)
		args = append(args, e)
		written = append(written, label+e.Type.SQLName)
	}
	function, _ := syntax.BuiltinName(node.Funcname)
	placements := b.Functions.PlaceArguments(function, names)
	if placements == nil {
		return nil, functions.UndefinedCall(function + "(" + strings.Join(written, ", ") + ")")
	}
	return syntax.Each(placements, func(p functions.Placement) (*plan.Expr, error) {
		if p.Argument < 0 {
			return plan.NewConst(types.Unknown, types.NewString(p.Default)), nil
		}
		return args[p.Argument], nil
	})
}
