package session

import (
	"context"
	"errors"
	"iter"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Portal is a prepared statement with its parameters, ready to run. It lasts no
// longer than its transaction.
type Portal struct {
	*Prepared
	// Binary says for each column whether it is sent in binary.
	Binary []bool

	params []types.Value
	size   int // towards MaxPortalBytes
	// depth is the number of savepoints that were in force when it was made.
	depth         int
	run           *run    // from Bind for a query, and from its first Execute for any other statement
	cursor        *cursor // if it was made by DECLARE
	started, done bool
	// failed is set once an Execute has, which a portal older than a savepoint outlives.
	failed bool
	// next and stop are set while it is suspended, and err once it has then ended.
	next func() ([]types.Value, bool)
	stop func()
	err  error
	// interrupt ends the context of a run that can be suspended.
	interrupt context.CancelCauseFunc
}

// Argument is a parameter as the client sent it. Data is nil for NULL.
type Argument struct {
	Data   []byte
	Binary bool
}

// Bind makes a portal. There must be an argument for each parameter, and an entry
// of binary for each column. As in PostgreSQL, a query takes its table locks and its
// snapshot now, and any other statement when it is executed.
func (s *Session) Bind(name string, p *Prepared, args []Argument, binary []bool) (err error) {
	defer s.contain(&err)
	s.begin()
	if name == "" {
		s.ClosePortal("")
	} else if s.portals[name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, "cursor \"%s\" already exists", name)
	}
	s.forgetInterrupt()
	ctx, cancel := s.statementContext()
	defer cancel()
	env := s.env()
	isQuery, err := s.revalidate(ctx, p, &env)
	if err != nil {
		return p.place(err)
	}
	portal := &Portal{Prepared: p, Binary: binary, params: make([]types.Value, len(args)), depth: len(s.tx.savepoints)}
	for i, arg := range args {
		if portal.params[i], err = arg.decode(&env, p.Params[i]); err != nil {
			return err
		}
	}
	if err := s.keepPortal(name, portal); err != nil || !isQuery {
		return err
	}
	if err := s.openPortal(ctx, portal); err != nil {
		s.ClosePortal(name)
		return p.place(err)
	}
	return nil
}

// revalidate brings a statement up to date with the catalog, and reports whether it is a query that writes nothing.
func (s *Session) revalidate(ctx context.Context, p *Prepared, env *types.Env) (isQuery bool, err error) {
	if p.statement == nil {
		return false, nil
	}
	request := s.request(ctx, p.statement, p.Params, env)
	request.DescribeOnly = true
	request.ParamDomains = p.paramDomains
	program, err := s.plan(p, request)
	if err != nil {
		return false, err
	}
	for i, t := range p.Params { // an enum may have gained labels
		p.Params[i] = request.Catalog.Current(t)
	}
	if program.Result == nil {
		return false, nil
	}
	_, isQuery = program.Statement.(*plan.Query)
	return isQuery && p.Columns != nil && program.Rules == nil, p.checkColumns(program.Result)
}

// openPortal gives a query its locks and its snapshot.
func (s *Session) openPortal(ctx context.Context, p *Portal) error {
	if err := s.planPortal(ctx, p); err != nil {
		return err
	}
	s.tx.SetLockTimeout(s.settings.LockTimeout)
	if err := p.run.check(); err != nil {
		return err
	}
	return p.run.open()
}

func (a Argument) decode(env *types.Env, t *types.Type) (types.Value, error) {
	if a.Data == nil {
		return types.Null, nil
	} else if a.Binary {
		return t.DecodeBinary(a.Data)
	}
	text := string(a.Data)
	if err := types.CheckText(text); err != nil {
		return types.Null, err
	}
	return t.Parse(env, text)
}

// Portal returns a portal.
func (s *Session) Portal(name string) (*Portal, error) {
	if p := s.portals[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidCursorName, "portal \"%s\" does not exist", name)
}

// closePortals drops those made with at least depth savepoints in force.
func (s *Session) closePortals(depth int) {
	for name, p := range s.portals {
		if p.depth >= depth {
			s.ClosePortal(name)
		}
	}
}

// release gives up the snapshot and the memory of a portal's run.
func (p *Portal) release() {
	if p.stop != nil {
		p.stop()
	}
	if p.run != nil {
		p.run.execution.Close()
	}
}

// CheckDescribable refuses to describe a result in a failed transaction, as PostgreSQL does.
func (s *Session) CheckDescribable(columns []plan.ResultColumn) error {
	if columns != nil && s.Status() == Failed {
		return errFailedTransaction
	}
	return nil
}

// Execute runs a portal until it completes or, if limit is positive, has sent that
// many rows. It reports whether it was suspended.
func (s *Session) Execute(p *Portal, limit int64) (suspended bool, err error) {
	if p.statement == nil {
		return false, s.client.Complete("")
	}
	defer func() { p.failed = p.failed || err != nil && !sqlerr.Is(err, sqlerr.InFailedTransaction) }()
	defer s.contain(&err)
	s.forgetInterrupt()
	ctx, cancel := s.statementContext()
	defer cancel()
	if p.failed && !s.tx.failed {
		err = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the portal cannot be run after it has failed")
	} else {
		err = s.startPortal(ctx, p)
	}
	if err != nil {
		return false, p.place(err)
	}
	var count int64
	switch {
	case p.done:
	case p.next == nil && (limit <= 0 || p.Columns == nil):
		p.run.emit, p.done = p.send, true
		count, err = p.run.execute()
	default:
		defer p.advanceUnder(ctx)()
		count, err = p.pull(limit)
	}
	if err != nil || !p.done {
		return err == nil, p.place(err)
	}
	return false, s.client.Complete(p.run.commandTag(count))
}

// startPortal makes a portal ready for an Execute.
func (s *Session) startPortal(ctx context.Context, p *Portal) error {
	if p.run == nil {
		err := s.planPortal(ctx, p)
		p.started = err == nil
		return err
	}
	if err := s.admit(p.run.program.Statement); err != nil {
		return err
	}
	if p.Columns == nil {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the portal has already been run")
	}
	if !p.started {
		p.started = true
		p.run.resume(ctx)
	}
	return nil
}

// resume gives a run that Bind has opened the context and the settings of its Execute.
func (r *run) resume(ctx context.Context) {
	who := r.who()
	r.call.Cancel, r.request.Cancel = ctx, ctx
	r.call.Env = r.env()
	r.call.SearchPath = r.temporary.within(who.path)
	r.call.Rights, r.call.SessionUser = who.rights, who.user
}

func (s *Session) planPortal(ctx context.Context, p *Portal) (err error) {
	r := s.newRun(ctx, p.statement, p.Params, p.params)
	r.request.ParamDomains = p.paramDomains
	r.start = p.checkColumns
	if r.program, err = s.plan(p.Prepared, r.request); err == nil {
		p.run = r
	}
	return err
}

func (p *Portal) send(values []types.Value) error {
	return p.run.client.Row(&p.run.call.Env, p.Columns, p.Binary, values)
}

// advanceUnder lets a statement's context interrupt the run, until detach is called. The run has a
// context of its own, since what it has begun, such as a scan's readers, outlasts that statement.
func (p *Portal) advanceUnder(statement context.Context) (detach func() bool) {
	if p.interrupt == nil {
		p.run.call.Cancel, p.interrupt = context.WithCancelCause(context.Background())
	}
	return context.AfterFunc(statement, func() { p.interrupt(context.Cause(statement)) })
}

var errPortalClosed = errors.New("the portal was closed")

// pull runs the statement as a coroutine, so that it can stop between two rows.
func (p *Portal) pull(limit int64) (count int64, err error) {
	if p.next == nil {
		p.run.suspendable = true
		p.next, p.stop = iter.Pull(func(yield func([]types.Value) bool) {
			defer p.run.contain(&p.err)
			p.run.emit = func(values []types.Value) error {
				if !yield(values) {
					return errPortalClosed
				}
				return nil
			}
			_, p.err = p.run.execute()
		})
	}
	for ; limit <= 0 || count < limit; count++ {
		values, ok := p.next()
		if !ok {
			p.done = true
			return count, p.err
		}
		if err := p.send(values); err != nil {
			return count, err
		}
	}
	return count, nil
}
