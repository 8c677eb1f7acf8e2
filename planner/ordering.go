package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

const (
	equalityOperator = "an equality operator"
	orderingOperator = "an ordering operator"
)

func (b *binder) sortKeys(nodes []*pg.Node, bind func(*pg.Node) (*plan.Expr, error)) ([]plan.SortKey, error) {
	return each(nodes, func(node *pg.Node) (key plan.SortKey, err error) {
		by := node.GetSortBy()
		if err := handles(by, "node", "sortby_dir", "sortby_nulls", "use_op"); err != nil {
			return key, err
		}
		key.Expr, err = bind(by.Node)
		if err != nil {
			return key, err
		}
		key.Expr, err = b.typed(key.Expr)
		if err != nil {
			return key, err
		}
		key.Descending, err = descending(by, key.Expr)
		key.NullsFirst = nullsFirst(by.SortbyNulls, key.Descending)
		return key, err
	})
}

// sortable returns an expression that types.Compare orders as SQL orders e. It is e for every type but oidvector.
func sortable(e *plan.Expr) *plan.Expr {
	if e.Type == types.OIDVector {
		return callOf(functions.OIDVectorOrder, e)
	}
	return e
}

func makeSortable(keys []plan.SortKey) {
	for i, key := range keys {
		keys[i].Expr = sortable(key.Expr)
	}
}

// descending returns the direction of a sort key, if it can be sorted.
func descending(by *pg.SortBy, key *plan.Expr) (bool, error) {
	if by.UseOp == nil {
		return by.SortbyDir == pg.SortByDir_SORTBY_DESC, ordered(key, orderingOperator)
	}
	symbol, err := operatorName(by.UseOp)
	if err != nil {
		return false, placed(err, by.Location)
	}
	operator, err := functions.ResolveOperator(symbol, key.Type, key.Type)
	if err != nil {
		return false, placed(err, by.Location)
	}
	if operator.Comparison != functions.Less && operator.Comparison != functions.Greater {
		return false, sqlerr.New(sqlerr.WrongObjectType, "operator %s is not a valid ordering operator", symbol).
			WithHint(`Ordering operators must be "<" or ">" members of btree operator families.`).At(int(by.Location))
	}
	return operator.Comparison == functions.Greater, ordered(key, orderingOperator)
}

func nullsFirst(nulls pg.SortByNulls, descending bool) bool {
	return nulls == pg.SortByNulls_SORTBY_NULLS_FIRST || descending && nulls != pg.SortByNulls_SORTBY_NULLS_LAST
}

// term binds an item of ORDER BY, GROUP BY or DISTINCT ON: an output's position,
// an output's name, or an expression.
func (q *selectClauses) term(s *scope, node *pg.Node, clause string) (*plan.Expr, error) {
	i, err := q.outputNamedBy(node, clause)
	if err != nil {
		return nil, placed(err, locationOf(node))
	}
	if i >= 0 {
		if q.noting() {
			q.notes.Terms[node] = i
		}
		q.outputs[i].expr, err = q.typed(q.outputs[i].expr)
		return q.outputs[i].expr, err
	}
	e, err := q.expr(s, node)
	if err != nil {
		return nil, err
	}
	if q.stmt.Op != pg.SetOperation_SETOP_NONE {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "invalid UNION/INTERSECT/EXCEPT ORDER BY clause").
			WithDetail("Only result column names can be used, not expressions or functions.").At(startOf(e))
	}
	return q.typed(e)
}

func (q *selectClauses) outputNamedBy(node *pg.Node, clause string) (int, error) {
	if constant := node.GetAConst(); constant != nil {
		if constant.GetIval() == nil {
			return 0, sqlerr.New(sqlerr.SyntaxError, "non-integer constant in %s", clause)
		}
		position := int(constant.GetIval().Ival)
		if position < 1 || position > len(q.outputs) {
			return 0, sqlerr.New(sqlerr.InvalidColumnReference, "%s position %d is not in select list", clause, position)
		}
		return position - 1, nil
	}
	fields := words(node.GetColumnRef().GetFields())
	if len(fields) != 1 {
		return -1, nil
	}
	if clause == "GROUP BY" { // which prefers an input column
		if i, err := findColumn(q.scope.columns, fields[0]); i >= 0 || err != nil {
			return -1, err
		}
	}
	found := -1
	for i, o := range q.outputs {
		if o.name != fields[0] {
			continue
		}
		if found >= 0 && !q.same(o.expr, q.outputs[found].expr) {
			return 0, sqlerr.New(sqlerr.AmbiguousColumn, "%s \"%s\" is ambiguous", clause, o.name)
		}
		found = i
	}
	return found, nil
}

func (q *selectClauses) bindOrder() (err error) {
	q.order, err = q.sortKeys(q.stmt.SortClause, func(node *pg.Node) (*plan.Expr, error) { return q.term(q.scope, node, "ORDER BY") })
	return err
}

func (q *selectClauses) among(exprs []*plan.Expr, e *plan.Expr) bool {
	return slices.ContainsFunc(exprs, func(other *plan.Expr) bool { return q.same(other, e) })
}

func (q *selectClauses) plainDistinct() bool {
	return q.stmt.DistinctClause != nil && q.stmt.DistinctClause[0].GetNode() == nil
}

func (q *selectClauses) bindDistinct() (err error) {
	if q.plainDistinct() {
		if err := q.typeOutputs(q.outputs); err != nil {
			return err
		}
		q.distinctOn = exprsOf(q.outputs)
		for _, key := range q.order {
			if !q.among(q.distinctOn, key.Expr) {
				return sqlerr.New(sqlerr.InvalidColumnReference, "for SELECT DISTINCT, ORDER BY expressions must appear in select list").At(startOf(key.Expr))
			}
		}
	} else if q.stmt.DistinctClause != nil {
		q.distinctOn, err = each(q.stmt.DistinctClause, func(node *pg.Node) (*plan.Expr, error) { return q.term(q.scope, node, "DISTINCT ON") })
		if err != nil {
			return err
		}
		if err := q.orderForDistinctOn(); err != nil {
			return err
		}
	}
	for _, e := range q.distinctOn {
		if err := ordered(e, equalityOperator); err != nil {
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
			return sqlerr.New(sqlerr.InvalidColumnReference, "SELECT DISTINCT ON expressions must match initial ORDER BY expressions").At(startOf(e))
		}
		if !q.among(plan.SortExprs(q.order), e) {
			q.order = append(q.order, plan.SortKey{Expr: e})
		}
	}
	return nil
}

// arrange applies DISTINCT and ORDER BY.
func (q *selectClauses) arrange() error {
	if q.stmt.DistinctClause == nil && len(q.order) == 0 {
		return nil
	}
	p := q.projection(q.node)
	var on []plan.Column
	for i, e := range q.distinctOn {
		q.distinctOn[i] = p.shared(e)
		on = append(on, q.distinctOn[i].Column)
	}
	for i, key := range q.order {
		q.order[i].Expr = p.shared(sortable(key.Expr))
	}
	for i, o := range q.outputs {
		if ref := p.find(o.expr); ref != nil && q.stmt.LockingClause == nil { // a locked row may be newer than its sort key
			q.outputs[i].expr = ref
		}
	}
	q.node = p.finish()
	if q.plainDistinct() {
		q.node = &plan.Distinct{Input: q.node, On: on}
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
		q.node = &plan.Sort{Input: q.node, Keys: q.order}
	}
	if q.stmt.DistinctClause != nil && !q.plainDistinct() {
		q.node = &plan.Distinct{Input: q.node, On: on, KeepsRow: true}
	}
	return nil
}
