package harness

import (
	"io"
	"log/slog"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/server"
)

// Eddy is a server inside the test's process. Its Endpoint changes each time it starts.
type Eddy struct {
	Endpoint
	t       testing.TB
	config  server.Config
	running *server.Server
}

// Option changes how StartEddy configures the server.
type Option func(*server.Config)

// WithClock makes the server read the time from clock.
func WithClock(clock clockwork.Clock) Option {
	return func(config *server.Config) { config.Clock = clock }
}

// WithFS makes the server keep its data in fs.
func WithFS(fs vfs.FS) Option {
	return func(config *server.Config) { config.FS = fs }
}

// WithMemory sets --memory.
func WithMemory(bytes int64) Option {
	return func(config *server.Config) { config.Memory = bytes }
}

// WithLog has the server log everything to w.
func WithLog(w io.Writer) Option {
	return func(config *server.Config) {
		config.Logger = slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
}

// WithHTTP has the server listen for HTTP too.
func WithHTTP(config *server.Config) { config.HTTP = anyLoopbackPort }

// HTTPAddr returns the host and port of WithHTTP. It changes each time the server starts.
func (e *Eddy) HTTPAddr() string { return e.running.HTTPAddr().String() }

// Reconfigure changes how the server is configured from its next start.
func (e *Eddy) Reconfigure(option Option) { option(&e.config) }

// StartEddy starts a server on an in-memory file system. Its warnings go to the test's log.
func StartEddy(t testing.TB, options ...Option) *Eddy {
	t.Helper()
	e := &Eddy{t: t, config: server.Config{
		DataDir: "data",
		Listen:  anyLoopbackPort,
		FS:      vfs.NewMem(),
		Logger:  slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}}
	for _, option := range options {
		option(&e.config)
	}
	t.Cleanup(e.Stop)
	e.Restart()
	return e
}

// Stop shuts the server down cleanly, if it is running.
func (e *Eddy) Stop() {
	e.t.Helper()
	if e.running == nil {
		return
	}
	if err := e.running.Close(); err != nil {
		e.t.Errorf("stopping Eddy: %v", err)
	}
	e.running = nil
}

// Restart stops the server and starts it on the same data. Earlier connections are dead.
func (e *Eddy) Restart() {
	e.t.Helper()
	e.Stop()
	running, err := server.Start(e.config)
	if err != nil {
		e.t.Fatalf("starting Eddy: %v", err)
	}
	e.running = running
	e.Endpoint = Endpoint{Addr: running.Addr().String(), Database: defaultDatabase}
}

// PinnedSnapshots returns how many versions of its data the running server holds.
func (e *Eddy) PinnedSnapshots() int { return e.running.PinnedSnapshots() }
