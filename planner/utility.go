package planner

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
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
		b.plan.Tag = "CLOSE CURSOR"
		if n.ClosePortalStmt.Portalname == "" {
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
