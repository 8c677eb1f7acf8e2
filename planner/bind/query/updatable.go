package query

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
)

// UpdateObstacle names the kind of view that a query makes, if its clauses keep its rows
// from being those of one relation.
func UpdateObstacle(stmt *pg.SelectStmt) string {
	switch {
	case stmt.DistinctClause != nil:
		return "Views containing DISTINCT"
	case stmt.GroupClause != nil:
		return "Views containing GROUP BY"
	case stmt.HavingClause != nil:
		return "Views containing HAVING"
	case stmt.Op != pg.SetOperation_SETOP_NONE:
		return "Views containing UNION, INTERSECT, or EXCEPT"
	case stmt.WithClause != nil:
		return "Views containing WITH"
	case stmt.LimitCount != nil || stmt.LimitOffset != nil:
		return "Views containing LIMIT or OFFSET"
	case len(stmt.FromClause) == 1 && stmt.FromClause[0].GetRangeTableSample() != nil:
		return "Views containing TABLESAMPLE"
	case len(stmt.FromClause) != 1 || stmt.FromClause[0].GetRangeVar() == nil:
		return "Views that do not select from a single table or view"
	}
	return ""
}

// IsPerRow reports whether a valid query's select list needs nothing but the row at hand.
func (b *Binder) IsPerRow(stmt *pg.SelectStmt) bool {
	trial := b.NewTrial(b.Request)
	trial.names.ContinueText(b.names)
	_, names, err := trial.From.Clause(nil, stmt.FromClause)
	if err == nil {
		_, err = trial.exprs.Targets(&scope.Scope{Namespace: names, Clause: "RETURNING"}, stmt.TargetList)
	}
	return err == nil
}
