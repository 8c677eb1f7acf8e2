package optimize

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Optimizer optimizes the trees of one statement.
type Optimizer struct {
	plan.Switches
	// RowCount is nil for a live query, whose plan must not depend on the data: ties would break differently after
	// a restart. Such a plan prefers index lookups, because a change to any key that it has read wakes it.
	RowCount  func(*schema.Table) int64
	NewColumn func(*types.Type) *plan.Expr
	// NewColumnLike makes a column for the values of an expression. Reference is as plan.Plan's.
	NewColumnLike func(*plan.Expr) *plan.Expr
	Reference     func(plan.Column) *plan.Expr
	// Cancel, if not nil, ends optimizing with an sqlerr.Abort.
	Cancel context.Context

	// deferred holds the subqueries that have not become joins, innermost first.
	deferred []*plan.Subplan
	// rechecked holds the conditions that a Lock tests again.
	rechecked map[*plan.Expr]bool
	// kept holds the conditions that were passed to Keep.
	kept []*plan.Expr
	// late holds those that must not be tested before a policy.
	late []*plan.Expr
	// screened holds the columns of the scans that have a policy.
	screened plan.Columns
	// unique gives the number of distinct values in each column that is a unique key by itself.
	unique map[plan.Column]float64
}

// goal is how an operator's rows will be used.
type goal struct {
	// repeated is set if it may run many times in one statement.
	repeated bool
	// first is the number of rows wanted, in order; or 0 for all.
	first float64
	order []plan.SortKey
}

// pass is one rewrite of a whole tree.
type pass struct {
	run     func(plan.Node) plan.Node
	enabled bool
}

// passes lists the passes in the order in which they run. A correlated tree runs once for each row of an outer query.
func (o *Optimizer) passes(correlated bool) []pass {
	rewrites := !o.NoRewrites
	indexes := !o.NoIndexes
	pushDownAndOrderJoins := func(node plan.Node) plan.Node { return o.pushDown(node, nil, goal{repeated: correlated}) }
	hashRepeatedScans := func(node plan.Node) plan.Node { return o.hashRepeated(node, correlated) }
	return []pass{
		{mergeFiltersIntoScans, !rewrites},
		{pushDownAndOrderJoins, rewrites},
		{seekExtremes, rewrites && indexes},
		{hashRepeatedScans, rewrites},
		{o.expandScans, true},
		{limitPartitions, rewrites && indexes && o.RowCount != nil},
		{chooseIndexes, indexes},
		{dropSortsOfFunctions, indexes},
		{testRoutinesLast, true},
	}
}

// Node optimizes a tree, which it may modify. A Lock at the root stays there.
func (o *Optimizer) Node(node plan.Node) plan.Node {
	correlated := !plan.UsageOfNode(node).Free().Empty()
	for _, p := range o.passes(correlated) {
		if p.enabled {
			node = p.run(node)
		}
	}
	return node
}

// Subquery returns the Query of an expression, and leaves it for Finish to optimize,
// unless the tree that holds the expression makes a join of it first.
func (o *Optimizer) Subquery(node plan.Node) plan.Node {
	subplan := &plan.Subplan{Input: node}
	o.deferred = append(o.deferred, subplan)
	return subplan
}

// Keep stops the subqueries in conditions from becoming joins, as the plan tests them elsewhere too.
func (o *Optimizer) Keep(conditions []*plan.Expr) { o.kept = append(o.kept, conditions...) }

// Finish optimizes the subqueries that have not become joins. It must follow the statement's last call of Node.
func (o *Optimizer) Finish() {
	for len(o.deferred) > 0 {
		last := len(o.deferred) - 1
		subplan := o.deferred[last]
		o.deferred = o.deferred[:last]
		subplan.Input = o.Node(subplan.Input)
		subplan.Cached = !o.NoRewrites && hasAggregate(subplan.Input) && repeatable(plan.UsageOfNode(subplan.Input))
	}
}

func hasAggregate(node plan.Node) bool {
	_, ok := node.(*plan.Aggregate)
	return ok || slices.ContainsFunc(node.Parts().Inputs, func(input *plan.Node) bool { return hasAggregate(*input) })
}

// repeatable reports whether running something more often, or less, changes nothing.
func repeatable(usage plan.Usage) bool { return !usage.Volatile() && !usage.Locks }

func rewriteInputs(node plan.Node, rewrite func(plan.Node) plan.Node) {
	for _, input := range node.Parts().Inputs {
		*input = rewrite(*input)
	}
}

// independent reports whether e is not volatile and reads none of columns. It can then be
// evaluated earlier, or less often, than the operator that defines them.
func independent(e *plan.Expr, columns plan.Columns) bool {
	usage := plan.UsageOf(e)
	return !usage.Volatile() && !usage.Free().Intersects(columns)
}

// splitIndependent separates the conditions that are independent of columns.
func splitIndependent(conditions []*plan.Expr, columns plan.Columns) (free, bound []*plan.Expr) {
	return splitBy(conditions, func(e *plan.Expr) bool { return independent(e, columns) })
}

func splitBy(conditions []*plan.Expr, test func(*plan.Expr) bool) (passed, failed []*plan.Expr) {
	for _, e := range conditions {
		if test(e) {
			passed = append(passed, e)
		} else {
			failed = append(failed, e)
		}
	}
	return passed, failed
}

func definedBy(node plan.Node) plan.Columns { return plan.UsageOfNode(node).Defines }

func filtered(node plan.Node, conditions []*plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return node
	}
	return &plan.Filter{Input: node, Conditions: conditions}
}
