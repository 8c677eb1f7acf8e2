package planner

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// CheckTaskBody refuses SQL that could never run as a task. Its names are not
// looked up: they need only exist when it runs.
func CheckTaskBody(sql string) error {
	if err := checkTaskBody(sql); err != nil {
		return sqlerr.From(err).Unplaced().WithDetail("The fault is in the task's body.")
	}
	return nil
}

func checkTaskBody(sql string) error {
	statements, err := parser.Split(sql)
	if err != nil {
		return err
	} else if len(statements) == 0 {
		return sqlerr.New(sqlerr.SyntaxError, "a task needs at least one statement")
	}
	for _, statement := range statements {
		tree, err := statement.Parse()
		if err != nil {
			return err
		}
		if statement.Params > 0 {
			return sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $%d", statement.Params)
		}
		if standard, ok := tree.(*parser.Standard); ok && endsOrStarts(standard.Node.GetTransactionStmt()) {
			return sqlerr.New(sqlerr.InvalidTransactionTermination, "a task cannot start or end a transaction").
				WithHint("Its statements already run in one.")
		}
	}
	return nil
}

func endsOrStarts(stmt *pg.TransactionStmt) bool { return stmt != nil && stmt.SavepointName == "" }
