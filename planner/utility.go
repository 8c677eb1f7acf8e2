package planner

import (
	"math"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage/lock"
)

// utility binds the statements about cursors, prepared statements and table locks. It
// returns nil for any other.
func (b *binder) utility(node *pg.Node) (plan.Statement, error) {
	switch n := node.Node.(type) {
	case *pg.Node_DeclareCursorStmt:
		return b.declare(n.DeclareCursorStmt)
	case *pg.Node_FetchStmt:
		return b.fetchCursor(n.FetchStmt), nil
	case *pg.Node_ClosePortalStmt:
		if b.plan.Tag = "CLOSE CURSOR"; n.ClosePortalStmt.Portalname == "" {
			b.plan.Tag += " ALL"
		}
		return &plan.CloseCursor{Name: n.ClosePortalStmt.Portalname}, nil
	case *pg.Node_PrepareStmt:
		return b.prepare(n.PrepareStmt)
	case *pg.Node_ExecuteStmt:
		return b.execute(n.ExecuteStmt)
	case *pg.Node_LockStmt:
		return b.lockTables(n.LockStmt)
	}
	return nil, nil
}

// The grammar's flags for a cursor.
const cursorBinary, cursorScroll, cursorNoScroll, cursorHold = 0x1, 0x2, 0x4, 0x20

func (b *binder) declare(stmt *pg.DeclareCursorStmt) (plan.Statement, error) {
	query, err := b.statement(stmt.Query)
	cursor := &plan.Cursor{
		Name: stmt.Portalname, Columns: b.plan.Result,
		Scroll: stmt.Options&cursorScroll != 0, NoScroll: stmt.Options&cursorNoScroll != 0, Hold: stmt.Options&cursorHold != 0,
	}
	switch {
	case err != nil:
	case stmt.Options&cursorBinary != 0:
		err = sqlerr.Unsupported("a BINARY cursor")
	case cursor.Scroll && cursor.NoScroll:
		err = sqlerr.New(sqlerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case cursor.Columns == nil:
		err = sqlerr.New(sqlerr.SyntaxError, "SELECT ... INTO is not allowed here")
	case b.plan.Rules != nil:
		err = sqlerr.New(sqlerr.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	case b.plan.Locking != "" && (cursor.Hold || cursor.Scroll):
		err = sqlerr.Unsupported("a SCROLL or WITH HOLD cursor with%s", b.plan.Locking)
	}
	b.plan.Tag, b.plan.Result, b.plan.Cursor = "DECLARE CURSOR", nil, cursor
	return query, err
}

func (b *binder) fetchCursor(stmt *pg.FetchStmt) plan.Statement {
	fetch := &plan.FetchCursor{Name: stmt.Portalname, Count: min(stmt.HowMany, math.MaxInt64/2), Move: stmt.Ismove}
	switch stmt.Direction {
	case pg.FetchDirection_FETCH_BACKWARD:
		fetch.Count = -fetch.Count
	case pg.FetchDirection_FETCH_ABSOLUTE:
		fetch.Origin = plan.Absolute
	case pg.FetchDirection_FETCH_RELATIVE:
		fetch.Origin = plan.Relative
	}
	if b.plan.Tag = "FETCH"; fetch.Move {
		b.plan.Tag = "MOVE"
	}
	return fetch
}

func (b *binder) prepare(stmt *pg.PrepareStmt) (plan.Statement, error) {
	prepare := &plan.Prepare{Name: stmt.Name, Offset: b.Statement.AfterKeyword("as")}
	b.plan.Tag, b.plan.Params, b.plan.Transient, prepare.SQL = "PREPARE", nil, true, b.Statement.Text[prepare.Offset:]
	var err error
	prepare.Params, err = each(stmt.Argtypes, func(node *pg.Node) (*types.Type, error) {
		if name, _ := builtinName(node.GetTypeName().Names); name == types.Unknown.Name {
			return nil, nil
		}
		t, _, err := b.resolveType(node.GetTypeName())
		return t, err
	})
	return prepare, err
}

const executeClause = "EXECUTE parameters"

func (b *binder) execute(stmt *pg.ExecuteStmt) (plan.Statement, error) {
	params, err := b.Prepared(stmt.Name)
	if err != nil {
		return nil, err
	} else if len(params) != len(stmt.Params) && len(params) > 0 {
		return nil, sqlerr.New(sqlerr.SyntaxError, "wrong number of parameters for prepared statement \"%s\"", stmt.Name).
			WithDetail("Expected %d parameters but got %d.", len(params), len(stmt.Params))
	}
	execute := &plan.Execute{Name: stmt.Name}
	for i, t := range params {
		arg, err := b.expr(&scope{clause: executeClause}, stmt.Params[i])
		if err != nil {
			return nil, err
		}
		converted, err := b.convert(arg, b.Catalog.Current(t), types.NoModifier, functions.Assignment)
		if err != nil {
			return nil, err
		} else if converted == nil {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s", i+1, arg.Type, t).
				WithHint("You will need to rewrite or cast the expression.").At(startOf(arg))
		}
		execute.Args = append(execute.Args, converted)
	}
	b.plan.Transient = true
	return execute, nil
}

// tableLocks gives for each of PostgreSQL's eight modes the weakest of Eddy's four
// that shuts out the same writers and itself.
var tableLocks = [...]lock.Mode{
	1: lock.AccessShare, lock.AccessShare, lock.RowExclusive,
	lock.ShareRowExclusive, lock.ShareRowExclusive, lock.ShareRowExclusive, lock.ShareRowExclusive, lock.Exclusive,
}

func (b *binder) lockTables(stmt *pg.LockStmt) (plan.Statement, error) {
	for _, node := range stmt.Relations {
		ref, err := b.reference(node.GetRangeVar())
		if ref.offset = -1; err == nil {
			err = b.lockRelation(ref, tableLocks[stmt.Mode])
		}
		if err != nil {
			return nil, err
		}
	}
	b.plan.Tag = "LOCK TABLE"
	return &plan.LockTables{NoWait: stmt.Nowait}, nil
}

// lockRelation locks a table, or a view with all that it reads.
func (b *binder) lockRelation(ref reference, mode lock.Mode) error {
	object, _ := b.find(ref)
	if _, isView := object.(*schema.View); !isView || object.Head().Database == schema.Shared {
		_, err := b.userTable(ref, mode)
		return err
	}
	for _, relation := range b.Catalog.Beneath([]schema.Object{object}) {
		if relation != nil && relation.Head().Database != schema.Shared {
			b.lock(relation, mode)
		}
	}
	return nil
}

var explainResult = []plan.ResultColumn{plan.NewResultColumn("QUERY PLAN", types.Text)}

func (b *binder) explain(stmt *pg.ExplainStmt) (_ plan.Statement, err error) {
	if stmt.Query.GetCreateTableAsStmt() != nil || intoClause(stmt.Query.GetSelectStmt()) != nil {
		return nil, sqlerr.Unsupported("EXPLAIN of CREATE TABLE AS")
	}
	on := map[string]bool{"timing": true, "summary": true}
	for _, node := range stmt.Options {
		switch option := node.GetDefElem(); {
		case option.Defname == "format" && optionText(option) != "text":
			err = sqlerr.Unsupported("EXPLAIN format \"%s\"", optionText(option)).At(int(option.Location))
		case option.Defname == "format":
		case slices.Contains([]string{"analyze", "timing", "summary", "costs", "verbose", "buffers", "settings", "wal"}, option.Defname):
			on[option.Defname], err = optionBool(option)
		default:
			err = sqlerr.New(sqlerr.SyntaxError, "unrecognized EXPLAIN option \"%s\"", option.Defname).At(int(option.Location))
		}
		if err != nil {
			return nil, err
		}
	}
	explain := &plan.Explain{Analyze: on["analyze"], Timing: on["timing"], Summary: on["summary"]}
	b.DescribeOnly = false
	if explain.Statement, err = b.statement(stmt.Query); err != nil {
		return nil, err
	} else if len(plan.Describe(explain.Statement)) == 0 {
		return nil, sqlerr.Unsupported("EXPLAIN of this kind of statement")
	}
	b.plan.Tag, b.plan.Result, b.plan.Cursor, b.plan.Writes = "EXPLAIN", explainResult, nil, b.plan.Writes && explain.Analyze
	return explain, nil
}
