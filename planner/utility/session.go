package utility

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/bind"
	"github.com/eddydb/eddy/planner/bind/scope"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/planner/syntax"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

var controls = map[pg.TransactionStmtKind]struct {
	action plan.ControlAction
	tag    string
}{
	pg.TransactionStmtKind_TRANS_STMT_BEGIN:       {plan.Begin, "BEGIN"},
	pg.TransactionStmtKind_TRANS_STMT_START:       {plan.Begin, "START TRANSACTION"},
	pg.TransactionStmtKind_TRANS_STMT_COMMIT:      {plan.Commit, "COMMIT"},
	pg.TransactionStmtKind_TRANS_STMT_ROLLBACK:    {plan.Rollback, "ROLLBACK"},
	pg.TransactionStmtKind_TRANS_STMT_SAVEPOINT:   {plan.Savepoint, "SAVEPOINT"},
	pg.TransactionStmtKind_TRANS_STMT_RELEASE:     {plan.Release, "RELEASE"},
	pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO: {plan.RollbackTo, "ROLLBACK"},
}

func (p *planner) control(stmt *pg.TransactionStmt) (plan.Statement, error) {
	kind, ok := controls[stmt.Kind]
	if !ok {
		return nil, sqlerr.Unsupported("two-phase commit")
	}
	p.Plan.Tag = kind.tag
	modes := transactionModes("", stmt.Options)
	return &plan.Control{Action: kind.action, Savepoint: stmt.SavepointName, Chain: stmt.Chain, Modes: modes}, nil
}

// transactionModes restates ISOLATION LEVEL and the like as the settings they are.
func transactionModes(prefix string, options []*pg.Node) []plan.Assignment {
	var modes []plan.Assignment
	for _, node := range options {
		option := node.GetDefElem()
		modes = append(modes, plan.Assignment{Name: prefix + option.Defname, Values: []string{syntax.ConstantText(option.Arg.GetAConst())}})
	}
	return modes
}

func (p *planner) set(stmt *pg.VariableSetStmt) (plan.Statement, error) {
	p.Plan.Tag = "SET"
	switch stmt.Kind {
	case pg.VariableSetKind_VAR_RESET, pg.VariableSetKind_VAR_RESET_ALL:
		p.Plan.Tag = "RESET"
	case pg.VariableSetKind_VAR_SET_CURRENT:
		return nil, sqlerr.Unsupported("SET ... FROM CURRENT")
	case pg.VariableSetKind_VAR_SET_MULTI:
		switch stmt.Name {
		case "TRANSACTION":
			return &plan.Set{Assignments: transactionModes("", stmt.Args), Local: true, Transaction: true}, nil
		case "TRANSACTION SNAPSHOT":
			p.Plan.Transient = true
			return &plan.SetSnapshot{Name: stmt.Args[0].GetAConst().GetSval().GetSval()}, nil
		case "SESSION CHARACTERISTICS":
			return &plan.Set{Assignments: transactionModes("default_", stmt.Args), Local: stmt.IsLocal}, nil
		}
		return nil, sqlerr.Unsupported("SET %s", stmt.Name)
	}
	assignment, err := bind.AssignmentOf(stmt)
	return &plan.Set{Assignments: []plan.Assignment{assignment}, Local: stmt.IsLocal}, err
}

// listings are the SHOW statements that stand for a query.
var listings = map[string]string{
	"subscriptions": "SELECT * FROM eddy.subscriptions ORDER BY id",
	"schedules":     "SELECT * FROM eddy.tasks ORDER BY name",
	"sinks":         "SELECT * FROM eddy.sinks ORDER BY name",
}

func (p *planner) show(stmt *pg.VariableShowStmt) (plan.Statement, error) {
	p.Plan.Tag = "SHOW"
	name := strings.ToLower(stmt.Name)
	if query, ok := listings[name]; ok {
		selected, err := p.Queries.StoredSelect(query)
		if err != nil {
			return nil, err
		}
		p.Plan.Result = p.Queries.Describe(selected.Outputs)
		return &plan.Query{Root: p.Optimize(selected.Node), Output: scope.ExprsOf(selected.Outputs)}, nil
	}
	if name == "all" {
		name = ""
	}
	return &plan.Show{Name: name}, nil
}

func (p *planner) deallocate(stmt *pg.DeallocateStmt) plan.Statement {
	p.Plan.Tag = "DEALLOCATE"
	if stmt.Name == "" {
		p.Plan.Tag += " ALL"
	}
	return &plan.Deallocate{Name: stmt.Name}
}

func (p *planner) discard(stmt *pg.DiscardStmt) (plan.Statement, error) {
	p.Plan.Tag = syntax.FeatureName(stmt.Target.String())
	if stmt.Target == pg.DiscardMode_DISCARD_TEMP {
		return &plan.DiscardTemporary{}, nil
	}
	if stmt.Target != pg.DiscardMode_DISCARD_ALL {
		return nil, sqlerr.Unsupported("%s", p.Plan.Tag)
	}
	return &plan.DiscardAll{}, nil
}

func (p *planner) setConstraints(stmt *pg.ConstraintsSetStmt) (plan.Statement, error) {
	statement := &plan.SetConstraints{Deferred: stmt.Deferred}
	for _, node := range stmt.Constraints {
		name := node.GetRangeVar().Relname
		found := false
		deferrable := false
		for _, table := range p.Catalog.TablesWithConstraint(p.Database, name) {
			found = true
			deferrable = deferrable || table.Defers(name)
		}
		if !found {
			return nil, sqlerr.New(sqlerr.UndefinedObject, "constraint \"%s\" does not exist", name)
		}
		if !deferrable && stmt.Deferred {
			return nil, sqlerr.New(sqlerr.WrongObjectType, "constraint \"%s\" is not deferrable", name)
		}
		statement.Names = append(statement.Names, name)
	}
	p.Plan.Tag = "SET CONSTRAINTS"
	return statement, nil
}

func (p *planner) prepare(stmt *pg.PrepareStmt) (plan.Statement, error) {
	prepare := &plan.Prepare{Name: stmt.Name, Offset: p.Statement.AfterKeyword("as")}
	p.Plan.Tag = "PREPARE"
	p.Plan.Params = nil
	p.Plan.Transient = true
	prepare.SQL = p.Statement.Text[prepare.Offset:]
	var err error
	prepare.Params, err = syntax.Each(stmt.Argtypes, func(node *pg.Node) (*types.Type, error) {
		if name, _ := syntax.BuiltinName(node.GetTypeName().Names); name == types.Unknown.Name {
			return nil, nil
		}
		t, _, err := p.Names.ResolveType(node.GetTypeName())
		return t, err
	})
	for _, node := range stmt.Argtypes {
		prepare.ParamDomains = append(prepare.ParamDomains, p.Names.DomainNamed(node.GetTypeName()))
	}
	return prepare, err
}
