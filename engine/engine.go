package engine

import (
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/eddydb/eddy/engine/activity"
	"github.com/eddydb/eddy/engine/commands"
	"github.com/eddydb/eddy/engine/idempotency"
	"github.com/eddydb/eddy/engine/plancache"
	"github.com/eddydb/eddy/engine/routine"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage/cluster"
	"github.com/eddydb/eddy/subscriptions/channels"
)

// Parts is what an Engine is made of.
type Parts struct {
	commands.Services
	Executor *executor.Executor
	// Memory is the server's budget, from which each session has a pool.
	Memory   *memory.Pool
	Channels *channels.Hub
	Clock    clockwork.Clock
	Logger   *slog.Logger
	// Defaults are the settings with which sessions start.
	Defaults *settings.Values
}

// Engine is what all sessions share. It is safe for concurrent use.
type Engine struct {
	Parts
	plans   *plancache.Cache
	started time.Time
	sweeper idempotency.Sweeper
	// sessions counts those ever opened, to give each a temporary schema of its own.
	sessions atomic.Int64
}

// New returns an Engine.
func New(parts Parts) *Engine {
	return &Engine{Parts: parts, plans: plancache.New(parts.Executor), started: parts.Clock.Now()}
}

// NewExecutor returns an Executor that can also run stored functions outside a statement.
func NewExecutor(budget *memory.Pool) *executor.Executor {
	e := executor.New(budget)
	e.ServeRoutines(routine.NewReader(e).Over)
	return e
}

// Builtin returns the engine's views and tables, which the catalog must hold.
func Builtin() []schema.Object {
	views := []schema.Object{activity.ActivityView, activity.EncryptionView, nodesView}
	return append(views, idempotency.Builtin()...)
}

// ServeViews gives the Builtin views their rows. The node is nil outside a cluster.
func ServeViews(e *executor.Executor, processes *activity.Registry, node *cluster.Node) {
	e.ServeView(activity.ActivityView, processes.ListActivity)
	e.ServeView(activity.EncryptionView, processes.ListEncryption)
	e.ServeView(nodesView, listNodes(node))
}
