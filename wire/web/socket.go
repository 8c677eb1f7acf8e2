package web

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/eddydb/eddy/wire"
)

// StallTimeout is how long a client may take over the next stallBytes that are sent to it.
const StallTimeout, stallBytes = time.Minute, 64 << 10

var errSocketClosed = errors.New("the socket has been closed")

// socket is a client's connection, beneath TLS.
type socket struct {
	net.Conn
	// Once ctx has ended, the socket has wire.CloseTimeout left.
	ctx        context.Context
	terminate  context.CancelCauseFunc
	endPending func()
	// admission is nil until the socket has a session.
	admission *admission
}

type socketListener struct {
	net.Listener
	ctx     context.Context
	pending *wire.PendingLogins
}

func (l *socketListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	s := &socket{Conn: conn}
	s.ctx, s.terminate = context.WithCancelCause(l.ctx)
	s.endPending = l.pending.Enter(s.terminate)
	context.AfterFunc(s.ctx, func() {
		s.endPending()
		if !errors.Is(context.Cause(s.ctx), errSocketClosed) {
			time.AfterFunc(wire.CloseTimeout, func() { _ = conn.Close() })
		}
	})
	return s, nil
}

func (s *socket) Write(data []byte) (written int, err error) {
	for chunk := range slices.Chunk(data, stallBytes) {
		_ = s.SetWriteDeadline(time.Now().Add(StallTimeout)) // if the socket is closed, the write says so
		n, err := s.Conn.Write(chunk)
		written += n
		if err != nil {
			s.terminate(err)
			return written, err
		}
	}
	return written, nil
}

// CloseWrite lets net/http refuse a request that it has not read, without a reset that would lose the answer.
func (s *socket) CloseWrite() error {
	if conn, ok := s.Conn.(interface{ CloseWrite() error }); ok {
		return conn.CloseWrite()
	}
	return nil
}

func (s *socket) Close() error {
	s.terminate(errSocketClosed)
	return s.Conn.Close()
}

type socketKey struct{}

// socketContext has a connection's request end with its socket, and find it through socketOf.
func socketContext(_ context.Context, conn net.Conn) context.Context {
	if encrypted, ok := conn.(*tls.Conn); ok {
		conn = encrypted.NetConn()
	}
	s := conn.(*socket)
	return context.WithValue(s.ctx, socketKey{}, s)
}

func socketOf(request context.Context) *socket { return request.Value(socketKey{}).(*socket) }

func (s *socket) peer() netip.AddrPort { return s.RemoteAddr().(*net.TCPAddr).AddrPort() }
