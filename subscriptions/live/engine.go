package live

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"github.com/jonboulle/clockwork"
	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/executor/incremental"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/alarm"
)

// Engine runs all live queries.
type Engine struct {
	store    *storage.Store
	executor *executor.Executor
	clock    clockwork.Clock
	logger   *slog.Logger
	budget   *incremental.Budget
	// runMemory is for the operators of the runs in progress.
	runMemory *memory.Pool
	changes   *incremental.Router

	ticks   *alarm.Alarm
	ctx     context.Context // of every evaluation
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu sync.Mutex
	// position is the last commit that the engine has heard of, and catalog has the permanent objects as of that commit.
	position    int64
	catalog     *schema.Catalog
	shapes      map[shapeKey]*shape
	queriesMade int
	groups      map[groupKey]*group
	watched     map[schema.ID]int // counts the shapes that use each object
	dependents  dependents

	identities router[*identity]
	router     router[*query]        // idle queries that are re-evaluated
	clocked    *btree.BTreeG[*query] // idle queries that read the clock, by nextTick
	busy       *btree.BTreeG[*query] // by through
	// quick and slow hold the busy queries that wait for a worker.
	quick, slow workerPool
	backlog     backlog
}

func newTree[T any](compare func(a, b T) int) *btree.BTreeG[T] {
	return btree.NewBTreeGOptions(func(a, b T) bool { return compare(a, b) < 0 }, btree.Options{NoLocks: true})
}

// Start returns an Engine without subscriptions.
func Start(store *storage.Store, compiler *executor.Executor, limits Memory, clock clockwork.Clock, logger *slog.Logger) *Engine {
	e := &Engine{
		store:      store,
		executor:   compiler,
		clock:      clock,
		logger:     logger,
		ticks:      alarm.New(clock),
		budget:     limits.newBudget(),
		runMemory:  limits.Server.PriorityChild("the runs of live queries", limits.Runs),
		shapes:     map[shapeKey]*shape{},
		groups:     map[groupKey]*group{},
		watched:    map[schema.ID]int{},
		dependents: newDependents(),
		router:     newRouter[*query](),
		identities: newRouter[*identity](),
		clocked:    newTree(func(a, b *query) int { return cmp.Or(a.nextTick.Compare(b.nextTick), a.number-b.number) }),
		busy:       newTree(func(a, b *query) int { return cmp.Or(cmp.Compare(a.through, b.through), a.number-b.number) }),
	}
	e.changes = incremental.NewRouter(e.budget, store.RowCount)
	e.ctx, e.cancel = context.WithCancel(context.Background())
	store.Notifiers.CatchUp(func(at *storage.Snapshot) {
		e.position = at.Seq
		e.catalog = at.Catalog
		store.Notifiers.Watch(schema.CatalogID, e)
		store.Notifiers.Watch(schema.TickID, e)
	})
	e.startWorkers()
	e.ticks.Start(e.tick)
	return e
}

// Close must follow the removal of every subscription.
func (e *Engine) Close() {
	e.cancel()
	e.ticks.Stop()
	e.mu.Lock()
	e.quick.work.Broadcast()
	e.slow.work.Broadcast()
	e.mu.Unlock()
	e.workers.Wait()
	if bytes := e.budget.Used(); bytes != 0 {
		e.logger.Error("a live query has miscounted its memory", "bytes", bytes)
	}
}

// Notify implements storage.Listener. It ignores a commit that it has already seen.
func (e *Engine) Notify(commit *storage.Commit) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if commit.Seq <= e.position {
		return
	}
	e.position = commit.Seq
	if !commit.Catalog.SamePermanentObjects(e.catalog) { // no live query reads a temporary object
		e.followCatalog(commit.Catalog)
	}
	forgotten := e.changes.Route(commit)
	e.backlog.dropThrough(forgotten) // the router's history accounts for the memory of both
	e.router.route(commit.WriteSet, e.wakeForCommit)
	e.identities.route(commit.WriteSet, e.doubt)
	e.wakeDue(commit.Time)
	if e.busy.Len() > 0 {
		e.backlog.add(commit)
	} else {
		e.changes.Forget(commit.Seq)
	}
}
