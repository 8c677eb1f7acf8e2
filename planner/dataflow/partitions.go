package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// concatenation translates an Append to a balanced tree of unions. It does not prune: a change to a partition
// that the conditions rule out fails them, like any other that does not qualify.
func (b *builder) concatenation(n *plan.Append) rows {
	inputs := slices.Clone(n.Inputs)
	if n.Reverse {
		slices.Reverse(inputs)
	}
	columns := slices.DeleteFunc(append(slices.Clone(n.Scan.Columns), n.Scan.TableOID), func(c plan.Column) bool { return c == 0 })
	if inputs == nil {
		return b.fixed(&plan.Values{Columns: columns})
	}
	return b.unionOf(inputs, columns)
}

func (b *builder) unionOf(inputs []plan.Node, columns []plan.Column) rows {
	if len(inputs) == 1 {
		return b.translate(inputs[0])
	}
	half := len(inputs) / 2
	left, right := b.unionOf(inputs[:half], columns), b.unionOf(inputs[half:], columns)
	both := b.union(left, right, columns, columns, columns)
	both.size = max(left.size, right.size) // MaxOperators bounds what a query's text can multiply, and not a table's partitions
	return both
}
