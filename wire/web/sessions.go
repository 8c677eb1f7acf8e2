package web

import (
	"cmp"
	"net"
	"net/http"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/idempotency"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire"
)

// webSession is a socket's session, and what it takes to open that again for another token.
type webSession struct {
	// Session is nil if that has failed.
	*engine.Session
	server *Server
	socket *socket
	login  engine.Login
	output engine.Client
	user   *user // nil but for the holder of a JSON Web Token
}

// openSession gives a request its session, which must be closed. Its socket ends if its login ceases to hold.
func (s *Server) openSession(
	r *http.Request, protocol activity.Protocol, who identity, database string, output engine.Client,
) (_ *webSession, err error) {
	socket := socketOf(r.Context())
	socket.endPending()
	opened := &webSession{server: s, socket: socket, output: output}
	opened.login.Database = cmp.Or(database, schema.DefaultDatabaseName)
	opened.login.Connection = activity.Connection{
		Protocol:      protocol,
		Address:       socket.peer(),
		ServerAddress: socket.LocalAddr().(*net.TCPAddr).AddrPort(),
		TLS:           r.TLS,
		Terminate:     func(cause error) { socket.terminate(cmp.Or(cause, error(wire.ErrShutdown))) },
	}
	if who.jwt != nil {
		opened.user, err = s.users.connect(who.user())
		if err != nil {
			return nil, err
		}
		opened.login.Quota = &opened.user.sessions
	}
	err = opened.open(who)
	if err == nil {
		err = s.admissions.admit(socket, who, opened.DatabaseID())
	}
	if err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

func (s *webSession) open(who identity) (err error) {
	s.login.Role, s.login.Claims = who.session()
	s.Session, err = s.server.engine.Open(s.socket.ctx, s.login, s.output)
	return err
}

// reopen replaces the session with one for another login, which has that role's settings and nothing of the old one.
func (s *webSession) reopen(who identity) error {
	database := s.DatabaseID()
	s.Session.Close() // first, or a role at its limit of connections could not refresh
	if err := s.open(who); err != nil {
		return err
	}
	if s.DatabaseID() != database {
		return activity.ErrDatabaseDropped
	}
	return nil
}

func (s *webSession) identity() *identity { return s.socket.admission.who.Load() }

// Close also ends the user's connection.
func (s *webSession) Close() {
	if s.Session != nil {
		s.Session.Close()
	}
	s.user.disconnect()
}

// call completes a request, and carries it out within the user's quotas.
func (s *webSession) call(request engine.APICall, numbers scalar) (answer idempotency.Answer, err error) {
	if err := s.socket.admission.confirm(); err != nil {
		return answer, err
	}
	if err := s.user.admitCall(); err != nil {
		return answer, err
	}
	request.User = s.identity().user()
	request.QuoteNumbers = string(numbers) == "strings"
	if numbers != nil && !request.QuoteNumbers && string(numbers) != "json" {
		return answer, sqlerr.New(sqlerr.InvalidParameterValue, "numbers must be \"json\" or \"strings\"")
	}
	clock := s.server.engine.Clock
	began := clock.Now()
	answer, err = s.Call(request)
	_ = s.user.spend(clock.Since(began)) // it is the next call that is refused
	return answer, err
}
