package optimize

import "github.com/eddydb/eddy/planner/plan"

// dropSortsOfFunctions drops each sort into the order that a table function already has.
// A LIMIT then stops the function, which matters if reading its rows uses them up.
func dropSortsOfFunctions(node plan.Node) plan.Node {
	rewriteInputs(node, dropSortsOfFunctions)
	if sort, ok := node.(*plan.Sort); ok && len(sort.Keys) > 0 {
		key := sort.Keys[0]
		if !key.Descending && key.Expr.Op == plan.ColumnRef && strictlyIncreases(sort.Input, key.Expr.Column) {
			return sort.Input
		}
	}
	return node
}

// strictlyIncreases reports whether a column is greater in each of node's rows than in the one before.
func strictlyIncreases(node plan.Node, column plan.Column) bool {
	switch n := node.(type) {
	case *plan.Generate:
		return len(n.Calls) == 1 && n.Calls[0].Op == plan.Call && n.Calls[0].Function.Rising && n.Columns[0] == column
	case *plan.Filter:
		return strictlyIncreases(n.Input, column)
	case *plan.Project:
		return strictlyIncreases(n.Input, column)
	}
	return false
}
