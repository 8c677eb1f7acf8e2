package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// No condition of a query may show anything of a row that a policy hides: by failing on it, or by passing it to a function.
// A scan tests its policy first, which is enough while the policy stays there. But one that tests a subquery is better made
// a join, and a live query tests a scan's conditions in any order. What could show a row then waits in a filter above.

// underPolicy is pushThrough for a scan with a policy.
func (o *Optimizer) underPolicy(scan *plan.Scan, conditions []*plan.Expr, g goal) plan.Node {
	o.screened = o.screened.Union(definedBy(scan))
	policy := scan.Policy()
	conditions = slices.Concat(scan.Filter[scan.Guards:], conditions)
	if slices.ContainsFunc(policy, testsSubquery) {
		early, late := splitBy(conditions, func(e *plan.Expr) bool { return showsNothing(e, nil) })
		if o.findsAsFew(scan, slices.Concat(policy, early), late) {
			scan.Filter = nil
			scan.Guards = 0
			return o.deferring(o.pushDown(scan, slices.Concat(policy, early), g), late)
		}
	}
	var late []*plan.Expr
	if o.RowCount == nil {
		row := definedBy(scan)
		conditions, late = splitBy(conditions, func(e *plan.Expr) bool { return showsNothing(e, row) })
	}
	scan.Filter = slices.Concat(policy, conditions)
	return o.deferring(scan, late)
}

// findsAsFew reports whether further conditions would not narrow the search of a scan.
func (o *Optimizer) findsAsFew(scan *plan.Scan, conditions, further []*plan.Expr) bool {
	with := o.access(scan, slices.Concat(conditions, further), nil)
	return accessSelectivity(o.access(scan, conditions, nil)) <= accessSelectivity(with)
}

// deferring tests conditions on the rows of node, and keeps them behind its joins if it is optimized again.
func (o *Optimizer) deferring(node plan.Node, conditions []*plan.Expr) plan.Node {
	o.late = append(o.late, conditions...)
	return filtered(node, conditions)
}

// MayShowHiddenRow reports whether e must wait for the policies of the optimized scans that define some columns.
func (o *Optimizer) MayShowHiddenRow(e *plan.Expr, columns plan.Columns) bool {
	row := columns.Intersection(o.screened)
	return !row.Empty() && !showsNothing(e, row)
}

// showsNothing reports whether e can neither fail nor have an effect. With a row, the parts that do not read that may.
func showsNothing(e *plan.Expr, row plan.Columns) bool {
	switch e.Op {
	case plan.Const, plan.Param, plan.Literal, plan.ColumnRef:
		return true
	case plan.Relabel, plan.Compare, plan.In, plan.Items, plan.IsNull, plan.IsDistinct, plan.And, plan.Or, plan.Not, plan.Coalesce:
	default:
		if e.Op != plan.Call || e.Function.Stored == nil || !e.Function.Stored.Routine.Leakproof {
			return row != nil && independent(e, row)
		}
	}
	return !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !showsNothing(arg, row) })
}
