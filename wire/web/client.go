package web

import (
	"net/http"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/wire/webtoken"
)

// HeartbeatInterval is how often a client is shown that its connection is alive.
const HeartbeatInterval = 15 * time.Second

// login is what a client gives to get a session.
type login struct {
	credentials
	Database string   `json:"database"`
	As       *persona `json:"as"`
}

// writer is one protocol's way of writing to a client.
type writer interface {
	subscriptions.FeedWriter
	// heartbeat may be called during any of the other methods.
	heartbeat() error
}

// client is a session and its subscriptions.
type client struct {
	request *http.Request
	socket  *socket
	session *webSession
	feed    *subscriptions.Feed
	beating sync.Mutex // held during a heartbeat
	beat    clockwork.Timer
}

// newClient logs a request in. The client must be closed.
func (s *Server) newClient(r *http.Request, protocol activity.Protocol, given login, out writer) (*client, error) {
	who, err := s.authenticate(r, given.credentials)
	if err == nil {
		who, err = s.impersonate(who, given.As)
	}
	if err != nil {
		return nil, err
	}
	opened, err := s.openSession(r, protocol, who, given.Database, engine.NoClient{})
	if err != nil {
		return nil, err
	}
	if err := opened.user.admitStarts(1); err != nil {
		opened.Close()
		return nil, err
	}
	var quota *live.Quota
	if opened.user != nil {
		quota = &opened.user.queries
	}
	c := &client{request: r, socket: opened.socket, session: opened}
	admitted := admittedWriter{out, c.socket.admission}
	c.feed = s.engine.Subscriptions.NewFeed(r.Context(), opened.Subscriber(), quota, admitted, c.socket.terminate)
	c.beating.Lock()
	defer c.beating.Unlock()
	c.beat = s.engine.Clock.AfterFunc(HeartbeatInterval, func() {
		c.beating.Lock()
		defer c.beating.Unlock()
		if c.socket.ctx.Err() == nil && out.heartbeat() == nil {
			c.beat.Reset(HeartbeatInterval)
		}
	})
	return c, nil
}

func (c *client) subscribe(id int64, request *subscribeRequest) error {
	if err := request.check(); err != nil {
		return err
	}
	after, err := request.resumesAfter()
	if err != nil {
		return err
	}
	if err := c.session.user.admitSubscription(); err != nil {
		return err
	}
	from := &origin{session: c.session, request: *request}
	err = c.feed.Add(id, from, after)
	if err != nil {
		from.Release()
	}
	return err
}

// refresh has the connection go by a newer token of the same user. An error ends it.
func (c *client) refresh(token string, announce func() error) error {
	old := c.session.identity().jwt
	if old == nil || !webtoken.IsToken(token) {
		return sqlerr.New(sqlerr.InvalidAuthorization, "only a JSON Web Token can be refreshed, and only with another")
	}
	if err := c.session.user.admitStarts(1 + c.feed.Len()); err != nil {
		return err
	}
	who, err := c.session.server.authenticate(c.request, credentials{Token: token})
	if err != nil {
		return err
	}
	if who.jwt.Issuer != old.Issuer || who.jwt.Subject != old.Subject {
		return sqlerr.New(sqlerr.InvalidAuthorization, "the token is another user's").WithHint("Open another socket for it.")
	}
	if err := c.session.reopen(who); err != nil {
		return err
	}
	c.feed.Renew(c.session.Subscriber(), func() error {
		c.socket.admission.renew(who)
		return announce()
	})
	return nil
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
