package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/engine"
	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/commands"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/executor/catalogs"
	"github.com/eddydb/eddy/scheduler"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/cluster"
	"github.com/eddydb/eddy/subscriptions"
	"github.com/eddydb/eddy/subscriptions/changelog"
	"github.com/eddydb/eddy/subscriptions/channels"
	"github.com/eddydb/eddy/subscriptions/sinks"
	"github.com/eddydb/eddy/wire"
	"github.com/eddydb/eddy/wire/auth"
	"github.com/eddydb/eddy/wire/web"
	"github.com/eddydb/eddy/wire/webtoken"
)

// Config says where a server keeps its data and listens.
type Config struct {
	DataDir string
	// Listen is a host and a port. Port 0 picks a free one.
	Listen string
	// HTTP, if set, is the same for HTTP clients and the console.
	HTTP string
	// HTTPOrigins lists, with commas, the origins whose pages may use it.
	HTTPOrigins string
	// JWT says which JSON Web Tokens are accepted over HTTP, and Quotas bound their holders.
	JWT    webtoken.Config
	Quotas web.Quotas
	// Password, if set, becomes the superuser's.
	Password string
	// TLSCert and TLSKey name PEM files. They may both be empty.
	TLSCert, TLSKey string
	// TLSOptional lets PostgreSQL clients beyond loopback do without TLS, though there is a certificate.
	TLSOptional bool
	// These default to the constants of the same names in wire, activity and subscriptions.
	StartupTimeout                                       time.Duration
	MaxUnauthenticated, MaxConnections, MaxSubscriptions int
	// CDCConfig, if set, defines the sink "default": a URL, "stdout" or a JSON file.
	CDCConfig string
	// Memory is the budget, in bytes, or 0 for DefaultMemory.
	Memory int64
	// Budget is what statements, transactions and subscriptions draw from. By default it is Memory less the store's caches.
	Budget *memory.Pool
	// Resume is for Restore, and leaves the backup's sinks and tasks running.
	Resume bool
	// Cluster, if its Listen is set, makes the server a node. FS must then be the real disk.
	Cluster cluster.Options

	// These default to the real disk, the real clock, slog's default logger and os.Stdout.
	FS     vfs.FS
	Clock  clockwork.Clock
	Logger *slog.Logger
	Stdout io.Writer
	// ListenTCP opens the ports for clients. By default they are the real network's.
	ListenTCP func(*net.TCPAddr) (net.Listener, error)
	// Halt is called when a write to disk has failed, and must not return. By default it ends the process.
	Halt func(error)
}

// Server is a running Eddy.
type Server struct {
	addr     *net.TCPAddr
	httpAddr *net.TCPAddr // may be nil
	store    *storage.Store
	node     *cluster.Node // may be nil
	// stops undo the steps of Start, in their order.
	stops []func() error
}

func (c Config) withDefaults() Config {
	c.FS = cmp.Or(c.FS, vfs.Default)
	c.Clock = cmp.Or(c.Clock, clockwork.NewRealClock())
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.Stdout = cmp.Or(c.Stdout, io.Writer(os.Stdout))
	c.Memory = cmp.Or(c.Memory, DefaultMemory)
	c.Budget = cmp.Or(c.Budget, c.newBudget())
	if c.ListenTCP == nil {
		c.ListenTCP = func(addr *net.TCPAddr) (net.Listener, error) { return net.ListenTCP("tcp", addr) }
	}
	if c.Halt == nil {
		c.Halt = func(err error) {
			c.Logger.Error("stopping, as a write to disk has failed", "cause", err)
			os.Exit(1)
		}
	}
	return c
}

func (c Config) storage() storage.Options {
	engine.InstallFunctions() // stored definitions may name any built-in type
	builtin := slices.Concat(subscriptions.Builtin(), scheduler.Builtin(), sinks.Builtin(), catalogs.Builtin(), engine.Builtin())
	return storage.Options{
		Dir:               c.DataDir,
		FS:                c.FS,
		Clock:             c.Clock,
		Logger:            c.Logger,
		Halt:              c.Halt,
		CacheSize:         c.cacheSize(),
		Memory:            c.Budget,
		TransactionMemory: int(c.Memory / 8),
		Builtin:           builtin,
	}
}

// Start opens the data folder and accepts connections.
func Start(config Config) (*Server, error) {
	config = config.withDefaults()
	if config.Memory < MinMemory {
		return nil, fmt.Errorf("--memory must be at least %d MB", MinMemory>>20)
	}
	s := &Server{}
	if err := s.start(config); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) start(config Config) error {
	ports, err := resolvePorts(config)
	if err != nil {
		return err
	}
	webOptions, err := config.webOptions()
	if err != nil {
		return err
	}
	_, noFolder := config.FS.Stat(config.DataDir)
	if err := ports.mayListen(config.Password != "" || noFolder == nil); err != nil { // before a folder is made in vain
		return err
	}
	options := wire.Options{
		Throttle: &auth.Throttle{}, TLSOptional: config.TLSOptional,
		StartupTimeout: config.StartupTimeout, MaxUnauthenticated: config.MaxUnauthenticated,
	}
	options.Certificate, err = auth.LoadCertificate(config.TLSCert, config.TLSKey)
	if err != nil {
		return err
	}
	leads, err := newLeadership(config)
	if err != nil {
		return err
	}
	if err := s.open(config); err != nil {
		return err
	}
	if err := ports.mayListen(config.Password != "" || auth.Protected(s.store.Catalog())); err != nil {
		return err
	}
	if ports.exposed() != nil && options.Certificate == nil {
		config.Logger.Warn("connections from the network are not encrypted: set --tls-cert and --tls-key")
	}
	if err := ports.listen(config.ListenTCP); err != nil {
		return err
	}
	e, err := s.startEngine(config, ports.postgres.addr.Port, options.Certificate != nil)
	if err == nil {
		leads.Engine = e
		err = s.startLeading(leads, ports.postgres.addr)
	}
	if err != nil {
		return errors.Join(err, ports.close())
	}
	s.addr = ports.postgres.addr
	s.stops = append(s.stops, wire.Serve(ports.postgres.listener, e, options).Close)
	if ports.http != nil {
		s.httpAddr = ports.http.addr
		webOptions.Options = options
		s.stops = append(s.stops, web.Serve(ports.http.listener, e, webOptions).Close)
	}
	return nil
}

// webOptions returns those that are for HTTP alone.
func (c Config) webOptions() (options web.Options, err error) {
	options.Origins, err = web.ParseOrigins(c.HTTPOrigins)
	if err != nil {
		return options, fmt.Errorf("--http-origins: %w", err)
	}
	if c.HTTP == "" && c.JWT != (webtoken.Config{}) {
		return options, errors.New("EDDY_JWT_SECRET and the --jwt flags need --http")
	}
	options.Quotas = c.Quotas
	options.Verifier, err = webtoken.New(c.JWT, c.Clock, c.Logger)
	return options, err
}

// open opens the data folder, as a node's if there is to be a cluster.
func (s *Server) open(config Config) (err error) {
	switch node := config.Cluster; {
	case node.Listen == "" && (node.ID != "" || node.Advertise != "" || node.Join != nil || node.NonVoter || node.LogSize != 0):
		return errors.New("--node-id, --join, --non-voter, --raft-advertise and --raft-log need --raft")
	case node.NonVoter && config.CDCConfig != "":
		return errors.New("--cdc-config is refused with --non-voter, as only a leader sends changes")
	case node.Listen != "":
		node.Password = config.Password
		node.Admits = config.admitsNode
		s.node, err = cluster.Open(node, config.storage())
		if err != nil {
			return err
		}
		s.store, s.stops = s.node.Store, append(s.stops, s.node.Close)
		return nil
	}
	s.store, err = storage.Open(config.storage())
	if err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	s.stops = append(s.stops, s.store.Close)
	return nil
}

// startEngine starts all that runs statements and follows commits.
func (s *Server) startEngine(config Config, port int, offersTLS bool) (*engine.Engine, error) {
	store := s.store
	clock := config.Clock
	logger := config.Logger
	maxConnections := cmp.Or(config.MaxConnections, activity.MaxConnections)
	processes := activity.NewRegistry(store, clock, maxConnections)
	programs := engine.NewExecutor(config.Budget)
	engine.ServeViews(programs, processes, s.node)
	hub := channels.Start(store, config.notificationMemory())
	logs := changelog.Start(store, clock, logger)
	s.stops = append(s.stops, logs.Close)
	services := commands.Services{
		Store:     store,
		Node:      s.node,
		Processes: processes,
		Logs:      logs,
		Scheduler: scheduler.New(store, clock, logger),
		Sinks:     sinks.New(store, programs, logs, config.Budget, config.Stdout, clock, logger),
	}
	limits := subscriptions.Limits{
		Memory: config.subscriptionMemory(),
		Count:  cmp.Or(config.MaxSubscriptions, subscriptions.MaxSubscriptions),
	}
	registry, err := subscriptions.Start(store, programs, logs, limits, clock, logger)
	if err != nil {
		return nil, err
	}
	s.onClose(registry.Close)
	services.Subscriptions = registry
	return engine.New(engine.Parts{
		Services: services,
		Executor: programs,
		Memory:   config.Budget,
		Channels: hub,
		Clock:    clock,
		Logger:   logger,
		Defaults: settings.ForServer(port, maxConnections, offersTLS),
	}), nil
}

func (s *Server) startLeading(l leadership, clients *net.TCPAddr) error {
	if s.node != nil {
		s.store.Notifiers.Watch(schema.CatalogID, l.Processes)
		s.onClose(s.node.Start(clients, l.begin))
		return nil
	}
	stop, err := l.begin(context.Background())
	if err == nil {
		s.stops = append(s.stops, stop)
	}
	return err
}

func (s *Server) onClose(stop func()) {
	s.stops = append(s.stops, func() error {
		stop()
		return nil
	})
}

// Addr returns the address on which the server listens.
func (s *Server) Addr() *net.TCPAddr { return s.addr }

// HTTPAddr returns the address of Config.HTTP, or nil if that is not set.
func (s *Server) HTTPAddr() *net.TCPAddr { return s.httpAddr }

// PinnedSnapshots returns how many versions of the data are held, the latest included.
func (s *Server) PinnedSnapshots() int { return s.store.PinnedSnapshots() }

// Close ends all connections, rolls back what they had not committed, and closes
// the data folder.
func (s *Server) Close() (err error) {
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop())
	}
	s.stops = nil
	return err
}
