package utility

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/plan"
)

// Plan plans a utility statement of PostgreSQL's grammar. It returns nil and no error for a statement of another kind.
func Plan(b *bind.Binder, node *pg.Node) (plan.Statement, error) {
	p := &planner{b}
	return p.statement(node)
}

// planner plans one utility statement.
type planner struct{ *bind.Binder }

// statement returns nil for a statement of another kind.
func (p *planner) statement(node *pg.Node) (plan.Statement, error) {
	switch n := node.Node.(type) {
	case *pg.Node_TransactionStmt:
		return p.control(n.TransactionStmt)
	case *pg.Node_ConstraintsSetStmt:
		return p.setConstraints(n.ConstraintsSetStmt)
	case *pg.Node_VariableSetStmt:
		return p.set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return p.show(n.VariableShowStmt)
	case *pg.Node_DeallocateStmt:
		return p.deallocate(n.DeallocateStmt), nil
	case *pg.Node_DiscardStmt:
		return p.discard(n.DiscardStmt)
	case *pg.Node_CopyStmt:
		return p.copy(n.CopyStmt)
	case *pg.Node_ExplainStmt:
		return p.explain(n.ExplainStmt)
	case *pg.Node_ListenStmt:
		p.Plan.Tag = "LISTEN"
		return &plan.Listen{Channel: n.ListenStmt.Conditionname}, nil
	case *pg.Node_UnlistenStmt:
		p.Plan.Tag = "UNLISTEN"
		return &plan.Unlisten{Channel: n.UnlistenStmt.Conditionname}, nil
	case *pg.Node_NotifyStmt:
		p.Plan.Tag = "NOTIFY"
		return &plan.Notify{Channel: n.NotifyStmt.Conditionname, Payload: n.NotifyStmt.Payload}, nil
	case *pg.Node_DeclareCursorStmt:
		return p.declare(n.DeclareCursorStmt)
	case *pg.Node_FetchStmt:
		return p.fetchCursor(n.FetchStmt), nil
	case *pg.Node_ClosePortalStmt:
		p.Plan.Tag = "CLOSE CURSOR"
		if n.ClosePortalStmt.Portalname == "" {
			p.Plan.Tag += " ALL"
		}
		return &plan.CloseCursor{Name: n.ClosePortalStmt.Portalname}, nil
	case *pg.Node_PrepareStmt:
		return p.prepare(n.PrepareStmt)
	case *pg.Node_ExecuteStmt:
		return p.Execute(n.ExecuteStmt)
	case *pg.Node_DoStmt:
		return p.do(n.DoStmt)
	case *pg.Node_CallStmt:
		return p.call(n.CallStmt)
	case *pg.Node_LockStmt:
		return p.lockTables(n.LockStmt)
	}
	return nil, nil
}
