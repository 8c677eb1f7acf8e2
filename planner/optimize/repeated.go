package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// hashRepeated finds the rows that would be searched again for each row of an enclosing
// query, with no index to help, and has them hashed once.
func (o *Optimizer) hashRepeated(node plan.Node, repeated bool) plan.Node {
	switch n := node.(type) {
	case *plan.Recursive:
		n.Seed = o.hashRepeated(n.Seed, repeated)
		n.Step = o.hashRepeated(n.Step, true)
		return n
	case *plan.Join:
		n.Left = o.hashRepeated(n.Left, repeated)
		if repeated && !n.Loop && n.Kind != plan.FullJoin && invariant(&plan.Project{Input: n.Right, Exprs: n.RightKeys}) {
			n.Right = &plan.Lookup{Input: o.hashRepeated(n.Right, false), Keys: n.RightKeys, Values: n.LeftKeys}
			n.Loop = true
			n.LeftKeys = nil
			n.RightKeys = nil
		} else {
			n.Right = o.hashRepeated(n.Right, repeated || n.Loop)
		}
		return n
	case *plan.Scan:
		if repeated {
			return o.hashScan(n)
		}
	case *plan.Filter:
		if repeated && invariant(n.Input) {
			if lookup, rest := lookupIn(n.Input, n.Conditions); lookup != nil {
				lookup.Input = o.hashRepeated(n.Input, false)
				return filtered(lookup, rest)
			}
		}
	}
	rewriteInputs(node, func(input plan.Node) plan.Node { return o.hashRepeated(input, repeated) })
	return node
}

// invariant reports whether node has the same rows throughout the statement.
func invariant(node plan.Node) bool {
	usage := plan.UsageOfNode(node)
	return usage.Free().Empty() && repeatable(usage)
}

// hashScan replaces a correlated scan with a lookup in a hash table, unless an index serves its equalities.
func (o *Optimizer) hashScan(scan *plan.Scan) plan.Node {
	lookup, rest := lookupIn(scan, scan.Filter)
	if lookup == nil || !repeatable(plan.UsageOf(scan.Policy()...)) {
		return scan
	}
	own := plan.Columns{}.With(scan.Columns...)
	var before, after []*plan.Expr
	for i, e := range rest {
		usage := plan.UsageOf(e)
		if i < scan.Guards || repeatable(usage) && usage.Free().Without(own).Empty() && cannotFailOnRows(e) {
			before = append(before, e)
		} else {
			after = append(after, e)
		}
	}
	indexed := o.access(scan, scan.Filter, nil)
	if indexed.Point() || len(indexed.Fixed) > len(o.access(scan, before, nil).Fixed) {
		return scan
	}
	scan.Filter = before
	return filtered(lookup, after)
}

// cannotFailOnRows reports whether no row can make e fail, so that it may be tested on rows
// which the lookup would not have found.
func cannotFailOnRows(e *plan.Expr) bool {
	switch e.Op {
	case plan.ColumnRef, plan.Relabel, plan.Compare, plan.In, plan.IsNull, plan.And, plan.Or, plan.Not:
		return !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !cannotFailOnRows(arg) })
	}
	return plan.UsageOf(e).Constant()
}

// lookupIn makes a Lookup of the conditions that equate node's rows with values from outside, or returns nil.
func lookupIn(node plan.Node, conditions []*plan.Expr) (lookup *plan.Lookup, rest []*plan.Expr) {
	own := definedBy(node)
	lookup = &plan.Lookup{Input: node}
	for _, e := range conditions {
		outside := plan.UsageOf(e).Free().Without(own)
		key, value, ok := equalityOperands(e, outside, own)
		if ok && !outside.Empty() && !independent(key, own) {
			lookup.Keys = append(lookup.Keys, key)
			lookup.Values = append(lookup.Values, value)
		} else {
			rest = append(rest, e)
		}
	}
	if lookup.Keys == nil {
		return nil, conditions
	}
	return lookup, rest
}
