package planner

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func explainResult(t *types.Type) []plan.ResultColumn {
	return []plan.ResultColumn{plan.NewResultColumn("QUERY PLAN", t)}
}

func (b *binder) explain(stmt *pg.ExplainStmt) (_ plan.Statement, err error) {
	if stmt.Query.GetCreateTableAsStmt() != nil || intoClause(stmt.Query.GetSelectStmt()) != nil {
		return nil, sqlerr.Unsupported("EXPLAIN of CREATE TABLE AS")
	}
	on, format := map[string]bool{"timing": true, "summary": true}, types.Text
	for _, node := range stmt.Options {
		switch option := node.GetDefElem(); {
		case option.Defname == "format":
			format, err = explainFormat(option)
		case slices.Contains([]string{"analyze", "timing", "summary", "costs", "verbose", "buffers", "settings", "wal"}, option.Defname):
			on[option.Defname], err = optionBool(option)
		default:
			err = sqlerr.New(sqlerr.SyntaxError, "unrecognized EXPLAIN option \"%s\"", option.Defname).At(int(option.Location))
		}
		if err != nil {
			return nil, err
		}
	}
	explain := &plan.Explain{Analyze: on["analyze"], Timing: on["timing"], Summary: on["summary"], JSON: format == types.JSON}
	b.DescribeOnly = false
	explain.Statement, err = b.inline(stmt.Query, b.statement)
	if err != nil {
		return nil, err
	}
	if len(plan.Describe(explain.Statement)) == 0 {
		return nil, sqlerr.Unsupported("EXPLAIN of this kind of statement")
	}
	b.plan.Result = explainResult(format)
	b.plan.Tag = "EXPLAIN"
	b.plan.Cursor = nil
	b.plan.Writes = b.plan.Writes && explain.Analyze
	return explain, nil
}

// explainFormat returns the type of the result.
func explainFormat(option *pg.DefElem) (*types.Type, error) {
	switch name := optionText(option); name {
	case "text":
		return types.Text, nil
	case "json":
		return types.JSON, nil
	case "xml", "yaml":
		return nil, sqlerr.Unsupported("EXPLAIN format \"%s\"", name).At(int(option.Location))
	default:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized value for EXPLAIN option \"format\": \"%s\"", name).At(int(option.Location))
	}
}
