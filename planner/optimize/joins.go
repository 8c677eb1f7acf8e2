package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
)

// chooseJoinMethods looks rows up in an index where one fits, and otherwise
// hashes on the equalities. Without row counts, a lookup is the safer choice:
// its cost never depends on the size of the table that it probes.
func chooseJoinMethods(node plan.Node) plan.Node {
	rewriteInputs(node, chooseJoinMethods)
	join, ok := node.(*plan.Join)
	if !ok {
		return node
	}
	if join.Kind == plan.InnerJoin && !join.Loop && canLookUp(join.Left, join.On) &&
		guessRows(join.Right) < guessRows(join.Left) {
		join.Left, join.Right = join.Right, join.Left
	}
	if join.Kind != plan.FullJoin && canLookUp(join.Right, join.On) {
		scan := join.Right.(*plan.Scan)
		scan.Filter, join.On, join.Loop = append(scan.Filter, join.On...), nil, true
	}
	if !join.Loop {
		extractKeys(join)
	}
	return join
}

// canLookUp reports whether on fixes more of an index than node's own filter does.
func canLookUp(node plan.Node, on []*plan.Expr) bool {
	scan, ok := node.(*plan.Scan)
	if !ok {
		return false
	}
	alone, joined := bestAccess(scan, scan.Filter, nil), bestAccess(scan, slices.Concat(scan.Filter, on), nil)
	return len(joined.Fixed) > 0 && selectivity(joined) < selectivity(alone)
}

func extractKeys(join *plan.Join) {
	left, right := definedBy(join.Left), definedBy(join.Right)
	join.On = slices.DeleteFunc(join.On, func(e *plan.Expr) bool {
		if e.Op != plan.Compare || e.Comparison != functions.Equal {
			return false
		}
		a, b := e.Args[0], e.Args[1]
		if !independent(a, right) {
			a, b = b, a
		}
		if !independent(a, right) || !independent(b, left) {
			return false
		}
		join.LeftKeys, join.RightKeys = append(join.LeftKeys, a), append(join.RightKeys, b)
		return true
	})
}

// guessRows ranks an input by the share of a table that it is likely to yield.
func guessRows(node plan.Node) float64 {
	switch n := node.(type) {
	case *plan.Scan:
		share := selectivity(bestAccess(n, n.Filter, nil))
		if len(n.Filter) > 0 {
			share /= 2
		}
		return share
	case *plan.Values, *plan.Limit:
		return equalityShare
	case *plan.Project:
		return guessRows(n.Input)
	}
	return 1
}
