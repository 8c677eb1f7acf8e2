package dataflow

import "github.com/eddydb/eddy/planner/plan"

// The optimizer has put every policy before the expressions that could show a hidden row. A flow moves
// conditions and sort keys closer to the tables, and must leave such expressions where they are.

// showingRowsOf returns a test for the expressions that must wait for the policies within node.
func (b *builder) showingRowsOf(node plan.Node) func(*plan.Expr) bool {
	columns := definedBy(node)
	shows := func(e *plan.Expr) bool { return b.MayShowHiddenRow(e, columns) }
	computed := computedBy(node, shows)
	return func(e *plan.Expr) bool { return shows(e) || reads(e).Intersects(computed) }
}

// computedBy returns the columns of a tree whose values come from the expressions that pass a test.
func computedBy(node plan.Node, test func(*plan.Expr) bool) (columns plan.Columns) {
	for _, input := range node.Parts().Inputs {
		columns = columns.Union(computedBy(*input, test))
	}
	if project, ok := node.(*plan.Project); ok {
		for i, e := range project.Exprs {
			if test(e) || reads(e).Intersects(columns) {
				columns.Add(project.Columns[i])
			}
		}
	}
	return columns
}

// servesPolicy reports whether a tree reads tables, and only for policies.
func servesPolicy(root plan.Node) bool {
	hasSource := func(serves bool) bool {
		return contains(root, func(node plan.Node) bool {
			source, ok := node.(*Source)
			return ok && source.ServesPolicy == serves
		}, func(*plan.Expr) bool { return false })
	}
	return hasSource(true) && !hasSource(false)
}

func filtered(node plan.Node, conditions []*plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return node
	}
	return &plan.Filter{Input: node, Conditions: conditions}
}
