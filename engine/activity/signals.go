package activity

import (
	"context"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// ErrCanceled is the cause of an Interrupt that a user has asked for.
var ErrCanceled = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")

// signal is something that one session does to another, in the words of PostgreSQL's messages.
type signal struct{ verb, participle, object string }

var (
	cancel    = signal{"cancel", "canceled", "query"}
	terminate = signal{"terminate", "terminated", "process"}
)

// check refuses a role that may not send the signal to a process.
func (s signal) check(rights *schema.Rights, target *Process) error {
	if rights.Of(target.Role).Superuser && !rights.Superuser {
		return sqlerr.Denied("must be a superuser to %s superuser %s", s.verb, s.object)
	}
	if !rights.ActsAs(target.Role) && !rights.ActsAs(schema.SignalBackend) {
		return sqlerr.Denied("must be a member of the role whose %s is being %s or member of pg_signal_backend", s.object, s.participle)
	}
	return nil
}

// Backends implements functions.Backends for one statement.
type Backends struct {
	Registry *Registry
	Call     *functions.Context
	Warn     func(*sqlerr.Error)
}

// target returns the process that is to get a signal. If there is none, it warns and returns nil.
func (s Backends) target(id int32, signal signal) (*Process, error) {
	if s.Call.SharesRole() {
		return nil, sqlerr.Denied("a token's holder cannot %s a %s", signal.verb, signal.object)
	}
	p := s.Registry.find(id)
	if p == nil {
		s.Warn(sqlerr.New(sqlerr.Warning, "PID %d is not a PostgreSQL backend process", id))
		return nil, nil
	}
	if err := signal.check(s.Call.Rights, p); err != nil {
		return nil, err
	}
	return p, nil
}

// CancelBackend is pg_cancel_backend.
func (s Backends) CancelBackend(id int32) (bool, error) {
	p, err := s.target(id, cancel)
	if p == nil {
		return false, err
	}
	p.Interrupt(ErrCanceled)
	return true, context.Cause(s.Call.Cancel) // for it may have cancelled itself
}

// TerminateBackend is pg_terminate_backend.
func (s Backends) TerminateBackend(id int32, timeout time.Duration) (bool, error) {
	p, err := s.target(id, terminate)
	if p == nil {
		return false, err
	}
	p.Terminate(nil)
	if timeout == 0 {
		return true, context.Cause(s.Call.Cancel)
	}
	timer := s.Registry.clock.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-p.ended:
		return true, nil
	case <-s.Call.Cancel.Done():
		return false, context.Cause(s.Call.Cancel)
	case <-timer.Chan():
		s.Warn(sqlerr.New(sqlerr.Warning, "backend with PID %d did not terminate within %d milliseconds", id, timeout.Milliseconds()))
		return false, nil
	}
}
