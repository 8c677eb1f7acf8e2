package engine

import (
	"cmp"

	"github.com/eddydb/eddy/engine/api"
	"github.com/eddydb/eddy/engine/commands"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

// Subscriber returns whose subscriptions the session makes and sees.
func (s *Session) Subscriber() live.Owner {
	return live.Owner{Database: s.process.Database, Role: s.settings.Current.Role}
}

// Define plans and checks a SUBSCRIBE, which sql must be, and returns the subscription that it
// would make. It needs no Fail, and must not be called in a transaction.
func (s *Session) Define(sql string, args []Argument) (_ *subscriptions.Definition, err error) {
	defer s.Statements.Close("")
	defer s.txn.Rollback()
	defer s.engine.recoverInto(&err)
	if err := s.Prepare("", sql, nil, nil); err != nil {
		return nil, err
	}
	statement := s.Statements.Find("")
	if len(args) != len(statement.Params) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "the query has %d parameters, but %d were given", len(statement.Params), len(args))
	}
	if err := s.Bind("", statement, args, nil); err != nil {
		return nil, err
	}
	ctx, cancel := s.statementContext()
	defer cancel()
	f, err := planPortal(ctx, s, s.Portals.Find(""))
	if err != nil {
		return nil, err
	}
	return define(f)
}

// DefineWatch is Define for the rows of a function that only reads. The statement is a SELECT of those, with a text before and after it.
func (s *Session) DefineWatch(invocation api.Invocation, before, after string) (_ *subscriptions.Definition, err error) {
	defer s.txn.Rollback()
	defer s.engine.recoverInto(&err)
	ctx, cancel := s.statementContext()
	defer cancel()
	s.txn.Begin()
	call, err := s.bindInvocation(ctx, invocation)
	if err != nil {
		return nil, err
	}
	if err := call.CheckWatchable(); err != nil {
		return nil, err
	}
	statement, err := statementOf(before+"SELECT * FROM "+call.SQL+after, call)
	if err != nil {
		return nil, err
	}
	s.ShowActive(statement.Parsed.Text)
	f := s.newFrame(ctx, statement, NoClient{})
	f.program, err = s.engine.plans.Subscribe(f.request)
	if err != nil {
		return nil, cmp.Or(f.stale, err)
	}
	return define(f)
}

// define returns the subscription of a SUBSCRIBE that has been planned.
func define(f *frame) (*subscriptions.Definition, error) {
	if err := cmp.Or(f.stale, f.program.Authorize(f.request.Rights)); err != nil {
		return nil, err
	}
	d, err := commands.Define(f.command(), f.program.Statement.(*plan.Subscribe))
	if err != nil {
		return nil, err
	}
	// A feed has no FETCH for the timeout to cancel, so it bounds the query's runs.
	d.Query.Timeout = f.session.statementTimeout()
	return d, nil
}
