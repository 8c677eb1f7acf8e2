package expr

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// checkCallSyntax refuses a call whose clauses do not suit its kind of function.
func checkCallSyntax(node *pg.FuncCall, f *functions.Function) error {
	wrong := func(format string, args ...any) error { return sqlerr.New(sqlerr.WrongObjectType, format, args...) }
	switch {
	case f.OrderedSet != nil:
		if !node.AggWithinGroup {
			return wrong("WITHIN GROUP is required for ordered-set aggregate %s", f.Label())
		}
		if node.Over != nil {
			return sqlerr.New(sqlerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", f.Label())
		}
	case f.Window != nil:
		if node.Over == nil {
			return wrong("window function %s requires an OVER clause", f.Label())
		}
		if node.AggWithinGroup {
			return wrong("window function %s cannot have WITHIN GROUP", f.Label())
		}
	case f.Aggregate != nil:
		if node.AggWithinGroup {
			return wrong("%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP", f.Label())
		}
		if len(node.Args) == 0 && !node.AggStar {
			return wrong("%s(*) must be used to call a parameterless aggregate function", f.Label())
		}
	case aggregateSyntax(node, f.Label()) != "":
		return wrong("%s specified, but %s is not an aggregate function", aggregateSyntax(node, f.Label()), f.Label())
	case node.Over != nil:
		return wrong("OVER specified, but %s is not a window function nor an aggregate function", f.Label())
	}
	return nil
}

func aggregateSyntax(node *pg.FuncCall, name string) string {
	switch {
	case node.AggStar:
		return name + "(*)"
	case node.AggDistinct:
		return "DISTINCT"
	case node.AggWithinGroup:
		return "WITHIN GROUP"
	case node.AggOrder != nil:
		return "ORDER BY"
	case node.AggFilter != nil:
		return "FILTER"
	}
	return ""
}

// argumentsOf returns what a call is resolved by, which includes the terms of WITHIN GROUP.
func argumentsOf(node *pg.FuncCall) []*pg.Node {
	args := slices.Clip(node.Args)
	if node.AggWithinGroup {
		for _, by := range node.AggOrder {
			args = append(args, by.GetSortBy().Node)
		}
	}
	return args
}

// fitOrderedSet checks where the direct arguments end, and gives those of a
// hypothetical row the types of their columns.
func (b *CallBinder) fitOrderedSet(node *pg.FuncCall, f *functions.Function, args []*plan.Expr) error {
	direct, sorted := len(node.Args), len(node.AggOrder)
	missing := functions.Undefined(f.Label(), build.TypesOf(args))
	switch {
	case !f.OrderedSet.Hypothetical && sorted == 1:
		return nil
	case !f.OrderedSet.Hypothetical:
		const hint = "There is an ordered-set aggregate %s, but it requires %d direct argument, not %d."
		return missing.WithHint(hint, f.Label(), len(args)-1, direct)
	case direct != sorted:
		return missing.WithHint("To use the hypothetical-set aggregate %s, the number of hypothetical direct arguments (here %d) "+
			"must match the number of ordering columns (here %d).", f.Label(), direct, sorted)
	}
	for i := range direct {
		pair := []*plan.Expr{args[direct+i], args[i]}
		if _, err := b.coerce.Unify("WITHIN GROUP", pair); err != nil {
			return err
		}
		args[direct+i] = pair[0]
		args[i] = pair[1]
	}
	f.Args = build.TypesOf(args)
	return nil
}

// aggregateOrder binds the ORDER BY of a call. That of WITHIN GROUP is already
// bound, as the last arguments.
func (b *CallBinder) aggregateOrder(s *scope.Scope, node *pg.FuncCall, call *plan.AggregateCall) (err error) {
	bind := func(node *pg.Node) (*plan.Expr, error) { return b.Bind(s, node) }
	if node.AggWithinGroup {
		sorted := call.Args[len(node.Args):]
		call.Direct = call.Args[:len(node.Args)]
		call.Args = nil
		bind = func(*pg.Node) (next *plan.Expr, _ error) {
			next = sorted[0]
			sorted = sorted[1:]
			return next, nil
		}
	}
	call.OrderBy, err = b.SortKeys(node.AggOrder, bind)
	return err
}
