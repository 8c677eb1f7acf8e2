package syntax

import pg "github.com/pganalyze/pg_query_go/v5"

// StandardBody returns the statements of a routine's RETURN or BEGIN ATOMIC.
func StandardBody(definition *pg.CreateFunctionStmt) []*pg.Node {
	block := definition.SqlBody.GetList()
	if block == nil {
		return []*pg.Node{definition.SqlBody}
	}
	return block.Items[0].GetList().GetItems()
}

// WithoutReturn restates RETURN as a SELECT. Any other statement stays as it is.
func WithoutReturn(node *pg.Node) *pg.Node {
	stmt := node.GetReturnStmt()
	if stmt == nil {
		return node
	}
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: SelectOf([]*pg.Node{stmt.Returnval})}}
}

// SelectOf returns a SELECT of some expressions, among which a * may stand for several.
func SelectOf(items []*pg.Node) *pg.SelectStmt {
	stmt := &pg.SelectStmt{Op: pg.SetOperation_SETOP_NONE}
	for _, item := range items {
		stmt.TargetList = append(stmt.TargetList, pg.MakeResTargetNodeWithVal(item, -1))
	}
	return stmt
}
