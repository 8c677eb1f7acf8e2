package utility

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

func explainResult(t *types.Type) []plan.ResultColumn {
	return []plan.ResultColumn{plan.NewResultColumn("QUERY PLAN", t)}
}

func (p *planner) explain(stmt *pg.ExplainStmt) (_ plan.Statement, err error) {
	if stmt.Query.GetCreateTableAsStmt() != nil || syntax.IntoClause(stmt.Query.GetSelectStmt()) != nil {
		return nil, sqlerr.Unsupported("EXPLAIN of CREATE TABLE AS")
	}
	on, format := map[string]bool{"timing": true, "summary": true}, types.Text
	for _, node := range stmt.Options {
		switch option := node.GetDefElem(); {
		case option.Defname == "format":
			format, err = explainFormat(option)
		case slices.Contains([]string{"analyze", "timing", "summary", "costs", "verbose", "buffers", "settings", "wal"}, option.Defname):
			on[option.Defname], err = syntax.OptionBool(option)
		default:
			err = sqlerr.New(sqlerr.SyntaxError, "unrecognized EXPLAIN option \"%s\"", option.Defname).At(int(option.Location))
		}
		if err != nil {
			return nil, err
		}
	}
	explain := &plan.Explain{Analyze: on["analyze"], Timing: on["timing"], Summary: on["summary"], JSON: format == types.JSON}
	p.DescribeOnly = false
	explain.Statement, err = p.Inline(stmt.Query, p.explained)
	if err != nil {
		return nil, err
	}
	if len(plan.Describe(explain.Statement)) == 0 {
		return nil, sqlerr.Unsupported("EXPLAIN of this kind of statement")
	}
	p.Plan.Result = explainResult(format)
	p.Plan.Tag = "EXPLAIN"

	p.Plan.Writes = p.Plan.Writes && explain.Analyze
	return explain, nil
}

// explained binds the statement of an EXPLAIN. Of a DECLARE it takes only the query.
func (p *planner) explained(node *pg.Node) (plan.Statement, error) {
	stmt := node.GetDeclareCursorStmt()
	if stmt == nil {
		return p.QueryOrWrite(node)
	}
	declare, err := p.declare(stmt)
	if err != nil {
		return nil, err
	}
	return declare.Query, nil
}

// explainFormat returns the type of the result.
func explainFormat(option *pg.DefElem) (*types.Type, error) {
	switch name := syntax.OptionText(option); name {
	case "text":
		return types.Text, nil
	case "json":
		return types.JSON, nil
	case "xml", "yaml":
		return nil, sqlerr.Unsupported("EXPLAIN format \"%s\"", name).At(int(option.Location))
	default:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized value for EXPLAIN option \"format\": \"%s\"", name).
			At(int(option.Location))
	}
}
