package utility

import (
	"net/url"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/planner/syntax"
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
	}
	if len(statements) == 0 {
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
		if name := standaloneName(tree); name != "" && len(statements) > 1 {
			return sqlerr.New(sqlerr.ActiveTransaction, "%s cannot run inside a transaction block", name).
				WithHint("A task's statements share one. Give this one a task of its own.")
		}
		if standard, ok := tree.(*parser.Standard); ok {
			if err := checkTaskStatement(standard.Node); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkTaskStatement(node *pg.Node) error {
	switch {
	case endsOrStarts(node.GetTransactionStmt()):
		return sqlerr.New(sqlerr.InvalidTransactionTermination, "a task cannot start or end a transaction").
			WithHint("Its statements already run in one.")
	case node.GetCopyStmt() != nil:
		return sqlerr.Unsupported("COPY in a task")
	case node.GetListenStmt() != nil:
		return sqlerr.Unsupported("LISTEN in a task")
	}
	return nil
}

// IsStandalone reports whether sql is one statement that cannot run inside a transaction block.
func IsStandalone(sql string) bool {
	statements, err := parser.Split(sql)
	if err != nil || len(statements) != 1 {
		return false
	}
	tree, err := statements[0].Parse()
	return err == nil && standaloneName(tree) != ""
}

// standaloneName names a statement that cannot run inside a transaction block, and returns "" for any other.
func standaloneName(tree parser.Tree) string {
	if _, ok := tree.(*parser.DropNode); ok {
		return "DROP NODE"
	}
	standard, ok := tree.(*parser.Standard)
	if !ok {
		return ""
	}
	switch node := standard.Node; {
	case node.GetVacuumStmt().GetIsVacuumcmd():
		return "VACUUM"
	case node.GetIndexStmt().GetConcurrent():
		return "CREATE INDEX CONCURRENTLY"
	case node.GetDropStmt().GetConcurrent():
		return "DROP INDEX CONCURRENTLY"
	case syntax.HasOption(node.GetReindexStmt().GetParams(), "concurrently"):
		return "REINDEX CONCURRENTLY"
	case node.GetReindexStmt() != nil && node.GetReindexStmt().Relation == nil:
		return "REINDEX " + strings.TrimPrefix(node.GetReindexStmt().Kind.String(), "REINDEX_OBJECT_")
	case node.GetCreatedbStmt() != nil:
		return "CREATE DATABASE"
	case node.GetDropdbStmt() != nil:
		return "DROP DATABASE"
	case node.GetDiscardStmt().GetTarget() == pg.DiscardMode_DISCARD_ALL:
		return "DISCARD ALL"
	}
	return ""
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
		if t.Node.GetSecLabelStmt() != nil { // which is how a dump gives a sink's secret
			return true
		}
		options := slices.Concat(t.Node.GetCreateRoleStmt().GetOptions(), t.Node.GetAlterRoleStmt().GetOptions())
		return slices.ContainsFunc(options, func(option *pg.Node) bool {
			return option.GetDefElem().Defname == "password" && option.GetDefElem().Arg != nil
		})
	}
	return false
}

func isSecret(option parser.Option) bool {
	switch option.Name {
	case "secret", "headers":
		return option.Value.Kind != parser.ArgWord
	case "endpoint":
		return mayHoldPassword(option.Value)
	}
	return false
}

// mayHoldPassword is also true of an endpoint with a user that is not a valid URL.
func mayHoldPassword(endpoint parser.Arg) bool {
	parsed, err := url.Parse(endpoint.Text)
	return strings.Contains(endpoint.Text, "@") && (err != nil || parsed.Host == "" || parsed.User != nil)
}

func endsOrStarts(stmt *pg.TransactionStmt) bool { return stmt != nil && stmt.SavepointName == "" }
