// Package optimize turns the operators that the binder wrote down into ones
// that give the same rows with less work. It is a list of passes.
package optimize

import "github.com/eddydb/eddy/planner/plan"

// A pass rewrites one operator tree. It leaves subqueries alone: the binder
// optimizes each as it binds it.
var passes = []func(plan.Node) plan.Node{
	pushDownFilters,
	chooseJoinMethods,
	chooseIndexes,
	dropSortsOfFunctions,
}

// Node optimizes a tree, which it takes over.
func Node(node plan.Node) plan.Node {
	for _, pass := range passes {
		node = pass(node)
	}
	return node
}

func rewriteInputs(node plan.Node, pass func(plan.Node) plan.Node) {
	for _, input := range node.Parts().Inputs {
		*input = pass(*input)
	}
}

// independent reports whether e can be evaluated earlier, or less often, than
// the operator that defines columns.
func independent(e *plan.Expr, columns plan.Columns) bool {
	usage := plan.UsageOf(e)
	return !usage.Volatile() && !usage.Free().Intersects(columns)
}

// splitIndependent separates the conditions that are independent of columns.
func splitIndependent(conditions []*plan.Expr, columns plan.Columns) (free, bound []*plan.Expr) {
	for _, condition := range conditions {
		if independent(condition, columns) {
			free = append(free, condition)
		} else {
			bound = append(bound, condition)
		}
	}
	return free, bound
}

func definedBy(node plan.Node) plan.Columns { return plan.UsageOfNode(node).Defines }
