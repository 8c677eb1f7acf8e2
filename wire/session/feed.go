package session

import (
	"cmp"
	"context"
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions"
)

// NewFeed returns a feed for the definitions from Define. It must be closed before the session.
func (s *Session) NewFeed(ctx context.Context, outlet subscriptions.Outlet, fail func(error)) *subscriptions.Feed {
	return s.Subscriptions.NewFeed(ctx, s.owner(), outlet, fail)
}

// DatabaseID returns the database to which the session is connected.
func (s *Session) DatabaseID() schema.ID { return s.database }

// Zone returns the session's time zone.
func (s *Session) Zone() *time.Location { return s.settings.Zone }

// Define plans and checks a SUBSCRIBE, which sql must be, and returns the subscription that it
// would make. It needs no Fail, and must not be called in a transaction.
func (s *Session) Define(sql string, args []Argument) (_ *subscriptions.Definition, err error) {
	defer s.CloseStatement("")
	defer s.rollback()
	defer s.contain(&err)
	if err := s.Prepare("", sql, nil, nil); err != nil {
		return nil, err
	}
	prepared := s.statements[""]
	if len(args) != len(prepared.Params) {
		return nil, sqlerr.New(sqlerr.ProtocolViolation, "the query has %d parameters, but %d were given", len(prepared.Params), len(args))
	} else if err := s.Bind("", prepared, args, nil); err != nil {
		return nil, err
	}
	ctx, cancel := s.statementContext()
	defer cancel()
	portal := s.portals[""]
	if err := s.startPortal(ctx, portal); err != nil {
		return nil, err
	}
	r := portal.run
	if err := cmp.Or(r.stale, r.program.Authorize(r.request.Rights)); err != nil {
		return nil, err
	}
	d, err := r.definition(r.program.Statement.(*plan.Subscribe))
	if err != nil {
		return nil, err
	}
	// A feed has no FETCH for the timeout to cancel, so it bounds the query's runs.
	d.Query.Timeout = s.settings.StatementTimeout
	return d, nil
}
