package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Until expandScans, a table with partitions or children is one Scan, which is planned by the parent's definition.

// expandScans replaces each scan that has Children with an Append of them, each of which tests its conditions.
func (o *Optimizer) expandScans(node plan.Node) plan.Node {
	rewriteInputs(node, o.expandScans)
	scan, ok := node.(*plan.Scan)
	if !ok || !scan.Expands() {
		return node
	}
	isShared := func(e *plan.Expr) bool { // a live query maintains a subquery in one place
		return !hasSubquery(e) || o.RowCount != nil && !plan.UsageOf(e).Free().Has(scan.TableOID)
	}
	guards, guardsAbove := splitBy(scan.Policy(), isShared)
	shared, above := splitBy(scan.Filter[scan.Guards:], func(e *plan.Expr) bool {
		return isShared(e) && (guardsAbove == nil || showsNothing(e, nil))
	})
	members := o.expanded(scan, scan, slices.Concat(guards, shared), len(guards))
	return filtered(filtered(members, guardsAbove), above)
}

// expanded returns what reads the rows of member, which is root or one of the scans below it.
func (o *Optimizer) expanded(root, member *plan.Scan, conditions []*plan.Expr, guards int) plan.Node {
	scan := *member // the same tree may be expanded again, with other conditions
	scan.Key = root.Key
	scan.Stored = root.Stored
	scan.Filter = nil
	scan.Guards = 0
	if !scan.Expands() {
		scan.Guards = guards
		return leafScan(&scan, root.TableOID, conditions)
	}
	scan.TableOID = root.TableOID
	all := &plan.Append{Scan: &scan}
	for _, child := range scan.Children {
		all.Inputs = append(all.Inputs, o.expanded(root, child, conditions, guards))
	}
	if all.Inputs != nil && scan.Partitioner != nil && !o.NoIndexes {
		all.Pruning = pruningOf(&scan, conditions)
	}
	return all
}

// leafScan gives a scan its conditions, and sets the column tableOID, unless that is 0.
func leafScan(scan *plan.Scan, tableOID plan.Column, conditions []*plan.Expr) plan.Node {
	scan.Filter = slices.Clone(conditions)
	if tableOID == 0 {
		return scan
	}
	oid := plan.NewConst(types.OID, types.NewInt(int64(scan.Table.ID)))
	for i, e := range conditions {
		if plan.UsageOf(e).Free().Has(tableOID) {
			scan.Filter[i] = replaceColumns(e, func(ref *plan.Expr) *plan.Expr {
				if ref.Column == tableOID {
					return oid
				}
				return ref
			})
		}
	}
	return &plan.Project{Input: scan, Columns: []plan.Column{tableOID}, Exprs: []*plan.Expr{oid}}
}

// pruningOf returns what conditions say about a scan's partition key, or nil if that is nothing.
func pruningOf(scan *plan.Scan, conditions []*plan.Expr) *plan.Pruning {
	p := &plan.Pruning{}
	limits := scan.Limits(withBooleansCompared(conditions))
	for position := range scan.Partitioner.Key {
		if !limitColumn(p, scan, position, limits) {
			break
		}
	}
	if scan.Table.Partitioning.Strategy == schema.ByHash && len(p.Fixed) < len(scan.Partitioner.Key) {
		p = &plan.Pruning{}
	}
	for _, e := range conditions {
		if arms := armsOf(scan, e); arms != nil {
			p.Alternatives = append(p.Alternatives, arms)
		}
	}
	if p.Fixed == nil && p.Lower.Value == nil && p.Upper.Value == nil && p.Alternatives == nil {
		return nil
	}
	return p
}

// withBooleansCompared restates the conditions x and NOT x, for a column x, as comparisons.
func withBooleansCompared(conditions []*plan.Expr) []*plan.Expr {
	conditions = slices.Clone(conditions)
	for i, e := range conditions {
		wanted := e.Op != plan.Not
		if !wanted {
			e = e.Args[0]
		}
		if e.Op == plan.ColumnRef {
			conditions[i] = equality(e, plan.NewConst(types.Bool, types.NewBool(wanted)))
		}
	}
	return conditions
}

// armsOf returns nil unless e is an OR of which every arm limits the key.
func armsOf(scan *plan.Scan, e *plan.Expr) (arms []*plan.Pruning) {
	for i := 0; e.Op == plan.Or && i < len(e.Args); i++ {
		arm := pruningOf(scan, e.Args[i].Conjuncts())
		if arm == nil {
			return nil
		}
		arms = append(arms, arm)
	}
	return arms
}

// limitColumn adds the limits on one column of the key, and reports whether they fix it.
func limitColumn(p *plan.Pruning, scan *plan.Scan, position int, limits []plan.KeyLimit) bool {
	column := scan.Table.Partitioning.Columns[position]
	var lower, upper plan.Bound
	for _, limit := range limits {
		if limit.Subject.Type.Order != column.Type.Order || !scan.Prover.Same(scan.Partitioner.Key[position], limit.Subject) {
			continue
		}
		if limit.Comparison == functions.Equal && limit.Subject.Equality() == column.Type.EqualityIn(column.Collation) {
			p.Fixed = append(p.Fixed, limit.Values)
			return true
		}
		if limit.Subject.Order() != column.Order() {
			continue
		}
		switch limit.Comparison {
		case functions.Greater, functions.GreaterOrEqual:
			lower = plan.Bound{Value: limit.Values[0], Inclusive: limit.Comparison == functions.GreaterOrEqual}
		case functions.Less, functions.LessOrEqual:
			upper = plan.Bound{Value: limit.Values[0], Inclusive: limit.Comparison == functions.LessOrEqual}
		}
	}
	p.Lower = lower
	p.Upper = upper
	return false
}
