package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

const (
	clusterHeader = "Eddy-Cluster"
	// idleCalls is how many connections for calls are kept to each node.
	idleCalls = 16
)

// A call is a request and an answer in JSON, over HTTP.
type call[Request, Answer any] string

const (
	statusCall  call[struct{}, status]                    = "/status"
	admitCall   call[joinRequest, joinResponse]           = "/admit"
	currentCall call[struct{}, status]                    = "/current"
	forwardCall call[forwardedRequest, forwardedResponse] = "/forward"
	leaseCall   call[leaseRequest, leaseAnswer]           = "/lock-lease"
)

var (
	// errNotLeader is for a call that has had no effect, and is worth making again.
	errNotLeader = errors.New("it does not lead")
	// errUnanswered is for one that may have had an effect.
	errUnanswered = errors.New("no answer")
)

type reply[Answer any] struct {
	Answer   Answer        `json:"answer,omitzero"`
	Error    *sqlerr.Error `json:"error,omitempty"`
	Declined bool          `json:"declined,omitempty"`
}

func newClient(network *network) *http.Client {
	return &http.Client{Transport: &http.Transport{
		MaxIdleConnsPerHost: idleCalls, DisableCompression: true,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			conn, err := network.dial(ctx, address, callProtocol)
			if err != nil {
				return nil, unreachable{err}
			}
			return conn, nil
		},
	}}
}

// unreachable is errNotLeader with a cause of its own.
type unreachable struct{ error }

func (unreachable) Is(target error) bool { return target == errNotLeader }

func (c call[Request, Answer]) send(ctx context.Context, from *Node, address string, request Request) (answer Answer, _ error) {
	body, err := json.Marshal(request)
	if err != nil {
		return answer, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+string(c), bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	post.Header.Set(clusterHeader, from.network.clusterID())
	var r reply[Answer]
	response, err := from.client.Do(post)
	if err == nil {
		err = errors.Join(json.NewDecoder(response.Body).Decode(&r), response.Body.Close())
	}
	if cause, never := errors.AsType[unreachable](err); never {
		return answer, cause
	}
	switch {
	case err != nil:
		return answer, fmt.Errorf("%w: %w", errUnanswered, err)
	case r.Declined:
		return answer, errNotLeader
	case r.Error != nil:
		return answer, r.Error
	}
	return r.Answer, nil
}

// serve answers a call, if it is open or comes from a node of the same cluster.
func (c call[Request, Answer]) serve(mux *http.ServeMux, n *Node, open bool, answer func(context.Context, Request) (Answer, error)) {
	mux.HandleFunc("POST "+string(c), func(w http.ResponseWriter, post *http.Request) {
		var request Request
		var r reply[Answer]
		err := json.NewDecoder(post.Body).Decode(&request)
		if !open && post.Header.Get(clusterHeader) != n.network.clusterID() {
			err = errNotLeader
		} else if err == nil {
			r.Answer, err = answer(post.Context(), request)
		}
		r.Declined = isNotLeader(err)
		if err != nil {
			r.Error = sqlerr.From(err)
		}
		_ = json.NewEncoder(w).Encode(r) // the caller sees it if this fails
	})
}

func isNotLeader(err error) bool { return errors.Is(err, errNotLeader) || storage.Declined(err) }

func (n *Node) newServer() *http.Server {
	mux := http.NewServeMux()
	statusCall.serve(mux, n, true, func(context.Context, struct{}) (status, error) { return n.status(), nil })
	admitCall.serve(mux, n, true, n.admit)
	currentCall.serve(mux, n, false, func(ctx context.Context, _ struct{}) (status, error) {
		err := n.confirmLeadership(ctx)
		return n.status(), err
	})
	forwardCall.serve(mux, n, false, n.runForwarded)
	leaseCall.serve(mux, n, false, n.serveLease)
	return &http.Server{
		Handler: mux, ReadHeaderTimeout: rpcTimeout, ErrorLog: slog.NewLogLogger(n.logger.Handler(), slog.LevelDebug),
		BaseContext: func(net.Listener) context.Context { return n.ctx },
	}
}

// closeServer waits for the calls in progress, whose contexts have ended.
func (n *Node) closeServer() error {
	n.client.CloseIdleConnections()
	return n.server.Shutdown(context.Background())
}
