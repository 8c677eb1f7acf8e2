package web

import (
	"context"
	"net/http"
	"net/url"
	"reflect"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/idempotency"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// MaxCallBody bounds the arguments of a call.
const MaxCallBody = MaxWebSocketMessage

// serveCall runs one function of the schema api.
func (s *Server) serveCall(w http.ResponseWriter, r *http.Request) error {
	database, numbers, err := readCallURL(r.URL.RawQuery)
	if err != nil {
		return err
	}
	who, err := s.authenticate(r, credentials{})
	if err != nil {
		return err
	}
	var request engine.APICall
	request.Function = r.PathValue("name")
	if keys := r.Header.Values("Idempotency-Key"); keys != nil {
		if len(keys) > 1 || keys[0] == "" {
			return errMalformed("there can be one Idempotency-Key, which is not empty")
		}
		request.Key = keys[0]
	}
	if err := readJSON(r.Body, MaxCallBody, &request.Args); err != nil { // while it is still a pending login, whose time is bounded
		return err
	}
	opened, err := s.openSession(r, activity.Call, who, database, engine.NoClient{})
	if err != nil {
		return err
	}
	defer opened.Close()
	answer, err := opened.call(request, numbers)
	if err != nil {
		refuseWith(w, statusOfCall(sqlerr.From(err).Code, who.jwt != nil), err)
		return nil
	}
	w.Header().Set("Content-Type", "application/json")
	_ = encode(w, nil, func(e encoder) { // fails only if the client has gone
		e.text("{")
		e.answer(answer)
		e.text("}\n")
	})
	return nil
}

func readCallURL(rawQuery string) (database string, numbers scalar, err error) {
	parameters, err := url.ParseQuery(rawQuery)
	if err != nil {
		return "", nil, errMalformed("invalid URL: %v", err)
	}
	for name, values := range parameters {
		switch {
		case len(values) > 1:
			return "", nil, errMalformed("URL parameter \"%s\" is given more than once", name)
		case name == "database":
			database = values[0]
		case name == "numbers":
			numbers = scalar(values[0])
		default:
			return "", nil, errMalformed("unrecognized URL parameter \"%s\"", name).
				WithHint("The parameters are database and numbers. The arguments go in the body, and a token in the Authorization header.")
		}
	}
	return database, numbers, nil
}

// serveCall sends a call's answer before any diff of its commit, so that the client knows which diff that is.
func (ws *webSocket) serveCall(c *client, m *command) error {
	if m.CallID == nil {
		return errMalformed("a message of type \"call\" needs an id")
	}
	fields := subscribeRequest{Invocation: m.Invocation, Numbers: m.Numbers}
	if !reflect.DeepEqual(*m, command{Type: m.Type, CallID: m.CallID, Key: m.Key, subscribeRequest: fields}) {
		return errMalformed("a message of type \"call\" has only id, function, args, key and numbers")
	}
	resume := func() {}
	defer func() { resume() }()
	request := engine.APICall{Invocation: m.Invocation, Key: m.Key, BeforeCommit: func() { resume = c.feed.Pause() }}
	answer, err := c.session.call(request, m.Numbers)
	switch {
	case c.socket.ctx.Err() != nil:
		return context.Cause(c.socket.ctx)
	case err != nil && interrupts(err): // the call may have committed, which only a repeat with its key can tell
		return err
	case err != nil:
		return ws.notify(notice{Type: "error", CallID: m.CallID, Error: failureOf(err)})
	}
	defer c.feed.ReportProgress()
	return ws.send(nil, func(e encoder) {
		e.text(`{"type":"result","id":`)
		e.number(*m.CallID)
		e.text(",")
		e.answer(answer)
		e.text("}")
	})
}

// statusOfCall is statusOf for a call that has failed.
func statusOfCall(code sqlerr.Code, hasQuota bool) int {
	switch {
	case code == sqlerr.UndefinedFunction:
		return http.StatusNotFound
	case code == sqlerr.UniqueViolation, code == sqlerr.SerializationFailure, code == sqlerr.DeadlockDetected:
		return http.StatusConflict
	case code == sqlerr.QueryCanceled && hasQuota:
		return http.StatusTooManyRequests
	case code == sqlerr.ReadOnlyTransaction: // as on a follower, so another node may take it
		return http.StatusServiceUnavailable
	}
	return statusOf(code)
}

// answer writes the members of an object.
func (e encoder) answer(a idempotency.Answer) {
	e.text(`"seq":`)
	e.number(a.Seq)
	e.text(`,"result":`)
	e.text(a.Result)
}
