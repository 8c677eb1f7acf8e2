package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/expr"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// term binds an item of ORDER BY, GROUP BY or DISTINCT ON: an output's position,
// an output's name, or an expression.
func (q *selectClauses) term(s *scope.Scope, node *pg.Node, clause string) (*plan.Expr, error) {
	i, err := q.outputNamedBy(node, clause)
	if err != nil {
		return nil, syntax.Placed(err, syntax.LocationOf(node))
	}
	if i >= 0 {
		if q.notes.Active() {
			q.notes.Terms[node] = i
		}
		q.Outputs[i].Expr, err = q.coerce.DefaultToText(q.Outputs[i].Expr)
		return q.Outputs[i].Expr, err
	}
	e, err := q.exprs.Bind(s, node)
	if err != nil {
		return nil, err
	}
	if q.stmt.Op != pg.SetOperation_SETOP_NONE {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions.").At(build.StartOf(e))
	}
	return q.coerce.DefaultToText(e)
}

func (q *selectClauses) outputNamedBy(node *pg.Node, clause string) (int, error) {
	if constant := node.GetAConst(); constant != nil {
		if constant.GetIval() == nil {
			return 0, sqlerr.New(sqlerr.SyntaxError, "non-integer constant in %s", clause)
		}
		position := int(constant.GetIval().Ival)
		if position < 1 || position > len(q.Outputs) {
			return 0, sqlerr.New(sqlerr.InvalidColumnReference, "%s position %d is not in select list", clause, position)
		}
		return position - 1, nil
	}
	fields := syntax.Words(node.GetColumnRef().GetFields())
	if len(fields) != 1 {
		return -1, nil
	}
	if clause == "GROUP BY" { // which prefers an input column
		if i, err := scope.FindColumn(q.scope.Columns, fields[0]); i >= 0 || err != nil {
			return -1, err
		}
	}
	found := -1
	for i, o := range q.Outputs {
		if o.Name != fields[0] {
			continue
		}
		if found >= 0 && !q.SameExpr(o.Expr, q.Outputs[found].Expr) {
			return 0, sqlerr.New(sqlerr.AmbiguousColumn, "%s \"%s\" is ambiguous", clause, o.Name)
		}
		found = i
	}
	return found, nil
}

func (q *selectClauses) bindOrder() (err error) {
	q.order, err = q.exprs.SortKeys(q.stmt.SortClause, func(node *pg.Node) (*plan.Expr, error) { return q.term(q.scope, node, "ORDER BY") })
	return err
}

func (q *selectClauses) among(exprs []*plan.Expr, e *plan.Expr) bool {
	return slices.ContainsFunc(exprs, func(other *plan.Expr) bool { return q.SameExpr(other, e) })
}

func (q *selectClauses) plainDistinct() bool {
	return q.stmt.DistinctClause != nil && q.stmt.DistinctClause[0].GetNode() == nil
}

func (q *selectClauses) bindDistinct() (err error) {
	if q.plainDistinct() {
		if err := q.coerce.TypeOutputs(q.Outputs); err != nil {
			return err
		}
		q.distinctOn = scope.ExprsOf(q.Outputs)
		for _, key := range q.order {
			if !q.among(q.distinctOn, key.Expr) {
				return sqlerr.New(sqlerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list").
					At(build.StartOf(key.Expr))
			}
		}
	} else if q.stmt.DistinctClause != nil {
		bindTerm := func(node *pg.Node) (*plan.Expr, error) { return q.term(q.scope, node, "DISTINCT ON") }
		q.distinctOn, err = syntax.Each(q.stmt.DistinctClause, bindTerm)
		if err != nil {
			return err
		}
		if err := q.orderForDistinctOn(); err != nil {
			return err
		}
	}
	for i, e := range q.distinctOn {
		if err := expr.RequireOrdered(e, expr.EqualityOperator); err != nil {
			return err
		}
		if err := q.CollateKeys(q.distinctOn[i : i+1]); err != nil {
			return err
		}
	}
	return nil
}

// orderForDistinctOn makes sure that the order starts with the DISTINCT ON terms.
func (q *selectClauses) orderForDistinctOn() error {
	leading := slices.IndexFunc(q.order, func(key plan.SortKey) bool { return !q.among(q.distinctOn, key.Expr) })
	for _, e := range q.distinctOn {
		if leading >= 0 && !q.among(plan.SortExprs(q.order[:leading]), e) {
			return sqlerr.New(sqlerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions").
				At(build.StartOf(e))
		}
		if !q.among(plan.SortExprs(q.order), e) {
			key, err := q.CollatedKey(e)
			if err != nil {
				return err
			}
			q.order = append(q.order, plan.SortKey{Expr: key})
		}
	}
	return nil
}

// distinctAndSort applies DISTINCT and ORDER BY.
func (q *selectClauses) distinctAndSort() error {
	if q.stmt.DistinctClause == nil && len(q.order) == 0 {
		return nil
	}
	p := q.NewProjection(q.Node)
	var on []plan.Column
	for i, e := range q.distinctOn {
		q.distinctOn[i] = p.Shared(e)
		on = append(on, q.distinctOn[i].Column)
	}
	for i, key := range q.order {
		q.order[i].Expr = p.Shared(key.Expr)
	}
	for i, o := range q.Outputs {
		if ref := p.Find(o.Expr); ref != nil && q.stmt.LockingClause == nil { // a locked row may be newer than its sort key
			q.Outputs[i].Expr = ref
		}
	}
	q.Node = p.Finish()
	if q.plainDistinct() {
		q.Node = &plan.Distinct{Input: q.Node, On: on}
		q.identity = q.distinctOn
	}
	if len(q.order) > 0 {
		// Groups come in order of first appearance, which unrelated writes can
		// change. Under a LIMIT that would make a live query's ties flicker.
		if q.stmt.LimitCount != nil || q.stmt.LimitOffset != nil {
			for _, e := range q.identity {
				q.order = append(q.order, plan.SortKey{Expr: e})
			}
		}
		q.Node = &plan.Sort{Input: q.Node, Keys: q.order}
	}
	if q.stmt.DistinctClause != nil && !q.plainDistinct() {
		q.Node = &plan.Distinct{Input: q.Node, On: on, KeepsRow: true}
	}
	return nil
}
