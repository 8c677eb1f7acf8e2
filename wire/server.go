package wire

import (
	"cmp"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire/auth"
)

const (
	// acceptPause follows a failure to accept, such as having run out of files.
	acceptPause = 100 * time.Millisecond
	// CloseTimeout is how long a client has to take its last message.
	CloseTimeout = time.Second
)

// ErrShutdown ends a connection that the server, or another session, has terminated.
var ErrShutdown = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")

// Server serves the connections of one listener.
type Server struct {
	engine   *engine.Engine
	options  Options
	tls      *tls.Config // nil without a certificate
	pending  *PendingLogins
	listener net.Listener
	ctx      context.Context
	shutdown context.CancelCauseFunc
	running  sync.WaitGroup

	mu          sync.Mutex
	byProcessID map[int32]*conn
}

// Options may all be zero, apart from Throttle.
type Options struct {
	// Throttle is shared by all of a server's ports.
	Throttle *auth.Throttle
	// Certificate offers TLS, and demands it beyond loopback unless TLSOptional is set.
	Certificate *auth.Certificate
	TLSOptional bool
	// These take the place of the constants of the same names.
	StartupTimeout     time.Duration
	MaxUnauthenticated int
}

// Serve accepts connections until Close, and takes ownership of the listener.
func Serve(listener net.Listener, e *engine.Engine, options Options) *Server {
	s := &Server{engine: e, options: options, listener: listener, byProcessID: map[int32]*conn{}, pending: NewPendingLogins(options)}
	s.tls = tlsConfig(options)
	s.ctx, s.shutdown = context.WithCancelCause(context.Background())
	s.running.Go(s.accept)
	return s
}

// Close ends every connection and rolls back its transaction.
func (s *Server) Close() error {
	err := s.listener.Close()
	s.shutdown(ErrShutdown)
	s.running.Wait()
	return err
}

func (s *Server) accept() {
	for {
		socket, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			s.engine.Logger.Warn("cannot accept a connection", "cause", err)
			time.Sleep(acceptPause)
			continue
		}
		s.running.Go(newConn(s, socket).serve)
	}
}

// register opens a connection's session.
func (s *Server) register(c *conn, login engine.Login) (err error) {
	login.Protocol = activity.Postgres
	login.Address = c.peer()
	login.ServerAddress = c.socket.LocalAddr().(*net.TCPAddr).AddrPort()
	if encrypted, ok := c.stream.(*tls.Conn); ok {
		login.TLS = new(encrypted.ConnectionState())
	}
	login.Terminate = func(cause error) { c.terminate(cmp.Or(cause, error(ErrShutdown))) }
	c.session, err = s.engine.Open(c.ctx, login, c)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byProcessID[c.session.ProcessID()] = c
	return nil
}

func (s *Server) unregister(c *conn) {
	defer c.session.Close() // only then may another session have its process ID
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byProcessID, c.session.ProcessID())
}

func (s *Server) cancel(processID int32, secret []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.byProcessID[processID]; c != nil && subtle.ConstantTimeCompare(c.secret[:], secret) == 1 {
		c.session.Interrupt(activity.ErrCanceled)
	}
}
