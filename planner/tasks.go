package planner

import (
	"net/url"
	"slices"
	"strings"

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
		if givesSecret(tree) {
			return sqlerr.Unsupported("a password or a sink's secret in a task").WithHint("Its text is stored, and shown in eddy.tasks.")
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

// givesSecret reports whether a statement has one, or schedules a task that may have.
func givesSecret(tree parser.Tree) bool {
	switch t := tree.(type) {
	case *parser.Schedule:
		return parser.WithoutSecrets(t.Body.Text) != t.Body.Text
	case *parser.CreateSink:
		return mayHoldPassword(t.Endpoint) || slices.ContainsFunc(t.Options, isSecret)
	case *parser.AlterSink:
		return slices.ContainsFunc(t.Options, isSecret)
	case *parser.Standard:
		return slices.ContainsFunc(slices.Concat(t.Node.GetCreateRoleStmt().GetOptions(), t.Node.GetAlterRoleStmt().GetOptions()), func(option *pg.Node) bool {
			return option.GetDefElem().Defname == "password" && option.GetDefElem().Arg != nil
		})
	}
	return false
}

func isSecret(option parser.Option) bool {
	return option.Name == "secret" && option.Value.Kind != parser.ArgWord || option.Name == "endpoint" && mayHoldPassword(option.Value)
}

// mayHoldPassword is also true of an endpoint with a user that is not a valid URL.
func mayHoldPassword(endpoint parser.Arg) bool {
	parsed, err := url.Parse(endpoint.Text)
	return strings.Contains(endpoint.Text, "@") && (err != nil || parsed.Host == "" || parsed.User != nil)
}

func endsOrStarts(stmt *pg.TransactionStmt) bool { return stmt != nil && stmt.SavepointName == "" }
