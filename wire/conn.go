package wire

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime/debug"
	"time"

	"github.com/jackc/pgproto3/v2"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/sql/sqlerr"
)

var (
	errIdleInTransaction = sqlerr.New(sqlerr.IdleInTransactionTimeout, "terminating connection due to idle-in-transaction timeout")
	errClientGone        = sqlerr.New(sqlerr.ConnectionFailure, "connection to client lost")
)

// conn is one client's connection, served by one goroutine.
type conn struct {
	server *Server
	// ctx ends when the server shuts down, or another session terminates this one.
	ctx       context.Context
	terminate context.CancelCauseFunc

	// stream is the socket, or TLS over it.
	socket, stream net.Conn
	in             frames
	// out holds the messages not yet sent, and broken the error that ended sending.
	out    []byte
	broken error

	endPending func()
	session    *engine.Session
	secret     [4]byte
	// skipping is set from an error in the extended protocol until the next Sync.
	skipping bool
	// idle is set from a ReadyForQuery until the next message.
	idle bool
}

func newConn(server *Server, socket net.Conn) *conn {
	c := &conn{server: server, socket: socket, stream: socket, in: frames{bufio.NewReaderSize(socket, bufferSize)}}
	c.ctx, c.terminate = context.WithCancelCause(server.ctx)
	c.endPending = server.pending.Enter(c.terminate)
	return c
}

func (c *conn) serve() {
	defer c.endPending()
	defer func() { _ = c.stream.Close() }()
	defer c.terminate(nil)
	defer context.AfterFunc(c.ctx, func() {
		_ = c.socket.SetReadDeadline(time.Now())
		_ = c.socket.SetWriteDeadline(time.Now().Add(CloseTimeout))
	})()
	err := c.serveMessages()
	if c.session != nil {
		c.server.unregister(c)
	}
	if c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	}
	if fatal, ok := errors.AsType[*sqlerr.Error](err); ok {
		_ = c.socket.SetWriteDeadline(time.Now().Add(CloseTimeout))
		c.send(errorResponse("FATAL", fatal, ""))
		_ = c.flush() // the connection ends either way
	}
}

// serveMessages returns why the connection ends. A panic that no statement has contained
// ends it too, and no other.
func (c *conn) serveMessages() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.engine.Logger.Error("a connection panicked", "cause", cause, "stack", string(debug.Stack()))
			err = sqlerr.New(sqlerr.InternalError, "internal error: %v", cause)
		}
	}()
	err = c.startup()
	for err == nil {
		err = c.serveMessage()
	}
	return err
}

// setReadDeadline never puts off the one that a shutdown has set.
func (c *conn) setReadDeadline(deadline time.Time) {
	_ = c.socket.SetReadDeadline(deadline) // if the socket is closed, the read says so
	if c.ctx.Err() != nil {
		_ = c.socket.SetReadDeadline(time.Now())
	}
}

// serveMessage handles the next message. An error ends the connection.
func (c *conn) serveMessage() error {
	kind, body, err := c.receive()
	if err != nil {
		return err
	}
	switch kind {
	case 'X':
		return io.EOF
	case 'S':
		c.skipping = false
		c.report(c.session.Sync(), "")
		return c.ready()
	case 'H':
		return c.flush()
	case 'Q':
		if err := handle(c, body, c.query); err != nil || c.skipping {
			return err
		}
		return c.ready()
	case 'P':
		return handle(c, body, c.parse)
	case 'B':
		return handle(c, body, c.bind)
	case 'D':
		return handle(c, body, c.describe)
	case 'E':
		return handle(c, body, c.execute)
	case 'C':
		return handle(c, body, c.close)
	case 'F':
		if c.skipping {
			return nil
		}
		c.report(sqlerr.Unsupported("the function call protocol"), "")
		return c.ready()
	case 'd', 'c', 'f': // as in PostgreSQL, what is left of a COPY is dropped
		return nil
	}
	return errProtocol("invalid frontend message type %d", kind)
}

// handle decodes a message and, unless it is to be skipped, passes it to its handler.
func handle[M any, P interface {
	*M
	pgproto3.FrontendMessage
}](c *conn, body []byte, handler func(P)) error {
	message := P(new(M))
	if err := decode(message, body); err != nil {
		return err
	}
	if !c.skipping {
		handler(message)
	}
	return c.flushIfFull()
}

func (c *conn) receive() (kind byte, body []byte, err error) {
	if c.ctx.Err() != nil {
		return 0, nil, ErrShutdown
	}
	var deadline time.Time
	if timeout := c.session.IdleTimeout(); timeout > 0 && c.idle {
		deadline = time.Now().Add(timeout)
		c.setReadDeadline(deadline)
		defer c.setReadDeadline(time.Time{})
	}
	if err = c.relayNotifications(deadline); err == nil {
		kind, body, err = c.in.next()
	}
	c.idle = false
	if errors.Is(err, os.ErrDeadlineExceeded) && !deadline.IsZero() {
		err = errIdleInTransaction
	}
	return kind, body, err
}

func (c *conn) query(m *pgproto3.Query) {
	c.session.ShowActive(m.String)
	c.report(c.session.Query(m.String), m.String)
}

// report fails the statement if there is an error, whose position is in sql.
func (c *conn) report(err error, sql string) {
	if err == nil {
		return
	}
	c.session.Fail()
	failure := sqlerr.From(err)
	if failure.Code == sqlerr.CannotConnectNow { // so that a pool goes to another node
		c.terminate(failure.Unplaced())
	}
	if !sqlerr.Is(context.Cause(c.ctx), failure.Code) { // or else it is sent as FATAL
		c.send(errorResponse("ERROR", failure, sql))
	}
}

func (c *conn) reportSettings() {
	c.session.ReportSettings(func(name, value string) { c.send(&pgproto3.ParameterStatus{Name: name, Value: value}) })
}

func (c *conn) ready() error {
	if c.ctx.Err() != nil {
		return ErrShutdown
	}
	if err := c.sendNotifications(); err != nil {
		return err
	}
	c.reportSettings()
	c.session.ShowIdle()
	c.idle = true
	c.send(&pgproto3.ReadyForQuery{TxStatus: byte(c.session.Status())})
	return c.flush()
}

// unwatchedWait is how long a statement waits before Idle goes to any trouble.
const unwatchedWait = 5 * time.Millisecond

// Idle implements engine.Client. Only a read shows that the client has gone, so it
// peeks past whatever the client has sent ahead.
func (c *conn) Idle() (busy func()) {
	done := make(chan struct{})
	watch := time.AfterFunc(unwatchedWait, func() {
		defer close(done)
		var err error
		for err == nil && c.in.Buffered() < c.in.Size() {
			_, err = c.in.Peek(c.in.Buffered() + 1)
		}
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			c.session.Interrupt(errClientGone)
		}
	})
	return func() {
		if watch.Stop() {
			return
		}
		c.setReadDeadline(time.Now())
		<-done
		c.setReadDeadline(time.Time{})
	}
}
