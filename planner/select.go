package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxResultColumns is PostgreSQL's bound on a select list.
const MaxResultColumns = 1664

// selection is a bound SELECT: outputs are evaluated for each row of node. They
// are left to whoever uses it, who may still give an Unknown one a type, and so
// they are computed only for rows that a LIMIT keeps.
type selection struct {
	node    plan.Node
	outputs []output
	reach   lockReach
}

func exprsOf(outputs []output) []*plan.Expr {
	exprs := make([]*plan.Expr, len(outputs))
	for i, o := range outputs {
		exprs[i] = o.expr
	}
	return exprs
}

func (b *binder) query(stmt *pg.SelectStmt) (plan.Statement, error) {
	selected, err := b.typedSelect(nil, stmt)
	if err != nil {
		return nil, err
	}
	b.plan.Tag, b.plan.Result = "SELECT", b.describe(selected.outputs)
	return &plan.Query{Root: b.optimize(selected.node), Output: exprsOf(selected.outputs)}, nil
}

func (b *binder) describe(outputs []output) []plan.ResultColumn {
	result := make([]plan.ResultColumn, len(outputs))
	for i, o := range outputs {
		b.showsRowID = b.showsRowID || isRowID(o.expr.Type)
		result[i] = plan.ResultColumn{Name: o.name, Type: o.expr.Type, Modifier: o.expr.Modifier, Domain: o.expr.Domain}
		result[i].Collation = collationOf(o.expr).Name
		if o.expr.Op == plan.ColumnRef {
			result[i].Table = o.expr.Described.Table
			result[i].Column = o.expr.Described.Column
		}
	}
	return result
}

// typedSelect binds a SELECT whose untyped outputs are text.
func (b *binder) typedSelect(outer *scope, stmt *pg.SelectStmt) (selection, error) {
	selected, err := b.selectStatement(outer, stmt)
	if err != nil {
		return selected, err
	}
	return selected, b.typeOutputs(selected.outputs)
}

func (b *binder) typeOutputs(outputs []output) (err error) {
	for i := range outputs {
		outputs[i].expr, err = b.typed(outputs[i].expr)
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) selectStatement(outer *scope, stmt *pg.SelectStmt) (selection, error) {
	selected, err := b.selectWith(outer, stmt, b.bareSelect)
	b.noteOutputs(stmt, selected.outputs)
	return selected, err
}

// bareSelect binds all of a SELECT but its WITH clause.
func (b *binder) bareSelect(outer *scope, stmt *pg.SelectStmt) (selection, error) {
	if stmt.IntoClause != nil {
		return selection{}, unsupported("into_clause")
	}
	var err error
	q := &selectClauses{binder: b, stmt: stmt, scope: &scope{outer: outer}}
	switch {
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		err = q.over(b.setOperation(outer, stmt))
	case stmt.ValuesLists != nil:
		err = q.over(b.values(outer, stmt.ValuesLists))
	default:
		err = q.bindCore()
	}
	if err != nil {
		return selection{}, err
	}
	for _, step := range []func() error{q.bindOrder, q.checkRecursiveTerm, q.bindDistinct, q.group, q.applyWindows, q.expandSets, q.arrange, q.lockRows, q.limit} {
		if err := step(); err != nil {
			return selection{}, err
		}
	}
	q.reach = lockReach{inner: q.scope.relations, obstacle: q.lockObstacle()}
	return q.selection, nil
}

// selectClauses holds one SELECT while its clauses are bound, and then stacked
// into operators in the order in which SQL applies them.
type selectClauses struct {
	*binder
	selection
	stmt  *pg.SelectStmt
	scope *scope
	block block
	// ranSets is true once set-returning calls have moved from block to node.
	ranSets bool

	having     *plan.Expr
	order      []plan.SortKey
	distinctOn []*plan.Expr
	// identity is columns that tell the rows apart, where grouping provides them.
	identity []*plan.Expr
}

// over starts from VALUES or a set operation, whose ORDER BY sees only its result.
func (q *selectClauses) over(source selection, err error) error {
	q.selection, q.scope.columns, q.scope.clause = source, slices.Clone(source.outputs), "ORDER BY"
	return err
}

func (q *selectClauses) bindCore() error {
	var err error
	q.node, q.scope.namespace, err = q.fromClause(q.scope.outer, q.stmt.FromClause)
	if err != nil {
		return err
	}
	q.scope.block = &q.block
	if err := q.bindNamedWindows(); err != nil {
		return err
	}
	q.outputs, err = q.targets(q.scope, q.stmt.TargetList)
	if err != nil {
		return err
	}
	where, err := q.condition(q.scope.in("WHERE"), q.stmt.WhereClause, "WHERE")
	if err != nil {
		return err
	}
	q.node = filtered(q.node, where)
	q.having, err = q.condition(q.scope.withoutSets("HAVING"), q.stmt.HavingClause, "HAVING")
	if err != nil {
		return err
	}
	return q.block.refuseWindows("HAVING", q.having.Conjuncts()...)
}

func filtered(node plan.Node, condition *plan.Expr) plan.Node {
	if condition == nil {
		return node
	}
	return &plan.Filter{Input: node, Conditions: condition.Conjuncts()}
}

func (q *selectClauses) limit() error {
	stmt := q.stmt
	if stmt.LimitCount == nil && stmt.LimitOffset == nil {
		return nil
	}
	offset, err := q.rowCount(stmt.LimitOffset, "OFFSET")
	if err != nil {
		return err
	}
	count, err := q.rowCount(stmt.LimitCount, "LIMIT")
	limit := plan.Limit{Input: q.node, Count: count, Offset: offset}
	switch {
	case stmt.LimitOption != pg.LimitOption_LIMIT_OPTION_WITH_TIES:
		q.node = &limit
	case stmt.LimitCount.GetAConst().GetIsnull():
		return sqlerr.New(sqlerr.InvalidRowCountInLimit, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
	default: // the order may go on past what was written
		q.node = &plan.LimitWithTies{Limit: limit, Keys: plan.SortExprs(q.order[:len(stmt.SortClause)])}
	}
	return err
}

func (q *selectClauses) rowCount(node *pg.Node, clause string) (*plan.Expr, error) {
	if node == nil {
		return plan.NewConst(types.Int8, types.Null), nil
	}
	e, err := q.expr(q.scope.in(clause), node)
	if err != nil {
		return nil, err
	}
	if plan.UsageOf(e).Free().Intersects(q.scope.own()) {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "argument of %s must not contain variables", clause).At(startOf(e))
	}
	return q.required(e, types.Int8, clause)
}
