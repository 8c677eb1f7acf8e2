package query

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// A Lock may yield a newer version of its row than was read. Whatever was computed from
// the older one is computed again: for the recheck, and for the operators above.

// underLocks returns node with the locks for its tables on top. Those for the tables of a
// subquery with a LIMIT go just below that, as in PostgreSQL.
func (b *Binder) underLocks(node plan.Node, locks []*plan.Lock) (plan.Node, error) {
	own, err := b.lockBelowLimits(node, locks)
	if len(own) == 0 || err != nil {
		return node, err
	}
	var stale derivation
	for _, l := range own {
		stale.columns.Add(l.Target.Columns...)
	}
	if err := stale.follow(node, false); err != nil {
		return nil, err
	}
	recheck := conditionsIn(node)
	b.Optimizer.Keep(slices.Clone(recheck))
	for i, condition := range recheck {
		recheck[i] = stale.renewedIn(condition)
	}
	for _, l := range own {
		b.ExposeKeys(l.Target)
		l.Input = node
		l.Recheck = recheck
		node = l
	}
	for _, project := range stale.projects {
		node = &plan.Project{Input: node, Columns: project.Columns, Exprs: project.Exprs}
	}
	return node, nil
}

// lockBelowLimits places the locks that belong inside node, and returns the others for its tables.
func (b *Binder) lockBelowLimits(node plan.Node, locks []*plan.Lock) (left []*plan.Lock, err error) {
	switch node.(type) {
	case *plan.Scan:
		return slices.DeleteFunc(slices.Clone(locks), func(l *plan.Lock) bool { return plan.Node(l.Target) != node }), nil
	case *plan.Limit, *plan.LimitWithTies:
		input := node.Parts().Inputs[0]
		*input, err = b.underLocks(*input, locks)
		return nil, err
	}
	for _, input := range node.Parts().Inputs {
		more, err := b.lockBelowLimits(*input, locks)
		if err != nil {
			return nil, err
		}
		left = append(left, more...)
	}
	return left, nil
}

// derivation is some columns, and how others are computed from them.
type derivation struct {
	columns plan.Columns
	// projects have no inputs. Each comes after those that it reads.
	projects []plan.Project
}

// follow adds what node computes. A volatile sort key has done its work, and is left as it is.
func (d *derivation) follow(node plan.Node, sorted bool) error {
	_, sorts := node.(*plan.Sort)
	for _, input := range unpaddedInputs(node) {
		if err := d.follow(input, sorts); err != nil {
			return err
		}
	}
	project, ok := node.(*plan.Project)
	if !ok {
		return nil
	}
	var again plan.Project
	for i, e := range project.Exprs {
		switch usage := plan.UsageOf(e); {
		case !usage.Free().Intersects(d.columns):
		case !usage.Volatile():
			again.Columns = append(again.Columns, project.Columns[i])
			again.Exprs = append(again.Exprs, e)
		case !sorted:
			return sqlerr.Unsupported("locking the rows of a subquery or view that computes a volatile value from them").
				WithHint("Put the locking clause in the subquery.")
		}
	}
	if again.Columns != nil {
		d.columns.Add(again.Columns...)
		d.projects = append(d.projects, again)
	}
	return nil
}

// renewedIn returns e, preceded by the computing of the derived columns that it reads.
func (d *derivation) renewedIn(e *plan.Expr) *plan.Expr {
	for _, project := range slices.Backward(d.projects) {
		reads := plan.UsageOf(e).Free()
		for i, column := range project.Columns {
			if reads.Has(column) {
				e = plan.NewExpr(plan.Let, e.Type, project.Exprs[i], e)
				e.Column = column
			}
		}
	}
	return e
}

// unpaddedInputs returns the inputs of which each of node's rows holds a row, one for one.
func unpaddedInputs(node plan.Node) []plan.Node {
	switch n := node.(type) {
	case *plan.Filter, *plan.Project, *plan.Sort, *plan.Lock, *plan.With:
		return []plan.Node{*node.Parts().Inputs[0]}
	case *plan.Join:
		switch n.Kind {
		case plan.InnerJoin:
			return []plan.Node{n.Left, n.Right}
		case plan.LeftJoin:
			return []plan.Node{n.Left}
		}
	}
	return nil
}

// conditionsIn returns what must hold of every row that node yields.
func conditionsIn(node plan.Node) (conditions []*plan.Expr) {
	for _, input := range unpaddedInputs(node) {
		conditions = append(conditions, conditionsIn(input)...)
	}
	if scan, ok := node.(*plan.Scan); ok {
		return slices.Clone(scan.Policy())
	}
	if filter, ok := node.(*plan.Filter); ok {
		return append(conditions, filter.Conditions...)
	}
	if join, ok := node.(*plan.Join); ok && join.Kind == plan.InnerJoin {
		return append(conditions, join.On...)
	}
	return conditions
}
