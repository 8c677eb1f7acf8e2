package planner

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/plan"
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

func (b *binder) control(stmt *pg.TransactionStmt) (plan.Statement, error) {
	kind, ok := controls[stmt.Kind]
	if !ok {
		return nil, sqlerr.Unsupported("two-phase commit")
	}
	b.plan.Tag = kind.tag
	return &plan.Control{Action: kind.action, Savepoint: stmt.SavepointName, Chain: stmt.Chain, Modes: transactionModes("", stmt.Options)}, nil
}

// transactionModes restates ISOLATION LEVEL and the like as the settings they are.
func transactionModes(prefix string, options []*pg.Node) []plan.Assignment {
	var modes []plan.Assignment
	for _, node := range options {
		option := node.GetDefElem()
		modes = append(modes, plan.Assignment{Name: prefix + option.Defname, Values: []string{constantText(option.Arg.GetAConst())}})
	}
	return modes
}

func constantText(c *pg.A_Const) string {
	switch {
	case c.GetIval() != nil:
		return strconv.Itoa(int(c.GetIval().Ival))
	case c.GetFval() != nil:
		return c.GetFval().Fval
	}
	return c.GetSval().GetSval()
}

func (b *binder) set(stmt *pg.VariableSetStmt) (plan.Statement, error) {
	b.plan.Tag = "SET"
	switch stmt.Kind {
	case pg.VariableSetKind_VAR_RESET, pg.VariableSetKind_VAR_RESET_ALL:
		b.plan.Tag = "RESET"
	case pg.VariableSetKind_VAR_SET_CURRENT:
		return nil, sqlerr.Unsupported("SET ... FROM CURRENT")
	case pg.VariableSetKind_VAR_SET_MULTI:
		switch stmt.Name {
		case "TRANSACTION":
			return &plan.Set{Assignments: transactionModes("", stmt.Args), Local: true, Transaction: true}, nil
		case "SESSION CHARACTERISTICS":
			return &plan.Set{Assignments: transactionModes("default_", stmt.Args), Local: stmt.IsLocal}, nil
		}
		return nil, sqlerr.Unsupported("SET %s", stmt.Name)
	}
	assignment, err := assignmentOf(stmt)
	return &plan.Set{Assignments: []plan.Assignment{assignment}, Local: stmt.IsLocal}, err
}

func assignmentOf(stmt *pg.VariableSetStmt) (plan.Assignment, error) {
	assignment := plan.Assignment{Name: stmt.Name}
	for _, arg := range stmt.Args {
		text := constantText(arg.GetAConst())
		if cast := arg.GetTypeCast(); cast != nil {
			offset, err := zoneOffset(cast)
			if err != nil {
				return assignment, err
			}
			text = "INTERVAL '" + offset + "'"
		}
		assignment.Values = append(assignment.Values, text)
	}
	return assignment, nil
}

// zoneOffset returns the interval of a SET TIME ZONE INTERVAL '-8' HOUR, with its unit applied.
func zoneOffset(cast *pg.TypeCast) (string, error) {
	modifier, err := resolveModifier(types.Interval, cast.TypeName.Typmods)
	if err != nil {
		return "", err
	}
	offset, err := types.ParseInterval(constantText(cast.Arg.GetAConst()), modifier)
	if err == nil && modifier != types.NoModifier {
		offset, err = types.Interval.Modifiers.Apply(offset, modifier, true)
	}
	if err != nil {
		return "", err
	}
	return types.Interval.Text(&types.Env{}, offset), nil
}

// listings are the SHOW statements that stand for a query.
var listings = map[string]string{
	"subscriptions": "SELECT * FROM eddy.subscriptions ORDER BY id",
	"schedules":     "SELECT * FROM eddy.tasks ORDER BY name",
	"sinks":         "SELECT * FROM eddy.sinks ORDER BY name",
}

func (b *binder) show(stmt *pg.VariableShowStmt) (plan.Statement, error) {
	b.plan.Tag = "SHOW"
	name := strings.ToLower(stmt.Name)
	if query, ok := listings[name]; ok {
		selected, err := b.storedSelect(query)
		if err != nil {
			return nil, err
		}
		b.plan.Result = b.describe(selected.outputs)
		return &plan.Query{Root: b.optimize(selected.node), Output: exprsOf(selected.outputs)}, nil
	}
	if name == "all" {
		name = ""
	}
	return &plan.Show{Name: name}, nil
}

func (b *binder) deallocate(stmt *pg.DeallocateStmt) plan.Statement {
	b.plan.Tag = "DEALLOCATE"
	if stmt.Name == "" {
		b.plan.Tag += " ALL"
	}
	return &plan.Deallocate{Name: stmt.Name}
}

func (b *binder) discard(stmt *pg.DiscardStmt) (plan.Statement, error) {
	b.plan.Tag = featureName(stmt.Target.String())
	if stmt.Target == pg.DiscardMode_DISCARD_TEMP {
		return &plan.DiscardTemporary{}, nil
	}
	if stmt.Target != pg.DiscardMode_DISCARD_ALL {
		return nil, sqlerr.Unsupported("%s", b.plan.Tag)
	}
	return &plan.DiscardAll{}, nil
}
