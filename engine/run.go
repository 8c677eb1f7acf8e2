package engine

import (
	"cmp"
	"context"

	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxNesting bounds the statements that run one inside another.
const MaxNesting = 1000

// Statement is a statement with its parameters.
type Statement struct {
	Parsed *parser.Statement
	// Params has the type of each parameter, and Arguments its value.
	Params    []*types.Type
	Arguments []types.Value
	// ParamDomains has the domain, or 0, that each of the first Params was declared as.
	ParamDomains []schema.ID
}

// Run plans a statement and carries it out, in the session's transaction, which it begins if need be and does not end.
// It gives the client the result, and returns the command tag. Error positions are relative to the statement's text.
func (s *Session) Run(ctx context.Context, statement Statement, client Client) (tag string, err error) {
	s.txn.Begin()
	f := s.newFrame(ctx, statement, client)
	f.describe = f.sendColumns
	if err := f.plan(nil); err != nil {
		return "", cmp.Or(f.stale, err)
	}
	count, err := f.Run(f.sendRow)
	return f.CommandTag(count), err
}

// Nesting says as whom a nested statement runs.
type Nesting struct {
	// Role takes the place of the current role, unless it is 0. Nobody checks that the session may become it.
	Role schema.ID
	// SearchPath takes the place of the session's, unless it is nil.
	SearchPath []string
}

// RunNested is Run for a statement inside another, which may be between two of its rows. It has a snapshot of its own, and sees what
// the transaction has written so far. It cannot end the transaction. If it fails, its effects are undone, and no Fail need follow.
func (s *Session) RunNested(ctx context.Context, statement Statement, as Nesting, client Client) (tag string, err error) {
	if s.nesting >= MaxNesting {
		return "", sqlerr.New(sqlerr.StatementTooComplex, "statements are nested more than %d deep", MaxNesting)
	}
	s.nesting++
	defer func() { s.nesting-- }()
	err = s.txn.Subtransaction(func() (err error) {
		restore := s.settings.Override(cmp.Or(as.Role, s.settings.Current.Role), as.SearchPath)
		defer restore()
		tag, err = s.Run(ctx, statement, client)
		return err
	})
	return tag, err
}

// runNestedSQL is RunNested for the text of one statement.
func (s *Session) runNestedSQL(ctx context.Context, sql string, as Nesting, client Client) error {
	statements, err := parser.Split(sql)
	if err != nil {
		return err
	}
	_, err = s.RunNested(ctx, Statement{Parsed: statements[0]}, as, client)
	return err
}

// Query runs the statements of a simple query, and commits unless they leave a block open. Error positions are relative to sql.
func (s *Session) Query(sql string) (err error) {
	defer s.engine.recoverInto(&err)
	s.forgetInterrupt()
	s.Statements.Close("")
	s.Portals.Close("")
	statements, err := s.split(sql)
	if err != nil {
		return err
	}
	tag := ""
	for i, statement := range statements {
		if i > 0 {
			if err := s.client.Complete(tag); err != nil {
				return err
			}
			if s.ctx.Err() != nil { // which a short statement does not notice
				return context.Cause(s.ctx)
			}
		}
		s.txn.Begin()
		if len(statements) > 1 {
			s.txn.Current.Scope = max(s.txn.Current.Scope, txn.OneQuery)
		}
		ctx, cancel := s.statementContext()
		tag, err = s.Run(ctx, Statement{Parsed: statement}, s.client)
		cancel()
		if err != nil {
			return sqlerr.From(err).Shifted(statement.Offset)
		}
	}
	if err := s.Sync(); err != nil { // the last statement is complete only once it has committed
		return err
	}
	return s.client.Complete(tag)
}

// split returns a query's statements. If there are several, it checks their syntax, so that none runs if any is wrong.
func (s *Session) split(sql string) ([]*parser.Statement, error) {
	statements, err := parser.Split(sql)
	if err != nil || len(statements) < 2 {
		return statements, err
	}
	for _, statement := range statements {
		if s.ctx.Err() != nil {
			return nil, context.Cause(s.ctx)
		}
		request := planner.Request{Statement: statement, Database: s.process.Database, SearchPath: s.searchPath()}
		if err := s.engine.plans.CheckSyntax(request); err != nil {
			return nil, sqlerr.From(err).Shifted(statement.Offset)
		}
	}
	return statements, nil
}
