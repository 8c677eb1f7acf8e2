// Package optimize turns the operators that the binder wrote down into ones
// that give the same rows with less work. It is a list of passes.
//
// The first goes from the root down. It carries conditions towards their tables, and
// orders each group of joins before it looks inside their inputs, so that a join's
// condition can travel on into an input as an index lookup. All that it knows of the
// data is each table's row count and unique keys.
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
	// RowCount is nil for a live query. Its plan must not depend on the data, or ties would
	// break differently after a restart, and it looks rows up wherever it can, as each key
	// that it reads is one that wakes it.
	RowCount  func(*schema.Table) int64
	NewColumn func(*types.Type) *plan.Expr
	// Cancel, if not nil, ends optimizing with an sqlerr.Abort.
	Cancel context.Context

	// deferred holds the subqueries that have not become joins, innermost first.
	deferred []*plan.Subplan
	// rechecked holds the conditions that a Lock tests again.
	rechecked map[*plan.Expr]bool
	kept      []*plan.Expr
	// unique gives the table's size for each column that is a key by itself.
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

// Node optimizes a tree, which it takes over. A Lock at the root stays there.
func (o *Optimizer) Node(node plan.Node) plan.Node {
	if o.NoRewrites {
		node = filterInScans(node)
	} else {
		repeated := !plan.UsageOfNode(node).Free().Empty()
		node = o.restrict(node, nil, goal{repeated: repeated})
		node = o.seekExtremes(node)
		node = o.hashRepeated(node, repeated)
	}
	if o.NoIndexes {
		return node
	}
	return dropSortsOfFunctions(chooseIndexes(node))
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

// Finish must follow the statement's last call of Node.
func (o *Optimizer) Finish() {
	for len(o.deferred) > 0 {
		last := len(o.deferred) - 1
		subplan := o.deferred[last]
		o.deferred = o.deferred[:last]
		subplan.Input = o.Node(subplan.Input)
		subplan.Cached = !o.NoRewrites && aggregates(subplan.Input) && repeatable(plan.UsageOfNode(subplan.Input))
	}
}

func aggregates(node plan.Node) bool {
	_, ok := node.(*plan.Aggregate)
	return ok || slices.ContainsFunc(node.Parts().Inputs, func(input *plan.Node) bool { return aggregates(*input) })
}

// repeatable reports whether running something more often, or less, changes nothing.
func repeatable(usage plan.Usage) bool { return !usage.Volatile() && !usage.Locks }

func rewriteInputs(node plan.Node, pass func(plan.Node) plan.Node) {
	for _, input := range node.Parts().Inputs {
		*input = pass(*input)
	}
}

// independent reports whether e can be evaluated earlier, or less often, than
// the operator that defines columns.
func independent(e *plan.Expr, columns plan.Columns) bool {
	usage := plan.UsageOf(e)
	return !usage.Volatile() && !usage.Free().Intersects(columns)
}

// splitIndependent separates the conditions that are independent of columns.
func splitIndependent(conditions []*plan.Expr, columns plan.Columns) (free, bound []*plan.Expr) {
	for _, condition := range conditions {
		if independent(condition, columns) {
			free = append(free, condition)
		} else {
			bound = append(bound, condition)
		}
	}
	return free, bound
}

func definedBy(node plan.Node) plan.Columns { return plan.UsageOfNode(node).Defines }

func filtered(node plan.Node, conditions []*plan.Expr) plan.Node {
	if len(conditions) == 0 {
		return node
	}
	return &plan.Filter{Input: node, Conditions: conditions}
}
