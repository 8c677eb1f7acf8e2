package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire/session/settings"
)

// ErrCanceled is the cause of an Interrupt that a user has asked for.
var ErrCanceled = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")

// roster finds the sessions that have a client. Its zero value is ready for use.
type roster struct {
	mu          sync.Mutex
	byProcessID map[int32]*connection
}

// connection is what never changes about a session with a client.
type connection struct {
	Login
	session *Session
	began   time.Time
	// ended is closed once the session has given up all that it held.
	ended chan struct{}
}

func (r *roster) add(s *Session, login Login) {
	s.ShowIdle()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byProcessID == nil {
		r.byProcessID = map[int32]*connection{}
	}
	r.byProcessID[login.ProcessID] = &connection{Login: login, session: s, began: s.activity.stateChange, ended: make(chan struct{})}
}

func (r *roster) remove(s *Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.byProcessID[s.processID]; c != nil {
		delete(r.byProcessID, s.processID)
		close(c.ended)
	}
}

func (r *roster) find(processID int32) *connection {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byProcessID[processID]
}

func (r *roster) all() []*connection {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.byProcessID), func(a, b *connection) int { return cmp.Compare(a.ProcessID, b.ProcessID) })
}

// Backends returns the host itself.
func (h host) Backends() functions.Backends { return h }

// signalled returns the connection that a function is to act on, or warns that there is none.
func (h host) signalled(processID int32) *connection {
	c := h.roster.find(processID)
	if c == nil {
		h.notify(settings.Warning, sqlerr.New(sqlerr.Warning, "PID %d is not a PostgreSQL backend process", processID))
	}
	return c
}

func (h host) CancelBackend(processID int32) (bool, error) {
	c := h.signalled(processID)
	if c == nil {
		return false, nil
	}
	if err := maySignal(h.call.Rights, c.Role, "cancel", "query"); err != nil {
		return false, err
	}
	c.session.Interrupt(ErrCanceled)
	return true, context.Cause(h.call.Cancel) // for it may have cancelled itself
}

func (h host) TerminateBackend(processID int32, timeout time.Duration) (bool, error) {
	c := h.signalled(processID)
	if c == nil {
		return false, nil
	}
	if err := maySignal(h.call.Rights, c.Role, "terminate", "process"); err != nil {
		return false, err
	}
	if c.Terminate(); timeout == 0 {
		return true, context.Cause(h.call.Cancel)
	}
	timer := h.Clock.NewTimer(timeout)
	defer timer.Stop()
	select {
	case <-c.ended:
		return true, nil
	case <-h.call.Cancel.Done():
		return false, context.Cause(h.call.Cancel)
	case <-timer.Chan():
		h.notify(settings.Warning, sqlerr.New(sqlerr.Warning, "backend with PID %d did not terminate within %d milliseconds", processID, timeout.Milliseconds()))
		return false, nil
	}
}
