package session

import (
	"context"
	"errors"
	"iter"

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
	depth  int
	run    *run    // once started
	cursor *cursor // if it was made by DECLARE
	done   bool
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
// of binary for each column.
func (s *Session) Bind(name string, p *Prepared, args []Argument, binary []bool) (err error) {
	defer s.contain(&err)
	s.begin()
	if name == "" {
		s.ClosePortal("")
	} else if s.portals[name] != nil {
		return sqlerr.New(sqlerr.DuplicateCursor, "cursor \"%s\" already exists", name)
	}
	env := s.env()
	if p.statement != nil {
		s.forgetInterrupt()
		ctx, cancel := s.statementContext()
		defer cancel()
		request := s.request(ctx, p.statement, p.Params, &env)
		request.DescribeOnly = true
		program, err := s.plan(p, request)
		if err == nil && program.Result != nil {
			err = p.checkColumns(program.Result)
		}
		if err != nil {
			return p.place(err)
		}
		for i, t := range p.Params { // an enum may have gained labels
			p.Params[i] = request.Catalog.Current(t)
		}
	}
	portal := &Portal{Prepared: p, Binary: binary, params: make([]types.Value, len(args)), depth: len(s.tx.savepoints)}
	for i, arg := range args {
		if portal.params[i], err = arg.decode(&env, p.Params[i]); err != nil {
			return err
		}
	}
	return s.keepPortal(name, portal)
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
	} else if p.run == nil {
		err = s.startPortal(ctx, p)
	} else if err = s.admit(p.run.program.Statement); err == nil && p.Columns == nil {
		err = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the portal has already been run")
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

func (s *Session) startPortal(ctx context.Context, p *Portal) (err error) {
	r := s.newRun(ctx, p.statement, p.Params, p.params)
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
