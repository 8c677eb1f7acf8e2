package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/live"
)

// serveEventStream sends one subscription as Server-Sent Events.
func (s *Server) serveEventStream(w http.ResponseWriter, r *http.Request) error {
	given, request, err := readStreamURL(r.URL.RawQuery)
	if err != nil {
		return err
	}
	if last := r.Header.Get("Last-Event-ID"); last != "" { // a browser's URL stays as it first was
		request.After = scalar(last)
	}
	stream := &eventStream{w: w}
	c, err := s.newClient(r, activity.EventStream, given, stream)
	if err != nil {
		return err
	}
	stream.zone = c.session.Settings().Zone
	defer func() {
		c.close(nil)
		if f := closeReason(context.Cause(r.Context())); f != nil {
			_ = stream.sendFailure(f) // the stream ends either way
		}
	}()
	if err = c.subscribe(1, &request); err == nil && r.Method != http.MethodHead {
		<-r.Context().Done()
	}
	return err
}

func readStreamURL(rawQuery string) (given login, request subscribeRequest, err error) {
	parameters, err := url.ParseQuery(rawQuery)
	if err != nil {
		return given, request, errMalformed("invalid URL: %v", err).WithHint("Percent-encode the query, as curl's --data-urlencode does.")
	}
	texts := map[string]*string{"query": &request.Query, "function": &request.Function, "database": &given.Database, "token": &given.Token}
	objects := map[string]any{"args": &request.Args, "as": &given.As}
	scalars := map[string]*scalar{
		"after": &request.After, "format": &request.Format, "numbers": &request.Numbers, "snapshot": &request.Snapshot,
		"tick": &request.Tick, "positions": &request.Positions, "sort": &request.Sort,
	}
	for name, values := range parameters {
		switch {
		case name == "table":
			request.Tables = values
		case name == "param":
			for _, value := range values {
				request.Params = append(request.Params, scalar(value))
			}
		case texts[name] == nil && scalars[name] == nil && objects[name] == nil:
			err = errMalformed("unrecognized URL parameter \"%s\"", name).
				WithHint("The parameters are function, args, query, param, table, database, token, as, after, sort, " +
					"format, numbers, positions, snapshot and tick.")
		case len(values) > 1:
			err = errMalformed("URL parameter \"%s\" is given more than once", name)
		case texts[name] != nil:
			*texts[name] = values[0]
		case objects[name] != nil:
			err = cmp.Or(err, readJSON(strings.NewReader(values[0]), MaxHeaderBytes, objects[name]))
		default:
			*scalars[name] = scalar(values[0])
		}
	}
	return given, request, err
}

// eventStream implements writer.
type eventStream struct {
	w    http.ResponseWriter
	zone *time.Location

	mu sync.Mutex
	// started is set once the status has been sent. Until then the request can be refused.
	started bool
}

func (s *eventStream) send(write func(encoder)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.started {
		return nil
	}
	if err := encode(s.w, s.zone, write); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

// Started gives an id without an event, unless a snapshot is coming. A browser that loses
// the stream before its first event then still resumes.
func (s *eventStream) Started(d *subscriptions.Definition, at changelog.ResumePoint) error {
	s.mu.Lock()
	s.w.Header().Set("Content-Type", "text/event-stream")
	s.w.Header().Set("X-Accel-Buffering", "no") // for nginx
	s.started = true
	s.mu.Unlock()
	return s.send(func(e encoder) {
		if d.RowLevel() || d.NoSnapshots {
			e.text("id: " + formatPlace(at) + "\n\n")
		}
	})
}

func (s *eventStream) Diffs(diffs []live.Diff, _ int64) error {
	return s.send(func(e encoder) {
		for i := range diffs {
			e.event(diffs[i].Seq, func() { e.diff(&diffs[i]) })
		}
	})
}

func (s *eventStream) Events(_ int64, rows [][]types.Value) error {
	return s.send(func(e encoder) {
		for _, row := range rows {
			e.event(row[0].Int(), func() { e.change(row) })
		}
	})
}

func (e encoder) event(id int64, data func()) {
	e.text("id: ")
	e.number(id)
	e.text("\ndata: ")
	data()
	e.text("\n\n")
}

var errStreamEnded = errors.New("the stream's subscription has ended")

// Ended ends the stream too, once the client has been told why.
func (s *eventStream) Ended(_ int64, cause error) error {
	return cmp.Or(s.sendFailure(failureOf(cause)), errStreamEnded)
}

func (s *eventStream) sendFailure(f *failure) error {
	return s.send(func(e encoder) {
		e.text("event: error\ndata: ")
		e.value(errorBody{f})
		e.text("\n\n")
	})
}

func (s *eventStream) heartbeat() error { return s.send(func(e encoder) { e.text(": heartbeat\n\n") }) }
