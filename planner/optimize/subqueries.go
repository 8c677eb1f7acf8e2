package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// testsSubquery reports whether e is EXISTS or IN over a subquery, or the negation of one.
func testsSubquery(e *plan.Expr) bool {
	if e.Op == plan.Not {
		e = e.Args[0]
	}
	_, deferred := e.Query.(*plan.Subplan)
	return deferred && (e.Op == plan.Exists || e.Op == plan.InRows || e.Op == plan.Any && e.Comparison == functions.Equal)
}

// semiJoin is an EXISTS or IN after decorrelation: rows reads nothing of the outer query, and on holds the conditions that did.
type semiJoin struct {
	subplan *plan.Subplan
	kind    plan.JoinKind
	rows    plan.Node
	on      []*plan.Expr
}

// joinSubqueries makes inputs of the subqueries that conditions test, and returns the conditions that are left.
func (g *joinGraph) joinSubqueries(conditions []*plan.Expr) (rest []*plan.Expr) {
	for _, e := range conditions {
		sqlerr.AbortIfDone(g.Cancel)
		semi := g.asSemiJoin(e)
		switch {
		case semi != nil && g.shouldDriveJoin(semi, conditions):
			// In place, so that a Lock rechecks a newer row against the same row of the subquery.
			*e = *plan.NewExpr(plan.And, types.Bool, g.addDrivingInput(semi)...)
			rest = append(rest, e.Args...)
		case semi != nil && !g.rechecked[e]:
			g.add(semi.rows, semi.kind).on = semi.on
		default:
			rest = append(rest, e)
			continue
		}
		g.deferred = slices.DeleteFunc(g.deferred, func(s *plan.Subplan) bool { return s == semi.subplan })
	}
	return rest
}

// asSemiJoin returns nil for a condition that is best left as it is. It changes nothing.
func (g *joinGraph) asSemiJoin(e *plan.Expr) *semiJoin {
	if !testsSubquery(e) || slices.Contains(g.kept, e) {
		return nil
	}
	semi := &semiJoin{kind: plan.SemiJoin}
	if e.Op == plan.Not {
		semi.kind = plan.AntiJoin
		e = e.Args[0]
	}
	semi.subplan = e.Query.(*plan.Subplan)
	usage := plan.UsageOfNode(semi.subplan)
	readsInputs := plan.UsageOf(e).Free().Intersects(g.columns)
	mustRerun := !repeatable(usage) && (g.repeated || !usage.Free().Empty())
	if plan.UsageOf(e.Args...).Volatile() || !readsInputs || mustRerun || !slices.Contains(g.deferred, semi.subplan) {
		return nil
	}
	semi.rows, semi.on = uncorrelated(semi.subplan.Input, g.columns)
	if plan.UsageOfNode(semi.rows).Free().Intersects(g.columns) {
		return nil
	}
	columns := e.Columns
	if e.Op == plan.Any {
		columns = []plan.Column{e.Column}
	}
	for i, column := range columns {
		subject := columnOf(e.Args[i])
		if semi.kind == plan.AntiJoin && (!g.neverNull(subject) || !notNullIn(semi.rows, column)) {
			return nil // a NULL on either side would make NOT IN unknown
		}
		semi.on = append(semi.on, equality(e.Args[i], plan.ReferenceLike(column, e.Args[i])))
	}
	return semi
}

// uncorrelated returns a copy of the top of node, without the conditions there that read outer.
func uncorrelated(node plan.Node, outer plan.Columns) (_ plan.Node, correlated []*plan.Expr) {
	switch n := node.(type) {
	case *plan.Project:
		project := *n
		project.Input, correlated = uncorrelated(n.Input, outer)
		return &project, correlated
	case *plan.Filter:
		var own []*plan.Expr
		for _, e := range simplified(n.Conditions) {
			if plan.UsageOf(e).Free().Intersects(outer) {
				correlated = append(correlated, e)
			} else {
				own = append(own, e)
			}
		}
		return filtered(n.Input, own), correlated
	}
	return node, nil
}

func (g *joinGraph) neverNull(column plan.Column) bool {
	in := g.owners[column]
	return in != nil && in.kind == plan.InnerJoin && notNullIn(in.node, column)
}

func notNullIn(node plan.Node, column plan.Column) bool {
	switch n := node.(type) {
	case *plan.Filter:
		return notNullIn(n.Input, column)
	case *plan.Scan:
		return n.NeverNull(column)
	}
	return false
}

// shouldDriveJoin reports whether it is cheaper to look a table's rows up from those of the
// subquery than to read the table.
func (g *joinGraph) shouldDriveJoin(semi *semiJoin, conditions []*plan.Expr) bool {
	inner := definedBy(semi.rows)
	isNotKey := func(e *plan.Expr) bool {
		_, _, ok := equalityOperands(e, inner, g.columns)
		return !ok || hasSubquery(e)
	}
	if semi.kind != plan.SemiJoin || g.repeated || slices.ContainsFunc(semi.on, isNotKey) {
		return false
	}
	rows := g.Rows(semi.rows)
	return slices.ContainsFunc(g.inputsOf(plan.UsageOf(semi.on...).Free()), func(in *input) bool {
		others := g.columns.Without(in.usage.Defines)
		own, _ := splitIndependent(conditions, others)
		keys, _ := splitIndependent(semi.on, others)
		return in.kind == plan.InnerJoin && !sorted(in.node) &&
			rows*g.estimate(in.node, slices.Concat(own, keys)).cost < g.estimate(in.node, own).cost
	})
}

func sorted(node plan.Node) bool {
	if project, ok := node.(*plan.Project); ok {
		return sorted(project.Input)
	}
	_, ok := node.(*plan.Sort)
	return ok
}

// addDrivingInput adds the subquery's distinct keys as the input of an inner join, and returns its
// conditions. They are sorted, so that the result's order does not depend on which duplicate came first.
func (g *joinGraph) addDrivingInput(semi *semiJoin) (on []*plan.Expr) {
	inner := definedBy(semi.rows)
	project := &plan.Project{Input: semi.rows}
	sort := &plan.Sort{}
	for _, e := range semi.on {
		outer, key, _ := equalityOperands(e, inner, g.columns)
		ref := g.NewColumnLike(key)
		project.Columns = append(project.Columns, ref.Column)
		project.Exprs = append(project.Exprs, key)
		sort.Keys = append(sort.Keys, plan.SortKey{Expr: ref})
		on = append(on, equality(outer, ref))
	}
	sort.Input = &plan.Distinct{Input: project, On: project.Columns}
	g.add(sort, plan.InnerJoin)
	return on
}
