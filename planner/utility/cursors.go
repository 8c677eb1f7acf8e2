package utility

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The grammar's flags for a cursor.
const cursorBinary, cursorScroll, cursorNoScroll, cursorHold = 0x1, 0x2, 0x4, 0x20

func (p *planner) declare(stmt *pg.DeclareCursorStmt) (*plan.DeclareCursor, error) {
	cursor := &plan.Cursor{
		Name: stmt.Portalname, Binary: stmt.Options&cursorBinary != 0,
		Scroll: stmt.Options&cursorScroll != 0, NoScroll: stmt.Options&cursorNoScroll != 0, Hold: stmt.Options&cursorHold != 0,
	}
	p.Plan.Tag = "DECLARE CURSOR"
	return p.cursorOver(cursor, stmt.Query.GetSelectStmt())
}

// OpenCursor plans a query that PL/pgSQL opens as a cursor. One that writes is planned as it would be on its own.
func OpenCursor(b *bind.Binder, cursor plan.Cursor, stmt *pg.SelectStmt) (plan.Statement, error) {
	isWrite := func(node *pg.Node) bool { return node.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil }
	if slices.ContainsFunc(stmt.WithClause.GetCtes(), isWrite) {
		return nil, nil
	}
	b.Plan.Tag = "SELECT"
	return (&planner{b}).cursorOver(&cursor, stmt)
}

func (p *planner) cursorOver(cursor *plan.Cursor, stmt *pg.SelectStmt) (*plan.DeclareCursor, error) {
	query, err := p.cursorQuery(cursor, stmt)
	switch {
	case err != nil:
	case cursor.Scroll && cursor.NoScroll:
		err = sqlerr.New(sqlerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case p.Effects.WritesRows():
		err = sqlerr.New(sqlerr.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	case p.Effects.Locking != "" && (cursor.Hold || cursor.Scroll):
		err = sqlerr.Unsupported("a SCROLL or WITH HOLD cursor with %s", p.Effects.Locking)
	}
	return &plan.DeclareCursor{Cursor: cursor, Query: p.WithEffects(query)}, err
}

// cursorQuery binds a cursor's query, with the keys of its Tables after its columns.
func (p *planner) cursorQuery(cursor *plan.Cursor, stmt *pg.SelectStmt) (plan.Statement, error) {
	if syntax.IntoClause(stmt) != nil {
		return nil, sqlerr.New(sqlerr.SyntaxError, "SELECT ... INTO is not allowed here")
	}
	p.Queries.With.Outermost = stmt.WithClause
	selected, err := p.Queries.TypedSelect(nil, stmt)
	if err != nil {
		return nil, err
	}
	cursor.Columns = p.Queries.Describe(selected.Outputs)
	cursor.Locks = stmt.LockingClause != nil
	query := &plan.Query{Output: scope.ExprsOf(selected.Outputs)}
	for _, scan := range currentScans(selected.Node, cursor.Locks) {
		p.ExposeKeys(scan)
		key := plan.NewExpr(plan.ColumnRef, types.Text)
		key.Column = scan.Key
		cursor.Tables = append(cursor.Tables, scan.Table.ID)
		query.Output = append(query.Output, key)
	}
	query.Root = p.Optimize(selected.Node)
	return query, nil
}

// currentScans returns the tables that have a current row: those that a query locks, or
// else the only one that it reads row by row.
func currentScans(node plan.Node, locks bool) []*plan.Scan {
	switch n := node.(type) {
	case *plan.Scan:
		if !locks {
			return []*plan.Scan{n}
		}
	case *plan.Lock:
		return append(slices.DeleteFunc(currentScans(n.Input, true), func(scan *plan.Scan) bool { return scan == n.Target }), n.Target)
	case *plan.Filter, *plan.Project, *plan.Sort, *plan.Limit, *plan.LimitWithTies:
		return currentScans(*node.Parts().Inputs[0], locks)
	}
	return nil
}

func (p *planner) fetchCursor(stmt *pg.FetchStmt) plan.Statement {
	fetch := &plan.FetchCursor{Name: stmt.Portalname, Count: min(stmt.HowMany, math.MaxInt64/2), Move: stmt.Ismove}
	switch stmt.Direction {
	case pg.FetchDirection_FETCH_BACKWARD:
		fetch.Count = -fetch.Count
	case pg.FetchDirection_FETCH_ABSOLUTE:
		fetch.Origin = plan.Absolute
	case pg.FetchDirection_FETCH_RELATIVE:
		fetch.Origin = plan.Relative
	}
	p.Plan.Tag = "FETCH"
	if fetch.Move {
		p.Plan.Tag = "MOVE"
	}
	return fetch
}
