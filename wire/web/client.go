package web

import (
	"cmp"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/wire"
)

// HeartbeatInterval is how often a client is shown that its connection is alive.
const HeartbeatInterval = 15 * time.Second

// login is what a client gives to get a session.
type login struct {
	credentials
	Database string `json:"database"`
}

// openSession logs a request in. Its socket ends if that login ceases to hold.
func (s *Server) openSession(r *http.Request, protocol activity.Protocol, given login, output engine.Client) (*engine.Session, error) {
	who, err := s.authenticate(r, given.credentials)
	if err != nil {
		return nil, err
	}
	socket := socketOf(r.Context())
	socket.endPending()
	connection := activity.Connection{
		Protocol:      protocol,
		Address:       socket.peer(),
		ServerAddress: socket.LocalAddr().(*net.TCPAddr).AddrPort(),
		TLS:           r.TLS,
		Terminate:     func(cause error) { socket.terminate(cmp.Or(cause, error(wire.ErrShutdown))) },
	}
	database := cmp.Or(given.Database, schema.DefaultDatabaseName)
	opened, err := s.engine.Open(r.Context(), engine.Login{Connection: connection, Role: who.Role, Database: database}, output)
	if err != nil {
		return nil, err
	}
	if err := s.admissions.admit(socket, who, opened.DatabaseID()); err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

// writer is one protocol's way of writing to a client.
type writer interface {
	subscriptions.FeedWriter
	// heartbeat may be called during any of the other methods.
	heartbeat() error
}

// client is a session and its subscriptions.
type client struct {
	socket  *socket
	session *engine.Session
	feed    *subscriptions.Feed
	beating sync.Mutex // held during a heartbeat
	beat    clockwork.Timer
}

// newClient takes ownership of the session.
func (s *Server) newClient(r *http.Request, opened *engine.Session, out writer) *client {
	c := &client{socket: socketOf(r.Context()), session: opened}
	c.feed = opened.NewFeed(r.Context(), admittedWriter{out, c.socket.admission}, c.socket.terminate)
	c.beating.Lock()
	defer c.beating.Unlock()
	c.beat = s.engine.Clock.AfterFunc(HeartbeatInterval, func() {
		c.beating.Lock()
		defer c.beating.Unlock()
		if c.socket.ctx.Err() == nil && out.heartbeat() == nil {
			c.beat.Reset(HeartbeatInterval)
		}
	})
	return c
}

func (c *client) subscribe(id int64, request *subscribeRequest) error {
	after, err := request.resumesAfter()
	if err != nil {
		return err
	}
	defer c.session.ShowIdle()
	d, err := c.define(request)
	if err == nil && request.Sort != nil {
		d, err = c.defineSorted(*request, d)
	}
	if err != nil {
		return err
	}
	d.ID = id
	return c.feed.Add(d, after)
}

func (c *client) define(request *subscribeRequest) (*subscriptions.Definition, error) {
	statement, err := request.statement()
	if err != nil {
		return nil, err
	}
	c.session.ShowActive(statement)
	d, err := c.session.Define(statement, request.arguments())
	if err != nil {
		return nil, request.place(err, statement)
	}
	if d.RowLevel() && request.Query != "" {
		return nil, sqlerr.Unsupported("subscribing to anything but a SELECT")
	}
	return d, nil
}

// defineSorted carries out a request's Sort, given the definition of its query as written.
func (c *client) defineSorted(request subscribeRequest, written *subscriptions.Definition) (_ *subscriptions.Definition, err error) {
	if written.RowLevel() {
		return nil, sqlerr.Unsupported("sorting change events")
	}
	request.Query, err = sorted(&written.Query, request.Sort)
	if err != nil {
		return nil, err
	}
	d, err := c.define(&request)
	if err != nil {
		return nil, sqlerr.From(err).Unplaced() // the client has not seen this text
	}
	return d, nil
}

// close ends the socket, for a cause unless it has one. Nothing is written to the client afterwards.
func (c *client) close(cause error) {
	c.socket.terminate(cause)
	c.feed.Close()
	c.session.Close()
	c.beating.Lock()
	defer c.beating.Unlock()
	c.beat.Stop()
}
