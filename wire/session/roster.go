package session

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire/session/settings"
)

// ErrCanceled is the cause of an Interrupt that a user has asked for.
var ErrCanceled = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")

// MaxConnections is the usual Backend.MaxConnections.
const MaxConnections = 10_000

// Protocol is how a client is connected.
type Protocol string

// The protocols. Console is one request of the console's for a listing.
const Postgres, EventStream, WebSocket, Console Protocol = "postgres", "sse", "websocket", "console"

// roster finds the sessions that have a client. Its zero value is ready for use.
type roster struct {
	mu          sync.Mutex
	byProcessID map[int32]*connection
	lastID      int32
}

// connection is what never changes about a session with a client.
type connection struct {
	Login
	session *Session
	began   time.Time
	// ended is closed once the session has given up all that it held.
	ended chan struct{}
}

// add gives a session a process ID that is not in use.
func (r *roster) add(s *Session, login Login) error {
	s.ShowIdle()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byProcessID == nil {
		r.byProcessID = map[int32]*connection{}
	} else if len(r.byProcessID) >= cmp.Or(s.MaxConnections, MaxConnections) {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already")
	}
	for s.processID == 0 || r.byProcessID[s.processID] != nil {
		r.lastID = r.lastID%math.MaxInt32 + 1
		s.processID = r.lastID
	}
	r.byProcessID[s.processID] = &connection{Login: login, session: s, began: s.activity.stateChange, ended: make(chan struct{})}
	return nil
}

// ProcessID returns the number by which other sessions know this one.
func (s *Session) ProcessID() int32 { return s.processID }

// Connections counts the sessions that have a client.
func (b *Backend) Connections() map[Protocol]int {
	counts := map[Protocol]int{}
	for _, c := range b.roster.all() {
		counts[c.Protocol]++
	}
	return counts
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
	return slices.SortedFunc(maps.Values(r.byProcessID), func(a, b *connection) int { return cmp.Compare(a.session.processID, b.session.processID) })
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
	if c.Terminate(nil); timeout == 0 {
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
