package web

import (
	"context"
	"net/http"
	"reflect"
	"time"

	"github.com/coder/websocket"

	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
	"github.com/eddydb/eddy/wire"
	"github.com/eddydb/eddy/wire/webtoken"
)

// MaxWebSocketMessage bounds a client's message, once it has logged in.
const MaxWebSocketMessage = 1 << 20

// unbounded is the context of each read and write. It is the socket that times out.
var unbounded = context.Background()

// command is a client's message.
type command struct {
	Type string `json:"type"`
	login
	ID *int64 `json:"subscription_id"`
	subscribeRequest
	// CallID and Key are a call's.
	CallID *int64 `json:"id"`
	Key    string `json:"key"`
}

// notice is a server's message, other than one with diffs or changes.
type notice struct {
	Type      string   `json:"type"`
	ID        *int64   `json:"subscription_id,omitempty"`
	CallID    *int64   `json:"id,omitempty"`
	ExpiresAt string   `json:"expires_at,omitempty"`
	Columns   []column `json:"columns,omitzero"`
	After     string   `json:"after,omitempty"`
	Error     *failure `json:"error,omitempty"`
}

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// webSocket implements writer.
type webSocket struct {
	conn *websocket.Conn
	zone *time.Location // that of the session, once there is one
}

func (s *Server) serveWebSocket(w http.ResponseWriter, r *http.Request) error {
	if r.URL.RawQuery != "" {
		return errMalformed("a WebSocket takes no URL parameters").WithHint("Give the database and any token in the login message.")
	}
	s.running.Add(1)
	defer s.running.Done()
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // guard has checked the origin
	if err != nil {
		return nil // Accept has answered
	}
	conn.SetReadLimit(-1) // readJSON has its own
	ws := &webSocket{conn: conn}
	socket := socketOf(r.Context())
	ended := make(chan struct{})
	context.AfterFunc(socket.ctx, func() {
		defer close(ended)
		ws.end(context.Cause(socket.ctx))
	})
	socket.terminate(s.serveMessages(r, ws))
	<-ended
	return nil
}

// serveMessages returns why the connection ends.
func (s *Server) serveMessages(r *http.Request, ws *webSocket) (err error) {
	first, err := ws.receive(s.maxLoginSize())
	if err != nil {
		return err
	}
	if first.Type != "login" {
		return errMalformed("the first message must be of type \"login\"")
	}
	c, err := s.newClient(r, activity.WebSocket, first.login, ws)
	if err != nil {
		return err
	}
	defer func() { c.close(err) }()
	err = ws.announceSession(c, "ready")
	for err == nil {
		err = ws.serveCommand(c)
	}
	return err
}

// serveCommand carries out the next message. An error ends the connection.
func (ws *webSocket) serveCommand(c *client) error {
	m, err := ws.receive(MaxWebSocketMessage)
	if err != nil {
		return err
	}
	switch m.Type {
	case "subscribe", "unsubscribe":
		return ws.serveSubscription(c, m)
	case "call":
		return ws.serveCall(c, m)
	case "refresh":
		if !reflect.DeepEqual(*m, command{Type: m.Type, login: login{credentials: credentials{Token: m.Token}}}) {
			return errMalformed("a message of type \"refresh\" has only a token")
		}
		return c.refresh(m.Token, func() error { return ws.announceSession(c, "refreshed") })
	}
	return errMalformed("unexpected message of type \"%s\"", m.Type)
}

// maxLoginSize bounds the first message.
func (s *Server) maxLoginSize() int64 {
	if s.verifier == nil {
		return wire.MaxStartupSize
	}
	return wire.MaxStartupSize + webtoken.MaxTokenBytes
}

// announceSession must precede all else that is written for a session.
func (ws *webSocket) announceSession(c *client, kind string) error {
	ws.zone = c.session.Settings().Zone
	n := notice{Type: kind}
	if token := c.session.identity().jwt; token != nil {
		n.ExpiresAt = token.Expires.UTC().Format(time.RFC3339)
	}
	return ws.notify(n)
}

func (ws *webSocket) serveSubscription(c *client, m *command) error {
	switch {
	case m.CallID != nil || m.Key != "":
		return errMalformed("id and key are only for a call")
	case m.ID == nil:
		return errMalformed("a message of type \"%s\" needs a subscription_id", m.Type)
	case m.login != login{}:
		return errMalformed("the user and the database are given only at login")
	case m.Type == "unsubscribe":
		c.feed.Remove(*m.ID)
	case c.feed.Has(*m.ID): // an error under its id would say that the first has ended
		return errMalformed("subscription %d already exists", *m.ID)
	default:
		if err := c.subscribe(*m.ID, &m.subscribeRequest); err != nil {
			return ws.Ended(*m.ID, err)
		}
	}
	return nil
}

func (ws *webSocket) receive(limit int64) (*command, error) {
	_, message, err := ws.conn.Reader(unbounded)
	if err != nil {
		return nil, err
	}
	m := &command{}
	return m, readJSON(message, limit, m)
}

// end tells the client the cause, if that is for it to know, and closes the connection.
func (ws *webSocket) end(cause error) {
	defer func() { _ = ws.conn.CloseNow() }()
	if f := closeReason(cause); f != nil && ws.notify(notice{Type: "error", Error: f}) == nil {
		status := websocket.StatusPolicyViolation
		refusal := statusOf(f.Code)
		if refusal == http.StatusTooManyRequests || refusal >= http.StatusInternalServerError {
			status = websocket.StatusTryAgainLater
		}
		_ = ws.conn.Close(status, string(f.Code))
	}
}

// send writes one message. It is safe for concurrent use.
func (ws *webSocket) send(zone *time.Location, write func(encoder)) error {
	message, err := ws.conn.Writer(unbounded, websocket.MessageText)
	if err != nil {
		return err
	}
	if err := encode(message, zone, write); err != nil {
		return err
	}
	return message.Close()
}

func (ws *webSocket) notify(n notice) error { return ws.send(nil, func(e encoder) { e.value(n) }) }

func (ws *webSocket) Started(d *subscriptions.Definition, at changelog.ResumePoint) error {
	n := notice{Type: "subscribed", ID: &d.ID, After: formatPlace(at)}
	if !d.RowLevel() {
		n.Columns = make([]column, len(d.Query.Columns))
		for i, c := range d.Query.Columns {
			n.Columns[i] = column{Name: c.Name, Type: c.Type.String()}
		}
	}
	return ws.notify(n)
}

func (ws *webSocket) Diffs(diffs []live.Diff, seq int64) error {
	return ws.send(ws.zone, func(e encoder) {
		e.text(`{"type":"diffs","seq":`)
		e.number(seq)
		e.text(`,"diffs":`)
		e.list(len(diffs), func(i int) { e.diff(&diffs[i]) })
		e.text("}")
	})
}

func (ws *webSocket) Events(id int64, rows [][]types.Value) error {
	return ws.send(ws.zone, func(e encoder) {
		e.text(`{"type":"changes","subscription_id":`)
		e.number(id)
		e.text(`,"changes":`)
		e.list(len(rows), func(i int) { e.change(rows[i]) })
		e.text("}")
	})
}

// Ended ends the socket for a fault of the node. A client gives up a subscription that has failed, but connects again.
func (ws *webSocket) Ended(id int64, cause error) error {
	if cause == nil {
		return ws.notify(notice{Type: "unsubscribed", ID: &id})
	}
	if interrupts(cause) {
		return cause
	}
	return ws.notify(notice{Type: "error", ID: &id, Error: failureOf(cause)})
}

func (ws *webSocket) heartbeat() error { return ws.notify(notice{Type: "heartbeat"}) }
