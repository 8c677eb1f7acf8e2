package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// pushDownFilters moves each condition as close to its tables as it can go.
func pushDownFilters(node plan.Node) plan.Node { return push(node, nil) }

// push returns node restricted to the rows for which conditions hold.
func push(node plan.Node, conditions []*plan.Expr) plan.Node {
	var below []*plan.Expr
	switch n := node.(type) {
	case *plan.Filter:
		return push(n.Input, slices.Concat(n.Conditions, conditions))
	case *plan.Scan:
		n.Filter, conditions = append(n.Filter, conditions...), nil
	case *plan.Sort:
		n.Input, conditions = push(n.Input, conditions), nil
	case *plan.Project:
		if !plan.UsageOf(n.Exprs...).Volatile() {
			below, conditions = splitIndependent(conditions, plan.Columns{}.With(n.Columns...))
		}
		n.Input = push(n.Input, below)
	case *plan.Aggregate:
		if len(n.GroupBy) > 0 {
			below, conditions = splitIndependent(conditions, plan.Columns{}.With(n.Parts().Defines...))
		}
		n.Input = push(n.Input, below)
	case *plan.Window: // whole partitions can go
		below, conditions = splitIndependent(conditions, definedBy(n).Without(n.PartitionColumns()))
		n.Input = push(n.Input, below)
	case *plan.Join:
		conditions = pushIntoJoin(n, conditions)
	default:
		rewriteInputs(node, pushDownFilters)
	}
	if len(conditions) == 0 {
		return node
	}
	return &plan.Filter{Input: node, Conditions: conditions}
}

// pushIntoJoin returns the conditions that must stay above the join.
func pushIntoJoin(join *plan.Join, conditions []*plan.Expr) []*plan.Expr {
	var left, right []*plan.Expr
	leftColumns, rightColumns := definedBy(join.Left), definedBy(join.Right)
	if join.Kind == plan.InnerJoin {
		conditions, join.On = slices.Concat(join.On, conditions), nil
	}
	if join.Kind != plan.FullJoin {
		left, conditions = splitIndependent(conditions, rightColumns)
		if join.Kind == plan.InnerJoin {
			conditions, join.On = nil, conditions
		}
		right, join.On = splitIndependent(join.On, leftColumns)
	}
	join.Left, join.Right = push(join.Left, left), push(join.Right, right)
	return conditions
}
