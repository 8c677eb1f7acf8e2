package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eddydb/eddy/tests/harness"
)

// eventsPerRequest is the size of a sink's batches.
const eventsPerRequest = 10_000

// receiver is a sink's endpoint on loopback. It only counts and keeps what it is sent,
// and decodes it in check, so that it takes little of the processor from the server.
type receiver struct {
	*httptest.Server
	// dead makes it answer 503, and refused counts those answers.
	dead    atomic.Bool
	refused atomic.Int64

	mu      sync.Mutex
	bodies  [][]byte
	events  atomic.Int64
	arrived chan struct{}
}

func startReceiver() *receiver {
	r := &receiver{arrived: make(chan struct{}, 1)}
	r.Server = httptest.NewServer(r)
	return r
}

// createSink returns the statement for a sink named feed that sends here.
func (r *receiver) createSink(o options) string {
	return fmt.Sprintf("CREATE SINK feed FOR orders TO '%s' WITH (max_batch_size = %d, transmit_min_backoff = '100ms')",
		r.URL, max(1, eventsPerRequest/o.rowsPerCommit))
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil || r.dead.Load() {
		r.refused.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bodies = append(r.bodies, body)
	r.events.Add(int64(bytes.Count(body, []byte(`"op":`))))
	select {
	case r.arrived <- struct{}{}:
	default:
	}
}

// await returns once that many events have arrived.
func (r *receiver) await(ctx context.Context, events int) error {
	for r.events.Load() < int64(events) {
		select {
		case <-r.arrived:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(harness.Patience):
			return fmt.Errorf("delivery stopped after %d of %d events", r.events.Load(), events)
		}
	}
	return nil
}

type delivery struct {
	Payload []struct {
		Index  int64 `json:"index"`
		Events []struct {
			Op       string `json:"op"`
			Table    string `json:"table"`
			NewRowID int    `json:"new_row_id"`
			After    order  `json:"after"`
		} `json:"events"`
	} `json:"payload"`
}

// check fails unless the orders from 1 to last arrived whole, in order and once each.
func (r *receiver) check(last int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	id, index := 0, int64(0)
	for _, body := range r.bodies {
		var d delivery
		if err := json.Unmarshal(body, &d); err != nil {
			return fmt.Errorf("the request after event %d: %w", id, err)
		}
		for _, group := range d.Payload {
			if group.Index <= index {
				return fmt.Errorf("index %d follows %d", group.Index, index)
			}
			index = group.Index
			for _, e := range group.Events {
				id++
				if e.Op != "INSERT" || e.Table != "orders" || e.NewRowID != id || e.After != orderOf(id) {
					return fmt.Errorf("event %d is %+v", id, e)
				}
			}
		}
	}
	if id != last {
		return fmt.Errorf("received %d events, want %d", id, last)
	}
	return nil
}
