package wire

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"math"
	"net"
	"sync"
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/wire/auth"
	"github.com/eddydb/eddy/wire/session"
)

// MaxConnections bounds the sessions open at once.
const MaxConnections = 10_000

const (
	// acceptPause follows a failure to accept, such as having run out of files.
	acceptPause = 100 * time.Millisecond
	// farewellTimeout is how long a client has to take its last message.
	farewellTimeout = time.Second
)

var errShutdown = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")

// Server serves the connections of one listener.
type Server struct {
	backend  *session.Backend
	options  Options
	lobby    lobby
	listener net.Listener
	ctx      context.Context
	shutdown context.CancelCauseFunc
	running  sync.WaitGroup

	mu            sync.Mutex
	byProcessID   map[int32]*conn
	lastProcessID int32
}

// Options may all be zero.
type Options struct {
	// Certificate offers TLS.
	Certificate *auth.Certificate
	// These take the place of the constants of the same names.
	StartupTimeout     time.Duration
	MaxUnauthenticated int
	MaxConnections     int
}

// Serve accepts connections until Close, and takes ownership of the listener.
func Serve(listener net.Listener, backend *session.Backend, options Options) *Server {
	s := &Server{backend: backend, options: options, listener: listener, byProcessID: map[int32]*conn{}, lobby: lobby{
		timeout: cmp.Or(options.StartupTimeout, StartupTimeout), capacity: cmp.Or(options.MaxUnauthenticated, MaxUnauthenticated), vacancy: make(chan struct{}, 1),
	}}
	s.ctx, s.shutdown = context.WithCancelCause(context.Background())
	s.running.Go(s.accept)
	return s
}

// Close ends every connection and rolls back its transaction.
func (s *Server) Close() error {
	err := s.listener.Close()
	s.shutdown(errShutdown)
	s.running.Wait()
	return err
}

func (s *Server) accept() {
	for {
		socket, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			s.backend.Logger.Warn("cannot accept a connection", "cause", err)
			time.Sleep(acceptPause)
			continue
		}
		s.running.Go(newConn(s, socket).serve)
	}
}

// register opens a connection's session, under a process ID that is not in use.
func (s *Server) register(c *conn, login session.Login) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.byProcessID) >= cmp.Or(s.options.MaxConnections, MaxConnections) {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already")
	}
	for login.ProcessID == 0 || s.byProcessID[login.ProcessID] != nil {
		s.lastProcessID = s.lastProcessID%math.MaxInt32 + 1
		login.ProcessID = s.lastProcessID
	}
	login.Address = c.socket.RemoteAddr().(*net.TCPAddr).AddrPort()
	login.Terminate = func() { c.terminate(errShutdown) }
	if c.session, err = s.backend.Open(c.ctx, login, c); err == nil {
		c.processID, s.byProcessID[login.ProcessID] = login.ProcessID, c
	}
	return err
}

func (s *Server) unregister(c *conn) {
	c.session.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byProcessID, c.processID)
}

func (s *Server) cancel(processID int32, secret []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.byProcessID[processID]; c != nil && subtle.ConstantTimeCompare(c.secret[:], secret) == 1 {
		c.session.Interrupt(session.ErrCanceled)
	}
}
