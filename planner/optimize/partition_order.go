package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// withoutAppendSort drops a sort if the partitions below it can be read in its order, one after another.
func withoutAppendSort(sort *plan.Sort, limited bool) plan.Node {
	all, ok := leadingInput(sort.Input).(*plan.Append)
	if !ok || !canYieldInOrder(all, sort.Keys, limited) {
		return sort
	}
	yieldInOrder(all, sort.Keys)
	return sort.Input
}

// canYieldInOrder reports whether yieldInOrder would work on an Append or on one of its inputs.
func canYieldInOrder(node plan.Node, order []plan.SortKey, limited bool) bool {
	switch n := leadingInput(node).(type) {
	case *plan.Scan:
		_, ok := orderedAccess(n, order, limited)
		return ok
	case *plan.Append:
		isUnordered := func(input plan.Node) bool { return !canYieldInOrder(input, order, limited) }
		return (readsOneInput(n) || isPartitionOrder(n, order[0])) && !slices.ContainsFunc(n.Inputs, isUnordered)
	}
	return false
}

func yieldInOrder(node plan.Node, order []plan.SortKey) {
	switch n := leadingInput(node).(type) {
	case *plan.Scan:
		n.Access, _ = orderedAccess(n, order, true)
	case *plan.Append:
		n.Reverse = order[0].Descending
		for _, input := range n.Inputs {
			yieldInOrder(input, order)
		}
	}
}

// readsOneInput reports whether all the rows of any one run come from the same input.
func readsOneInput(n *plan.Append) bool {
	if n.Pruning == nil {
		return len(n.Inputs) <= 1
	}
	fixed := n.Pruning.Fixed
	return len(fixed) == len(n.Scan.Partitioner.Key) && !slices.ContainsFunc(fixed, plan.KeyValues.Several)
}

// isPartitionOrder reports whether each partition's values of a sort key are all less than those of the next.
func isPartitionOrder(n *plan.Append, key plan.SortKey) bool {
	by := n.Scan.Partitioner
	if by == nil || by.Map.Default >= 0 || len(by.Key) > 1 {
		return false
	}
	partitioning := n.Scan.Table.Partitioning
	return partitioning.Strategy == schema.ByRange && n.Scan.Prover.Same(by.Key[0], key.Expr) &&
		key.Expr.Order() == partitioning.Columns[0].Order()
}

// limitPartitions has each partition yield only its first rows, where an index gives those, for a LIMIT over a sort of them all.
func limitPartitions(node plan.Node) plan.Node {
	rewriteInputs(node, limitPartitions)
	limit, ok := node.(*plan.Limit)
	if !ok || limit.Offset.Op != plan.Const || !limit.Offset.Value.IsNull() || plan.UsageOf(limit.Count).Volatile() {
		return node
	}
	sort, ok := limit.Input.(*plan.Sort)
	if !ok {
		return node
	}
	if all, ok := sort.Input.(*plan.Append); ok && !canYieldInOrder(all, sort.Keys, true) {
		limitInputs(all, limit, sort.Keys)
	}
	return node
}

func limitInputs(all *plan.Append, limit *plan.Limit, order []plan.SortKey) {
	for i, input := range all.Inputs {
		if canYieldInOrder(input, order, true) {
			all.Inputs[i] = &plan.Limit{Input: &plan.Sort{Input: input, Keys: order}, Count: limit.Count, Offset: limit.Offset}
		} else if inner, ok := input.(*plan.Append); ok {
			limitInputs(inner, limit, order)
		}
	}
}
