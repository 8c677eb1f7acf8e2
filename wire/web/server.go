package web

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/wire"
	"github.com/eddydb/eddy/wire/auth"
	"github.com/eddydb/eddy/wire/webtoken"
)

// MaxHeaderBytes bounds a request's URL and headers together.
const MaxHeaderBytes = 64 << 10

// Options may all be zero, apart from Throttle.
type Options struct {
	// With a Certificate, only TLS is served.
	wire.Options
	// Origins are those whose pages are let in, from ParseOrigins.
	Origins []string
	// Verifier is nil unless JSON Web Tokens are accepted. Quotas are for their holders.
	Verifier *webtoken.Verifier
	Quotas   Quotas
}

// Server serves the requests of one listener.
type Server struct {
	engine     *engine.Engine
	origins    []string
	throttle   *auth.Throttle
	tokens     *tokens
	verifier   *webtoken.Verifier // may be nil
	users      *users
	admissions *admissions

	http     http.Server
	shutdown context.CancelCauseFunc
	// running counts what http does not: the loop that accepts, and WebSockets.
	running sync.WaitGroup
}

// Serve accepts connections until Close, and takes ownership of the listener.
func Serve(listener net.Listener, e *engine.Engine, options Options) *Server {
	s := &Server{engine: e, origins: options.Origins, throttle: options.Throttle, tokens: newTokens()}
	s.verifier = options.Verifier
	s.users = newUsers(options.Quotas, e.Memory, e.Clock)
	s.admissions = &admissions{store: e.Store, clock: e.Clock, tokens: s.tokens, open: map[*admission]struct{}{}}
	e.Store.Notifiers.Watch(schema.CatalogID, s.admissions)
	var ctx context.Context
	ctx, s.shutdown = context.WithCancelCause(context.Background())
	listener = &socketListener{Listener: listener, ctx: ctx, pending: wire.NewPendingLogins(options.Options)}
	if options.Certificate != nil {
		listener = tls.NewListener(listener, options.Certificate.Config)
	}
	s.http = http.Server{
		Handler: s.guard(s.routes()), ConnContext: socketContext, MaxHeaderBytes: MaxHeaderBytes,
		ErrorLog: slog.NewLogLogger(e.Logger.Handler(), slog.LevelDebug), // mostly failed handshakes
	}
	s.http.SetKeepAlivesEnabled(false)
	s.running.Go(func() {
		if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			e.Logger.Error("cannot serve HTTP", "cause", err)
		}
	})
	return s
}

func (s *Server) routes() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("POST /v1/login", s.api(s.serveLogin))
	routes.Handle("POST /v1/logout", s.api(s.serveLogout))
	routes.Handle("GET /v1/subscribe", s.api(reconnecting(s.serveEventStream)))
	routes.Handle("POST /v1/call/{name}", s.api(s.serveCall))
	routes.Handle("GET /v1/ws", s.api(s.serveWebSocket))
	routes.Handle("GET /metrics", s.api(s.metricsHandler()))
	routes.HandleFunc("GET /healthz", serveProbe)
	routes.HandleFunc("GET /readyz", s.serveReadiness)
	s.addConsole(routes)
	return routes
}

func serveProbe(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

// serveReadiness has only the cluster to ask, as the listener is the last part to start and the first to stop.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if err := s.engine.Store.AwaitCurrent(r.Context()); err != nil {
		http.Error(w, "cut off from the majority of the cluster", http.StatusServiceUnavailable)
		return
	}
	serveProbe(w, r)
}

// Close ends every connection, and frees its subscriptions.
func (s *Server) Close() error {
	s.shutdown(wire.ErrShutdown)
	err := s.http.Shutdown(context.Background()) // no socket outlasts wire.CloseTimeout
	s.running.Wait()
	s.engine.Store.Notifiers.Unwatch(schema.CatalogID, s.admissions)
	return err
}
