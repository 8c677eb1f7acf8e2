package session

import (
	"cmp"

	"context"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Query runs the statements of a simple query. Error positions are relative to sql.
func (s *Session) Query(sql string) (err error) {
	defer s.contain(&err)
	s.forgetInterrupt()
	delete(s.statements, "")
	s.ClosePortal("")
	statements, err := s.split(sql)
	if err != nil {
		return err
	}
	tag := ""
	for i, statement := range statements {
		if s.begin(); len(statements) > 1 {
			s.tx.scope = max(s.tx.scope, oneQuery)
		}
		if tag, err = s.runSimple(statement); err != nil {
			return sqlerr.From(err).Shifted(statement.Offset)
		}
		if i < len(statements)-1 {
			if err := s.client.Complete(tag); err != nil {
				return err
			} else if s.ctx.Err() != nil { // which a short statement does not notice
				return context.Cause(s.ctx)
			}
		}
	}
	if err := s.Sync(); err != nil { // the last statement is complete only once it has committed
		return err
	}
	return s.client.Complete(tag)
}

// split returns a query's statements, none of which runs if any has a syntax error.
func (s *Session) split(sql string) ([]*parser.Statement, error) {
	statements, err := parser.Split(sql)
	for i := 0; err == nil && len(statements) > 1 && i < len(statements); i++ {
		if s.ctx.Err() != nil {
			return nil, context.Cause(s.ctx)
		}
		request := planner.Request{Statement: statements[i], Database: s.database, SearchPath: s.searchPath()}
		if err = s.Executor.CheckSyntax(request); err != nil {
			err = sqlerr.From(err).Shifted(statements[i].Offset)
		}
	}
	return statements, err
}

func (s *Session) runSimple(statement *parser.Statement) (string, error) {
	ctx, cancel := s.statementContext()
	defer cancel()
	r := s.newRun(ctx, statement, nil, nil)
	r.start = func(columns []plan.ResultColumn) error { return s.client.Columns(columns, r.fetchesBinary()) }
	r.emit = func(values []types.Value) error {
		return s.client.Row(&r.call.Env, r.columns, r.fetchesBinary(), values)
	}
	var err error
	if r.program, err = s.prepare(r.request); err != nil {
		return "", cmp.Or(r.stale, err)
	}
	count, err := r.execute()
	return r.commandTag(count), err
}

// request returns a statement with what its meaning depends on in this session now.
func (s *Session) request(ctx context.Context, statement *parser.Statement, params []*types.Type, env *types.Env) planner.Request {
	who := s.who()
	request := planner.Request{
		Statement: statement, Catalog: s.tx.Catalog(), Database: s.database,
		SearchPath: s.temporary.within(who.path), TemporarySchema: s.temporary.name, Params: params, Env: env, Switches: s.settings.Switches, Sizes: s.Store, Prepared: s.preparedAs,
		Rights: who.rights, SessionRole: s.settings.SessionRole, CheckSetting: s.settingCheck, Cancel: ctx, NewID: s.Store.NewID,
	}
	if statement.Shape == "" && !s.tx.HasDefinitions() {
		tree, _ := statement.Parse() // an error comes again when it is planned
		if _, subscribes := tree.(*parser.Subscribe); subscribes {
			request.Catalog = s.Store.Catalog() // it is outside the transaction and its snapshot
		}
	}
	return request
}

// prepare plans a statement, if the state of the transaction admits it.
func (s *Session) prepare(request planner.Request) (*executor.Program, error) {
	program, err := s.Executor.Prepare(request)
	switch {
	case err == nil:
		return program, s.admit(program.Statement)
	case s.tx.failed && !sqlerr.Is(err, sqlerr.SyntaxError):
		return nil, errFailedTransaction
	}
	return nil, err
}

func (s *Session) env() types.Env {
	return types.Env{
		Relations: relations{s}, Zone: s.settings.Zone, TransactionTime: s.tx.began,
		ExtraFloatDigits: s.settings.ExtraFloatDigits, EscapeBytea: s.settings.EscapeBytea, ISOIntervals: s.settings.ISOIntervals,
	}
}
