package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// pushDown returns node restricted to the rows for which conditions hold, with each
// condition as close to its tables as it can go, and with its joins planned.
func (o *Optimizer) pushDown(node plan.Node, conditions []*plan.Expr, g goal) plan.Node {
	sqlerr.AbortIfDone(o.Cancel)
	if filter, ok := node.(*plan.Filter); ok {
		return o.pushDown(filter.Input, slices.Concat(simplified(filter.Conditions), conditions), g)
	}
	if _, isJoin := node.(*plan.Join); isJoin || slices.ContainsFunc(conditions, testsSubquery) {
		return o.planJoins(node, conditions, g)
	}
	return o.pushThrough(node, conditions, g)
}

// pushThrough pushes conditions through an operator that is neither a Filter nor a join that can be reordered.
func (o *Optimizer) pushThrough(node plan.Node, conditions []*plan.Expr, g goal) plan.Node {
	inner := goal{repeated: g.repeated}
	switch n := node.(type) {
	case *plan.Scan:
		if n.Guards > 0 {
			return o.underPolicy(n, conditions, g)
		}
		n.Filter = append(n.Filter, conditions...)
		return n
	case *plan.Append: // of a tree that has been optimized before
		return filtered(n, conditions)
	case *plan.Limit:
		inner.first = rowsWanted(n)
	case *plan.Sort:
		inner.first = g.first
		inner.order = n.Keys
	case *plan.Project:
		inner = g
	case *plan.Lock:
		inner = g
		if o.rechecked == nil {
			o.rechecked = map[*plan.Expr]bool{}
		}
		for _, e := range n.Recheck {
			o.rechecked[e] = true
		}
	case *plan.Recursive:
		n.Seed = o.pushDown(n.Seed, nil, inner)
		n.Step = o.pushDown(n.Step, nil, goal{repeated: true})
		return filtered(n, conditions)
	}
	inputs := node.Parts().Inputs
	below, above := o.splitConditions(node, conditions)
	for i, input := range inputs {
		*input = o.pushDown(*input, below[i], inner)
	}
	if join, ok := node.(*plan.Join); ok {
		extractKeys(join)
	}
	return filtered(node, above)
}

// splitConditions returns the conditions to apply to each of node's inputs, and those that must stay above it.
func (o *Optimizer) splitConditions(node plan.Node, conditions []*plan.Expr) (below [2][]*plan.Expr, above []*plan.Expr) {
	if len(conditions) == 0 {
		return below, nil
	}
	switch n := node.(type) {
	case *plan.Sort:
		below[0] = conditions
	case *plan.Project:
		if plan.UsageOf(n.Exprs...).Volatile() {
			return below, conditions
		}
		below[0], above = throughProjection(conditions, n.Columns, n.Exprs)
	case *plan.Aggregate:
		if len(n.GroupBy) == 0 {
			return below, conditions
		}
		below[0], above = splitIndependent(conditions, o.inexact(n.GroupBy).With(n.Parts().Defines...))
	case *plan.Distinct:
		below[0], above = splitIndependent(conditions, definedBy(n).Without(plan.Columns{}.With(n.On...)).Union(o.inexact(n.On)))
	case *plan.Window: // a condition on the partition's columns removes whole partitions
		below[0], above = splitIndependent(conditions, definedBy(n).Without(n.PartitionColumns()))
	case *plan.SetOperation:
		var pairedBy plan.Columns
		if n.Kind != plan.UnionAll {
			pairedBy = o.inexact(n.Columns)
		}
		for _, e := range conditions {
			if hasSubquery(e) || !independent(e, pairedBy) {
				above = append(above, e)
			} else {
				below[0] = append(below[0], renamed(e, n.Columns, n.LeftColumns))
				below[1] = append(below[1], renamed(e, n.Columns, n.RightColumns))
			}
		}
	default:
		above = conditions
	}
	return below, above
}

// inexact returns those of keys under whose collation different strings fall in one group, which a condition might split.
func (o *Optimizer) inexact(keys []plan.Column) (columns plan.Columns) {
	for _, key := range keys {
		if !o.Reference(key).Deterministic() {
			columns.Add(key)
		}
	}
	return columns
}

// maxGrowth bounds the size of a condition that is pushed through a projection. One that names
// a column twice would otherwise double with each projection that it passes.
const maxGrowth = 200

// throughProjection pushes conditions through a projection, by replacing its columns with the expressions that compute them.
func throughProjection(conditions []*plan.Expr, columns []plan.Column, exprs []*plan.Expr) (below, above []*plan.Expr) {
	computed := plan.Columns{}.With(columns...)
	for _, e := range conditions {
		if independent(e, computed) {
			below = append(below, e)
			continue
		}
		inlined := replaceColumns(e, func(ref *plan.Expr) *plan.Expr {
			if i := slices.Index(columns, ref.Column); i >= 0 {
				return exprs[i].CollatedLike(ref)
			}
			return ref
		})
		if hasSubquery(inlined) || plan.UsageOf(inlined).Volatile() || size(inlined) > max(maxGrowth, size(e)) {
			above = append(above, e)
		} else {
			below = append(below, inlined.Conjuncts()...)
		}
	}
	return below, above
}

func renamed(e *plan.Expr, from, to []plan.Column) *plan.Expr {
	return replaceColumns(e, func(ref *plan.Expr) *plan.Expr {
		other := *ref
		if i := slices.Index(from, ref.Column); i >= 0 {
			other.Column = to[i]
		}
		return &other
	})
}

// mergeFiltersIntoScans moves each filter that is right above a scan into it, so that indexes still work with rewrites off.
func mergeFiltersIntoScans(node plan.Node) plan.Node {
	rewriteInputs(node, mergeFiltersIntoScans)
	if filter, ok := node.(*plan.Filter); ok {
		if scan, ok := filter.Input.(*plan.Scan); ok {
			scan.Filter = append(scan.Filter, filter.Conditions...)
			return scan
		}
	}
	return node
}
