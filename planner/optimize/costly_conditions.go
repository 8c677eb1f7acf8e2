package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// testRoutinesLast moves the conditions that call stored routines behind the others in each list, as PostgreSQL's costs do.
// A routine is slow, and may raise an error or have an effect for a row that a plain condition beside it rejects.
func testRoutinesLast(node plan.Node) plan.Node {
	rewriteInputs(node, testRoutinesLast)
	switch n := node.(type) {
	case *plan.Scan:
		n.Filter = append(n.Policy(), withRoutinesLast(n.Filter[n.Guards:])...)
	case *plan.Filter:
		n.Conditions = withRoutinesLast(n.Conditions)
	case *plan.Join:
		n.On = withRoutinesLast(n.On)
	}
	return node
}

func withRoutinesLast(conditions []*plan.Expr) []*plan.Expr {
	if len(conditions) < 2 || !slices.ContainsFunc(conditions, callsRoutine) {
		return conditions
	}
	var plain, costly []*plan.Expr
	for _, e := range conditions {
		if callsRoutine(e) {
			costly = append(costly, e)
		} else {
			plain = append(plain, e)
		}
	}
	return append(plain, costly...)
}

func callsRoutine(e *plan.Expr) bool {
	return e.Op == plan.Call && e.Function.Stored != nil || slices.ContainsFunc(e.Args, callsRoutine)
}
