package write

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
)

// Bind binds a query or a write, with its WITH clause.
func (b *Binder) Bind(node *pg.Node) (plan.Statement, error) {
	return b.queries.With.BindStatement(node, b.bareStatement)
}

// bareStatement binds all of a statement but the WITH clause of a write.
func (b *Binder) bareStatement(node *pg.Node) (plan.Statement, error) {
	switch n := node.Node.(type) {
	case *pg.Node_SelectStmt:
		return b.queries.Query(n.SelectStmt)
	case *pg.Node_InsertStmt:
		return b.insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return b.update(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return b.delete(n.DeleteStmt)
	case *pg.Node_MergeStmt:
		return b.merge(n.MergeStmt)
	}
	return nil, syntax.UnsupportedNode(node)
}
