package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// group applies GROUP BY, the aggregates and HAVING, and restates the later
// clauses in terms of their results.
func (q *selectClauses) group() error {
	if q.stmt.GroupClause == nil && len(q.block.Aggregates) == 0 && len(q.block.Groupings) == 0 && q.having == nil {
		return nil
	}
	g := &groupBinder{q: q, keys: q.NewProjection(q.Node), constants: q.NewProjection(build.OneRow())}
	sets, err := g.clause()
	if err != nil {
		return err
	}
	q.expandSetsIn(g.keys.Project.Exprs)
	if q.ranSets {
		g.keys.Project.Input, g.keys.Provided = q.Node, plan.UsageOfNode(q.Node).Defines
	}
	masks, err := syntax.Each(q.block.Groupings, g.mask)
	if err != nil {
		return err
	}
	g.common = sets.common()
	written := len(g.all)
	if err := g.restate(q.afterGrouping()); err != nil {
		return err
	}
	for _, call := range q.block.Aggregates {
		if err := g.restate(build.PointersTo(call.Direct)); err != nil {
			return sqlerr.From(err).WithDetail("Direct arguments of an ordered-set aggregate must use only grouped columns.")
		}
	}
	g.constants.Project.Input = g.keys.Finish()
	input := g.constants.Finish()
	if len(sets) == 1 && len(masks) == 0 {
		q.Node = &plan.Aggregate{Input: input, GroupBy: g.all, Calls: q.block.Aggregates}
	} else {
		for i := range sets {
			sets[i] = slices.Concat(sets[i], g.all[written:])
		}
		q.Node = &plan.GroupingSets{Input: input, Keys: g.all, Sets: sets, Calls: q.block.Aggregates, Masks: masks}
	}
	q.Node = build.Filter(q.Node, q.having)
	return nil
}

// groupBinder makes a column of each key of a GROUP BY clause.
type groupBinder struct {
	q    *selectClauses
	keys *build.Projection
	// constants holds the keys that read no column. Each stands only for its own
	// place in the select list: a set that lacks it leaves equal constants alone.
	constants *build.Projection
	// all holds the keys of any grouping set, and common those of every one.
	all, common []plan.Column
}

// column returns a reference to the column that holds a key.
func (g *groupBinder) column(key *plan.Expr) *plan.Expr {
	if !plan.UsageOf(key).Constant() {
		return g.keys.Shared(key)
	}
	outputs := scope.ExprsOf(g.q.Outputs)
	if i := slices.IndexFunc(outputs, func(e *plan.Expr) bool { return g.q.SameExpr(e, key) }); i >= 0 && !slices.Contains(outputs, key) {
		key = outputs[i]
	}
	if i := slices.Index(g.constants.Project.Exprs, key); i >= 0 {
		return g.constants.Refs[i]
	}
	return g.constants.Column(key)
}

func (g *groupBinder) restate(exprs []**plan.Expr) error {
	for _, e := range exprs {
		if i := slices.Index(g.constants.Project.Exprs, *e); i >= 0 {
			*e = g.constants.Refs[i]
		}
		*e = g.keys.Substitute(*e)
		if err := g.checkGrouped(*e); err != nil {
			return err
		}
	}
	return nil
}

func (q *selectClauses) groupKey(node *pg.Node) (*plan.Expr, error) {
	e, err := q.term(q.scope, node, "GROUP BY")
	if err != nil {
		return nil, err
	}
	if call := q.block.AggregateIn(e); call != nil {
		return nil, sqlerr.New(sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY").At(call.Offset)
	}
	if call := q.block.GroupingIn(e); call != nil {
		return nil, sqlerr.New(sqlerr.GroupingError, "grouping operations are not allowed in GROUP BY").At(call.Offset)
	}
	if err := q.block.RefuseWindows("GROUP BY", e); err != nil {
		return nil, err
	}
	if err := expr.RequireOrdered(e, expr.EqualityOperator); err != nil {
		return nil, err
	}
	return q.CollatedKey(e)
}

// afterGrouping returns the expressions that are evaluated once a group.
func (q *selectClauses) afterGrouping() []**plan.Expr {
	exprs := append(q.afterWindows(), q.block.WindowInputs()...)
	if q.having != nil {
		exprs = append(exprs, &q.having)
	}
	return exprs
}

// afterWindows returns those of them that may use the results of window functions.
func (q *selectClauses) afterWindows() []**plan.Expr {
	var exprs []**plan.Expr
	for i := range q.Outputs {
		exprs = append(exprs, &q.Outputs[i].Expr)
	}
	for i := range q.order {
		exprs = append(exprs, &q.order[i].Expr)
	}
	for i := range q.distinctOn {
		exprs = append(exprs, &q.distinctOn[i])
	}
	for i := range q.block.Sets.Calls {
		exprs = append(exprs, &q.block.Sets.Calls[i])
	}
	return exprs
}

// checkGrouped refuses a use of an input column that has no one value in a group.
// A column whose table's primary key is grouped has one, and joins the key.
func (g *groupBinder) checkGrouped(e *plan.Expr) error {
	for column := range plan.UsageOf(e).Free().Intersection(g.keys.Provided).All() {
		if slices.Contains(g.all, column) {
			continue
		}
		from := g.q.Origins[column]
		if from.Scan != nil && keyedBy(from.Scan, g.common) {
			g.all = append(g.all, column)
			if g.q.notes.Active() {
				g.q.notes.Keys = append(g.q.notes.Keys, from.Scan.Table.Primary().OID())
			}
			continue
		}
		if ref := build.ReferenceTo([]plan.Column{column}, e); ref != nil {
			const message = "column \"%s.%s\" must appear in the GROUP BY clause or be used in an aggregate function"
			return sqlerr.New(sqlerr.GroupingError, message,
				from.Relation, from.Name).At(ref.Offset)
		}
		return sqlerr.New(sqlerr.GroupingError, "subquery uses ungrouped column \"%s.%s\" from outer query", from.Relation, from.Name).
			At(offsetInSubquery(column, []*plan.Expr{e}))
	}
	return nil
}

func keyedBy(scan *plan.Scan, columns []plan.Column) bool {
	key := scan.Table.Primary().Columns
	return len(key) > 0 && !slices.ContainsFunc(key, func(c schema.IndexColumn) bool {
		return !slices.Contains(columns, scan.Columns[scan.Table.Ordinal(c.ID)])
	})
}

// offsetInSubquery returns where exprs refer to a column, at any depth.
func offsetInSubquery(column plan.Column, exprs []*plan.Expr) int {
	offset := -1
	var search func(plan.Node)
	search = func(node plan.Node) {
		parts := node.Parts()
		offset = max(offset, offsetInSubquery(column, parts.Exprs))
		for _, input := range parts.Inputs {
			search(*input)
		}
	}
	plan.Walk(exprs, func(e *plan.Expr) {
		if e.Query != nil {
			search(e.Query)
		} else if e.Op == plan.ColumnRef && e.Column == column {
			offset = e.Offset
		}
	})
	return offset
}
