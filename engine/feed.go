package engine

import (
	"cmp"
	"context"

	"github.com/eddydb/eddy/engine/commands"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
)

// subscriber returns whose subscriptions the session makes and sees.
func (s *Session) subscriber() live.Owner {
	return live.Owner{Database: s.process.Database, Role: s.settings.Current.Role}
}

// NewFeed returns a feed for the definitions from Define. It must be closed before the session.
func (s *Session) NewFeed(ctx context.Context, writer subscriptions.FeedWriter, fail func(error)) *subscriptions.Feed {
	return s.engine.Subscriptions.NewFeed(ctx, s.subscriber(), writer, fail)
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
	if err := cmp.Or(f.stale, f.program.Authorize(f.request.Rights)); err != nil {
		return nil, err
	}
	d, err := commands.Define(f.command(), f.program.Statement.(*plan.Subscribe))
	if err != nil {
		return nil, err
	}
	// A feed has no FETCH for the timeout to cancel, so it bounds the query's runs.
	d.Query.Timeout = s.settings.Current.StatementTimeout
	return d, nil
}
