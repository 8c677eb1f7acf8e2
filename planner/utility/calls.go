package utility

import (
	"strconv"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

func (p *planner) do(stmt *pg.DoStmt) (*plan.Do, error) {
	options := map[string]string{}
	for _, node := range stmt.Args {
		option := node.GetDefElem()
		if _, repeated := options[option.Defname]; repeated {
			return nil, sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options").At(int(option.Location))
		}
		options[option.Defname] = option.Arg.GetString_().GetSval()
	}
	body, hasBody := options["as"]
	switch language, named := options["language"]; {
	case !hasBody:
		return nil, sqlerr.New(sqlerr.SyntaxError, "no inline code specified")
	case language == schema.LanguageSQL || language == "c" || language == "internal":
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "language \"%s\" does not support inline code execution", language)
	case named && language != schema.LanguagePLpgSQL:
		return nil, sqlerr.New(sqlerr.UndefinedObject, "language \"%s\" does not exist", language)
	}
	p.Plan.Tag = "DO"
	return &plan.Do{Body: body}, nil
}

func (p *planner) call(stmt *pg.CallStmt) (*plan.CallProcedure, error) {
	bound, err := p.Exprs.Calls.Procedure(&scope.Scope{}, stmt.Funccall)
	if err != nil {
		return nil, err
	}
	call := &plan.CallProcedure{Call: bound.Call}
	for i, written := range bound.Outputs {
		field := bound.Call.Type.Fields[i]
		p.Plan.Result = append(p.Plan.Result, plan.NewResultColumn(field.Name, field.Type.Type))
		call.Targets = append(call.Targets, nameIn(written))
	}
	p.Plan.Tag = "CALL"
	return call, nil
}

// nameIn returns the dotted name or the $n that is all of a node, or nil.
func nameIn(node *pg.Node) []string {
	if number := node.GetParamRef(); number != nil {
		return []string{"$" + strconv.Itoa(int(number.Number))}
	}
	if ref := node.GetColumnRef(); ref != nil {
		return syntax.Words(ref.Fields)
	}
	return nil
}
