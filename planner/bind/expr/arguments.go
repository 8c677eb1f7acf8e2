package expr

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/overload"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// arguments are those of a call, bound, in the order in which they were written.
type arguments struct {
	functions.Call
	exprs []*plan.Expr
	// match is set if a stored routine has been chosen already, to give its types to ROW constructors.
	match *functions.Match
}

func byPosition(exprs ...*plan.Expr) arguments {
	return arguments{Call: overload.CallOn(exprs), exprs: exprs}
}

func (b *CallBinder) arguments(s *scope.Scope, node *pg.FuncCall, withOutputs bool) (arguments, error) {
	var exprs []*plan.Expr
	var names []string
	rows := map[int]*pg.Node{}
	isNamed := false
	for _, arg := range argumentsOf(node) {
		name := arg.GetNamedArgExpr().GetName()
		switch {
		case len(exprs) == functions.MaxArguments:
			return arguments{}, functions.ErrTooManyArguments
		case name == "" && isNamed:
			const message = "positional argument cannot follow named argument"
			return arguments{}, sqlerr.New(sqlerr.SyntaxError, message).At(syntax.LocationOf(arg))
		case name != "" && slices.Contains(names, name):
			return arguments{}, sqlerr.New(sqlerr.SyntaxError, "argument name \"%s\" used more than once", name).At(syntax.LocationOf(arg))
		}
		var e *plan.Expr
		var err error
		if value := withoutName(arg); syntax.IsRow(value) && b.mayBeStored(node) {
			rows[len(exprs)] = value
			e = plan.NewConst(types.AnyRecord, types.Null) // until bindRows
		} else {
			e, err = b.Bind(s, value)
		}
		if err != nil {
			return arguments{}, err
		}
		// As in PostgreSQL, a parameter of type void is no argument: it is how JDBC marks the result.
		if e.Op == plan.Param && e.Type == types.Void && !node.AggWithinGroup && s.Clause != scope.CallClause {
			continue
		}
		isNamed = name != ""
		names = append(names, name)
		exprs = append(exprs, e)
	}
	args := byPosition(exprs...)
	args.Variadic = node.FuncVariadic
	if isNamed {
		args.Names = names
	}
	args.WithOutputs = withOutputs
	return b.bindRows(s, node, args, rows)
}

func withoutName(arg *pg.Node) *pg.Node {
	if named := arg.GetNamedArgExpr(); named != nil {
		return named.Arg
	}
	return arg
}

// inBuiltinOrder puts arguments in the order of a built-in function's parameters, with its defaults.
func (b *CallBinder) inBuiltinOrder(node *pg.FuncCall, name string, args arguments) ([]*plan.Expr, error) {
	if args.Names == nil {
		return args.exprs, nil
	}
	placements := b.Functions.PlaceArguments(name, args.Names)
	if placements == nil {
		return nil, functions.UndefinedCall(b.describeCall(syntax.Words(node.Funcname), args))
	}
	return syntax.Each(placements, func(p functions.Placement) (*plan.Expr, error) {
		if p.Argument < 0 {
			return plan.NewConst(types.Unknown, types.NewString(p.Default)), nil
		}
		return args.exprs[p.Argument], nil
	})
}
