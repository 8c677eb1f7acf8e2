package engine

import (
	"context"

	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Argument is a parameter as the client sent it. Data is nil for NULL.
type Argument struct {
	Data   []byte
	Binary bool
}

func (a Argument) decode(env *types.Env, t *types.Type) (types.Value, error) {
	if a.Data == nil {
		return types.Null, nil
	}
	if a.Binary {
		return t.DecodeBinary(a.Data)
	}
	text := string(a.Data)
	if err := types.CheckText(text); err != nil {
		return types.Null, err
	}
	return t.Parse(env, text)
}

// Bind makes a portal. There must be an argument for each parameter, and an entry
// of binary for each column. As in PostgreSQL, a query takes its table locks and its
// snapshot now, and any other statement when it is executed.
func (s *Session) Bind(name string, statement *prepared.Statement, args []Argument, binary []bool) (err error) {
	defer s.engine.recoverInto(&err)
	s.txn.Begin()
	if name == "" {
		s.Portals.Close("")
	}
	if err := s.Portals.CheckFree(name); err != nil {
		return err
	}
	s.forgetInterrupt()
	ctx, cancel := s.statementContext()
	defer cancel()
	env := s.env()
	isQuery, err := revalidate(ctx, s, statement, &env)
	if err != nil {
		return statement.Place(err)
	}
	p := &portal.Portal{Statement: statement, Binary: binary, Arguments: make([]types.Value, len(args))}
	for i, arg := range args {
		p.Arguments[i], err = arg.decode(&env, statement.Params[i])
		if err != nil {
			return err
		}
	}
	if err := s.Portals.Add(name, p, s.txn.Current.Depth()); err != nil || !isQuery {
		return err
	}
	if err := openPortal(ctx, s, p); err != nil {
		s.Portals.Close(name)
		return statement.Place(err)
	}
	return nil
}

// revalidate brings a statement up to date with the catalog, and reports whether it is a query that writes nothing.
func revalidate(ctx context.Context, s *Session, p *prepared.Statement, env *types.Env) (isQuery bool, err error) {
	if p.Parsed == nil {
		return false, nil
	}
	request := s.request(ctx, withArguments(p, nil), env)
	request.DescribeOnly = true
	program, err := s.programFor(&request, p)
	if err != nil {
		return false, err
	}
	for i, t := range p.Params { // an enum may have gained labels
		p.Params[i] = request.Catalog.Current(t)
	}
	if program.Result == nil {
		return false, nil
	}
	return plan.IsQuery(program.Statement) && p.Columns != nil, p.CheckColumns(program.Result)
}

// planPortal gives a portal its frame.
func planPortal(ctx context.Context, s *Session, p *portal.Portal) (*frame, error) {
	f := s.newFrame(ctx, withArguments(p.Statement, p.Arguments), s.client)
	f.describe = p.CheckColumns
	if err := f.plan(p.Statement); err != nil {
		return nil, err
	}
	p.Execution = f
	return f, nil
}

// openPortal gives a query its locks and its snapshot.
func openPortal(ctx context.Context, s *Session, p *portal.Portal) error {
	f, err := planPortal(ctx, s, p)
	if err != nil {
		return err
	}
	if err := f.admit(); err != nil {
		return err
	}
	return f.open()
}

// Execute runs a portal until it completes or, if limit is positive, has sent that
// many rows. It reports whether it was suspended.
func (s *Session) Execute(p *portal.Portal, limit int64) (suspended bool, err error) {
	if p.Parsed == nil {
		return false, s.client.Complete("")
	}
	defer func() {
		if err != nil && !sqlerr.Is(err, sqlerr.InFailedTransaction) {
			p.Failed = true
		}
	}()
	defer s.engine.recoverInto(&err)
	s.txn.Begin() // a cursor WITH HOLD outlives its own
	s.forgetInterrupt()
	ctx, cancel := s.statementContext()
	defer cancel()
	if err := startPortal(ctx, s, p); err != nil {
		return false, p.Place(err)
	}
	count, done, err := p.Fetch(ctx, limit, func(row []types.Value) error {
		return s.client.Row(p.Execution.Env(), p.Columns, p.Binary, row)
	})
	if err != nil {
		return false, p.Place(err)
	}
	if !done {
		return true, nil
	}
	return false, s.client.Complete(p.Execution.CommandTag(count))
}

// startPortal makes a portal ready for an Execute.
func startPortal(ctx context.Context, s *Session, p *portal.Portal) error {
	inFailedBlock := s.txn.Current.Failed
	switch {
	case p.Failed && !inFailedBlock:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the portal cannot be run after it has failed")
	case p.Execution == nil:
		if _, err := planPortal(ctx, s, p); err != nil {
			return err
		}
	case inFailedBlock:
		return txn.ErrFailed
	case p.Columns == nil:
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the portal has already been run")
	case !p.Started:
		p.Execution.Resume(ctx)
	}
	p.Started = true
	return nil
}
