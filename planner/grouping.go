package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// group applies GROUP BY, the aggregates and HAVING, and restates the later
// clauses in terms of their results.
func (q *selectClauses) group() error {
	keys, err := each(q.stmt.GroupClause, q.groupKey)
	if err != nil || len(keys) == 0 && len(q.block.aggregates) == 0 && q.having == nil {
		return err
	}
	p := q.projection(q.node)
	aggregate := &plan.Aggregate{Calls: q.block.aggregates}
	for _, key := range keys {
		if ref := p.shared(key); !slices.Contains(aggregate.GroupBy, ref.Column) {
			aggregate.GroupBy, q.identity = append(aggregate.GroupBy, ref.Column), append(q.identity, ref)
		}
	}
	for _, e := range q.afterGrouping() {
		*e = p.substitute(*e)
		if err := q.checkGrouped(aggregate, *e, p.provided); err != nil {
			return err
		}
	}
	aggregate.Input = p.finish()
	q.node = filtered(aggregate, q.having)
	return nil
}

func (q *selectClauses) groupKey(node *pg.Node) (*plan.Expr, error) {
	e, err := q.term(q.scope.in("GROUP BY"), node, "GROUP BY")
	if err != nil {
		return nil, err
	}
	if call := q.block.aggregateIn(e); call != nil {
		return nil, sqlerr.New(sqlerr.GroupingError, "aggregate functions are not allowed in GROUP BY").At(call.Offset)
	}
	if call := referenceTo(q.block.sets.Columns, e); call != nil {
		return nil, sqlerr.Unsupported("a set-returning function in GROUP BY").At(call.Offset)
	}
	return e, ordered(e, equalityOperator)
}

// afterGrouping returns the expressions that are evaluated once a group.
func (q *selectClauses) afterGrouping() []**plan.Expr {
	var exprs []**plan.Expr
	for i := range q.outputs {
		exprs = append(exprs, &q.outputs[i].expr)
	}
	for i := range q.order {
		exprs = append(exprs, &q.order[i].Expr)
	}
	for i := range q.distinctOn {
		exprs = append(exprs, &q.distinctOn[i])
	}
	for i := range q.block.sets.Calls {
		exprs = append(exprs, &q.block.sets.Calls[i])
	}
	if q.having != nil {
		exprs = append(exprs, &q.having)
	}
	return exprs
}

// checkGrouped refuses a use of an input column that has no one value in a group.
// A column whose table's primary key is grouped has one, and joins the key.
func (q *selectClauses) checkGrouped(aggregate *plan.Aggregate, e *plan.Expr, inputs plan.Columns) error {
	for column := range plan.UsageOf(e).Free().Intersection(inputs).All() {
		if slices.Contains(aggregate.GroupBy, column) {
			continue
		}
		from := q.origins[column]
		if from.scan != nil && keyedBy(from.scan, aggregate.GroupBy) {
			aggregate.GroupBy = append(aggregate.GroupBy, column)
			continue
		}
		if ref := referenceTo([]plan.Column{column}, e); ref != nil {
			return sqlerr.New(sqlerr.GroupingError, "column \"%s.%s\" must appear in the GROUP BY clause or be used in an aggregate function",
				from.relation, from.name).At(ref.Offset)
		}
		return sqlerr.New(sqlerr.GroupingError, "subquery uses ungrouped column \"%s.%s\" from outer query", from.relation, from.name).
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
