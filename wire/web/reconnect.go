package web

import (
	"net/http"
	"strings"
)

// reconnecting keeps an EventSource trying when the server cannot serve it for now. By its specification
// it gives up for good at any status but 200, so it gets a stream that ends with the error.
// Clients that do not ask for an event stream by name get the status.
func reconnecting(serve handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		err := serve(w, r)
		if err == nil || !strings.Contains(r.Header.Get("Accept"), "text/event-stream") {
			return err
		}
		f := failureOf(err)
		if statusOf(f.Code) < http.StatusInternalServerError {
			return err
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_ = encode(w, nil, func(e encoder) { // fails only if the client has gone
			if last := r.Header.Get("Last-Event-ID"); last != "" { // an event without an id may make it forget its place
				e.text("id: " + last + "\n")
			}
			e.text("event: error\ndata: ")
			e.value(errorBody{f})
			e.text("\n\n")
		})
		return nil
	}
}
