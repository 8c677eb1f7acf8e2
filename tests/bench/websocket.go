package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
)

const (
	webSocketTarget       = 250 // milliseconds
	webSocketMemoryTarget = 100 // KiB a client
)

// measureWebSocket is measureFanout for WebSockets. It also gives the memory that each takes.
func measureWebSocket(ctx context.Context, o options) ([]figure, error) {
	var kib float64
	eddy, err := onNewServer(ctx, o, func(s server) ([]float64, error) {
		before, err := s.residentMiB(ctx)
		if err != nil {
			return nil, err
		}
		times, err := withSockets(ctx, s, o, (*sockets).subscribe)
		if err != nil {
			return nil, err
		}
		peak, err := s.peakMiB()
		kib = 1024 * (peak - before) / float64(o.sockets)
		return times, err
	}, "--http", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	peer, err := onNewPostgres(ctx, o, func(s server) ([]float64, error) { return withSockets(ctx, s, o, (*sockets).relay) })
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL: %w", err)
	}
	return []figure{
		{
			fmt.Sprintf("ms until all of %d WebSockets have the diff", o.sockets), spread(eddy),
			fmt.Sprint("at most ", webSocketTarget, " at worst"), slices.Max(eddy) <= webSocketTarget,
		},
		{measure: "the same for a relayed NOTIFY, PostgreSQL", value: spread(peer)},
		{"peak resident KiB a client", fmt.Sprintf("%.0f", kib), fmt.Sprint("under ", webSocketMemoryTarget), kib < webSocketMemoryTarget},
	}, nil
}

// sockets has what must be closed after a run.
type sockets []*websocket.Conn

func withSockets(
	ctx context.Context, s server, o options, connect func(*sockets, context.Context, server, int) ([]waiter, error),
) ([]float64, error) {
	var opened sockets
	defer func() {
		for _, conn := range opened {
			_ = conn.CloseNow()
		}
	}()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return fanoutTimes(ctx, s, o, func(ctx context.Context, s server, _ int) ([]waiter, error) {
		return connect(&opened, ctx, s, o.sockets)
	})
}

// dial returns a socket, and the function that waits for its next message other than a heartbeat.
func (all *sockets) dial(ctx context.Context, url string) (*websocket.Conn, func(context.Context) (reply, error), error) {
	conn, _, err := websocket.Dial(ctx, url, nil)
	if err != nil {
		return nil, nil, err
	}
	*all = append(*all, conn)
	return conn, func(ctx context.Context) (reply, error) {
		for {
			if _, text, err := conn.Read(ctx); err != nil || string(text) != `{"type":"heartbeat"}` {
				return reply{time.Now(), text}, err
			}
		}
	}, nil
}

func (all *sockets) subscribe(ctx context.Context, s server, n int) ([]waiter, error) {
	waiters := make([]waiter, n)
	for i := range waiters {
		conn, next, err := all.dial(ctx, s.eddy.HTTP+"v1/ws")
		for _, message := range []string{
			`{"type":"login"}`, `{"type":"subscribe","subscription_id":1,"query":"SELECT score FROM scores WHERE id = 1"}`,
		} {
			if err == nil {
				err = conn.Write(ctx, websocket.MessageText, []byte(message))
			}
		}
		var last reply
		for read := 0; err == nil && read < 3; read++ { // ready, subscribed and the snapshot
			last, err = next(ctx)
		}
		if err == nil {
			err = checkPushed(last, "snapshot +[[0]] -[]")
		}
		if err != nil {
			return nil, err
		}
		waiters[i] = waiter{next, func(r reply, score int) error {
			return checkPushed(r, fmt.Sprintf("diff +[[%d]] -[[%d]]", score, score-1))
		}}
	}
	return waiters, nil
}

func checkPushed(r reply, want string) error {
	var message struct {
		Diffs []struct {
			Kind    string
			Added   json.RawMessage `json:"added_rows"`
			Removed json.RawMessage `json:"removed_rows"`
		}
	}
	var got strings.Builder
	err := json.Unmarshal(r.text, &message)
	for _, d := range message.Diffs {
		fmt.Fprintf(&got, "%s +%s -%s", d.Kind, d.Added, d.Removed)
	}
	if err == nil && got.String() != want {
		err = fmt.Errorf("got %s, want %s", r.text, want)
	}
	return err
}

// relay stands for an application's server, which passes PostgreSQL's notifications on to its sockets.
func (all *sockets) relay(ctx context.Context, s server, n int) ([]waiter, error) {
	listeners, err := listeningWaiters(ctx, s, 1)
	if err != nil {
		return nil, err
	}
	outboxes := make(chan chan []byte, n)
	relay := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		outbox := make(chan []byte, 1)
		for outboxes <- outbox; err == nil; {
			select {
			case text := <-outbox:
				err = conn.Write(context.Background(), websocket.MessageText, text)
			case <-ctx.Done():
				return
			}
		}
	}))
	defer relay.Close() // which leaves the sockets open
	waiters, clients := make([]waiter, n), make([]chan []byte, n)
	for i := range waiters {
		_, waiters[i].wait, err = all.dial(ctx, relay.URL)
		if err != nil {
			return nil, err
		}
		clients[i] = <-outboxes
		waiters[i].check = listeners[0].check
	}
	first := waiters[0].wait // which also does the relay's listening
	waiters[0].wait = func(ctx context.Context) (reply, error) {
		notification, err := listeners[0].wait(ctx)
		if err != nil {
			return notification, err
		}
		for _, outbox := range clients {
			outbox <- notification.text
		}
		return first(ctx)
	}
	return waiters, nil
}
