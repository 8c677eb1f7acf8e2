package query

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/lookup"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Query binds and optimizes a SELECT that gives the statement its result.
func (b *Binder) Query(stmt *pg.SelectStmt) (plan.Statement, error) {
	selected, err := b.TypedSelect(nil, stmt)
	if err != nil {
		return nil, err
	}
	b.Plan.Tag, b.Plan.Result = "SELECT", b.Describe(selected.Outputs)
	return &plan.Query{Root: b.Optimize(selected.Node), Output: scope.ExprsOf(selected.Outputs)}, nil
}

// Describe returns outputs as the columns of a result.
func (b *Binder) Describe(outputs []scope.Output) []plan.ResultColumn {
	result := make([]plan.ResultColumn, len(outputs))
	for i, o := range outputs {
		b.ShowsRowID = b.ShowsRowID || build.IsRowID(o.Expr.Type)
		result[i] = plan.ResultColumn{Name: o.Name, Type: o.Expr.Type, Modifier: o.Expr.Modifier, Domain: o.Expr.Domain}
		result[i].Collation = plan.CollationOf(o.Expr).Name
		if o.Expr.Op == plan.ColumnRef {
			result[i].Table = o.Expr.Described.Table
			result[i].Column = o.Expr.Described.Column
		}
	}
	return result
}

// TypedSelect binds a SELECT whose untyped outputs are text.
func (b *Binder) TypedSelect(outer *scope.Scope, stmt *pg.SelectStmt) (scope.Selection, error) {
	selected, err := b.SelectStatement(outer, stmt)
	if err != nil {
		return selected, err
	}
	return selected, b.coerce.TypeOutputs(selected.Outputs)
}

// SelectStatement binds a SELECT, whose outputs may still have the type Unknown.
func (b *Binder) SelectStatement(outer *scope.Scope, stmt *pg.SelectStmt) (scope.Selection, error) {
	selected, err := b.With.selectWith(outer, stmt, b.bareSelect)
	b.notes.Select(stmt, selected.Outputs)
	return selected, err
}

// bareSelect binds all of a SELECT but its WITH clause.
func (b *Binder) bareSelect(outer *scope.Scope, stmt *pg.SelectStmt) (scope.Selection, error) {
	if stmt.IntoClause != nil {
		return scope.Selection{}, syntax.Unsupported("into_clause")
	}
	var err error
	q := &selectClauses{Binder: b, stmt: stmt, scope: &scope.Scope{Outer: outer}}
	switch {
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		err = q.startFrom(b.setOperation(outer, stmt))
	case stmt.ValuesLists != nil:
		err = q.startFrom(b.values(outer, stmt.ValuesLists))
	default:
		err = q.bindCore()
	}
	if err != nil {
		return scope.Selection{}, err
	}
	steps := []func() error{
		q.bindOrder, q.checkRecursiveTerm, q.bindDistinct,
		q.group, q.applyWindows, q.expandSets, q.distinctAndSort, q.lockRows, q.limit,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return scope.Selection{}, err
		}
	}
	q.Reach = scope.LockReach{Inner: q.scope.Relations, Obstacle: q.lockObstacle()}
	return q.Selection, nil
}

// selectClauses holds one SELECT while its clauses are bound, and then stacked
// into operators in the order in which SQL applies them.
type selectClauses struct {
	*Binder
	scope.Selection
	stmt  *pg.SelectStmt
	scope *scope.Scope
	block scope.Block
	// ranSets is true once set-returning calls have moved from block to node.
	ranSets bool

	having     *plan.Expr
	order      []plan.SortKey
	distinctOn []*plan.Expr
	// identity is columns that tell the rows apart, where grouping provides them.
	identity []*plan.Expr
}

// startFrom starts from VALUES or a set operation, whose ORDER BY sees only its result.
func (q *selectClauses) startFrom(source scope.Selection, err error) error {
	q.Selection = source
	q.scope.Columns = slices.Clone(source.Outputs)
	q.scope.Clause = "ORDER BY"
	return err
}

func (q *selectClauses) bindCore() error {
	var err error
	q.Node, q.scope.Namespace, err = q.From.Clause(q.scope.Outer, q.stmt.FromClause)
	if err != nil {
		return err
	}
	q.scope.Block = &q.block
	q.scope.HasGroupingSets = slices.ContainsFunc(q.stmt.GroupClause, func(item *pg.Node) bool { return item.GetGroupingSet() != nil })
	if err := q.exprs.Windows.BindNamed(q.scope, q.stmt.WindowClause); err != nil {
		return err
	}
	q.Outputs, err = q.exprs.Targets(q.scope, q.stmt.TargetList)
	if err != nil {
		return err
	}
	where, err := q.exprs.Condition(q.scope.In("WHERE"), q.stmt.WhereClause, "WHERE")
	if err != nil {
		return err
	}
	q.Node = build.Filter(q.Node, where)
	q.having, err = q.exprs.Condition(q.scope.WithoutSets("HAVING"), q.stmt.HavingClause, "HAVING")
	if err != nil {
		return err
	}
	return q.block.RefuseWindows("HAVING", q.having.Conjuncts()...)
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
	limit := plan.Limit{Input: q.Node, Count: count, Offset: offset}
	switch {
	case stmt.LimitOption != pg.LimitOption_LIMIT_OPTION_WITH_TIES:
		q.Node = &limit
	case stmt.LimitCount.GetAConst().GetIsnull():
		return sqlerr.New(sqlerr.InvalidRowCountInLimit, "row count cannot be null in FETCH FIRST ... WITH TIES clause")
	default: // the order may go on past what was written
		q.Node = &plan.LimitWithTies{Limit: limit, Keys: plan.SortExprs(q.order[:len(stmt.SortClause)])}
	}
	return err
}

func (q *selectClauses) rowCount(node *pg.Node, clause string) (*plan.Expr, error) {
	if node == nil {
		return plan.NewConst(types.Int8, types.Null), nil
	}
	e, err := q.exprs.Bind(q.scope.In(clause), node)
	if err != nil {
		return nil, err
	}
	if plan.UsageOf(e).Free().Intersects(q.scope.OwnColumns()) {
		return nil, sqlerr.New(sqlerr.InvalidColumnReference, "argument of %s must not contain variables", clause).At(build.StartOf(e))
	}
	return q.coerce.Require(e, types.Int8, clause)
}

// StoredSelect binds one of the server's own queries.
func (b *Binder) StoredSelect(text string) (scope.Selection, error) {
	return lookup.WithinStoredText(b.names, func() (scope.Selection, error) {
		stmt, err := lookup.ParseSelect(text)
		if err != nil {
			return scope.Selection{}, err
		}
		return b.TypedSelect(nil, stmt)
	})
}
