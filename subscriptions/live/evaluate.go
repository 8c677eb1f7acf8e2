package live

import (
	"context"
	"errors"
	"runtime/debug"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/executor/incremental"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// maxLoadBackoff bounds the re-evaluations between two attempts to maintain a query.
const maxLoadBackoff = 1024

// evaluator computes one Query's result. One goroutine uses it at a time.
//
// Re-evaluation has the last word. If maintaining the query fails, whether for memory or
// on an expression that the executor would not have reached, it is run as any other.
type evaluator struct {
	*Query
	engine   *Engine
	shape    *shape
	literals []parser.Literal
	params   []types.Value
	// wake makes the query busy. The router calls it when it has changes for state.
	wake func()

	plans *planSet // nil if the query did not bind
	// catalog is the last in which plans were found valid.
	catalog *schema.Catalog

	// The last good result is that of state or, if that is nil, rows.
	state *incremental.State
	rows  []Row
	// held is the memory of rows.
	held int
	// After a failed load of state, loadDelay re-evaluations pass before the next. loadBackoff is the delay after that one.
	loadDelay, loadBackoff int
}

// commitRange is the commits that one run covers: those after since, up to and including at.
type commitRange struct {
	since int64
	// before is the old data for a step, or nil. Nothing that the query watches differs between it and since.
	before, at *storage.Snapshot
}

// outcome is what a run found, and what a re-evaluation depended on.
type outcome struct {
	change    change // from the last good result
	stepped   bool
	err       error
	reads     []storage.Span
	readClock bool
}

func (ev *evaluator) evaluate(ctx context.Context, s commitRange) (out outcome) {
	defer func() {
		if out.err != nil { // its position is in the query, and not in the fetch that raises it
			out.err = sqlerr.From(out.err).Unplaced()
		}
	}()
	if ev.outdatedBy(s.at.Catalog) {
		ev.dropState()
		ev.catalog = s.at.Catalog
		ev.loadDelay = 0
		ev.loadBackoff = 0
		var plans *planSet
		out.err = ev.engine.recovering(func() (err error) {
			plans, err = ev.engine.plansFor(ev.shape, ev.Query, ev.literals, s.at.Catalog)
			return err
		})
		ev.setPlans(plans)
		if out.err != nil {
			return out
		}
	}
	if ev.state != nil {
		out.stepped = ev.tryIncremental(ctx, func() error { return ev.step(ctx, s, &out) })
		if out.stepped || ctx.Err() != nil {
			return out
		}
		ev.dropState()
	}
	loads := ev.plans.flow != nil && ev.loadDelay == 0
	if loads && ev.tryIncremental(ctx, func() error { return ev.load(ctx, s.at, &out) }) {
		return out
	}
	out.err = ev.engine.recovering(func() error { return ev.rerun(ctx, s.at, &out) })
	if !loads {
		ev.loadDelay = max(0, ev.loadDelay-1)
	} else if out.err == nil {
		ev.loadDelay = ev.loadBackoff
		ev.loadBackoff = min(2*ev.loadBackoff+1, maxLoadBackoff)
	}
	return out
}

// tryIncremental reports whether a step or a load succeeds.
func (ev *evaluator) tryIncremental(ctx context.Context, do func() error) bool {
	err := ev.engine.recovering(do)
	if err != nil && !errors.Is(err, incremental.ErrReload) && ctx.Err() == nil {
		ev.engine.logger.Debug("a live query cannot be maintained", "query", ev.Text, "cause", err)
	}
	return err == nil
}

// recovering turns a panic into an error.
func (e *Engine) recovering(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			e.logger.Error("a live query panicked", "cause", cause, "stack", string(debug.Stack()))
			err = sqlerr.New(sqlerr.InternalError, "internal error: %v", cause)
		}
	}()
	defer sqlerr.Catch(&err)
	return do()
}

func (ev *evaluator) inputs(ctx context.Context, at *storage.Snapshot) executor.Inputs {
	env := ev.Context(ctx, at.Catalog, ev.plans.zone)
	env.StatementTime = at.Time
	env.TransactionTime = at.Time
	env.Memory = ev.engine.runMemory
	return executor.Inputs{Context: env, Memory: ev.engine.runMemory, Literals: ev.literals, Params: ev.params}
}

func (ev *evaluator) step(ctx context.Context, s commitRange, out *outcome) error {
	ctx, cancel := ev.withTimeout(ctx)
	defer cancel()
	before := s.before.View(nil)
	defer before.Close()
	after := s.at.View(nil)
	defer after.Close()
	inputs, calls := ev.flowInputs(ctx, s.at)
	defer calls.close()
	delta, err := ev.state.Step(before, s.since, after, inputs)
	if err != nil {
		return err
	}
	added, removed := delta.Rows()
	if !ev.Positions {
		out.change = compareBags(removed, added)
		return nil
	}
	addedAt, removedAt := delta.Indexes()
	out.change = listChange(indexedRows{added, addedAt}, indexedRows{removed, removedAt}).reduced()
	return nil
}

// compare returns the change from one whole result to the next.
func (ev *evaluator) compare(before, after []Row) change {
	if ev.Positions {
		return compareLists(before, after)
	}
	return compareBags(before, after)
}

func (ev *evaluator) load(ctx context.Context, at *storage.Snapshot, out *outcome) (err error) {
	ctx, cancel := ev.withTimeout(ctx)
	defer cancel()
	view := at.View(nil)
	defer view.Close()
	ev.engine.budget.Grow(-ev.held) // so that a result which has fitted does not stand in its own way
	defer ev.engine.budget.Grow(ev.held)
	inputs, calls := ev.flowInputs(ctx, at)
	defer calls.close()
	ev.state, err = ev.plans.flow.Load(view, inputs, ev.wake)
	if err == nil {
		out.change = ev.compare(ev.rows, ev.state.Rows())
		ev.loadBackoff = 0
		ev.hold(nil)
	}
	return err
}

func (ev *evaluator) rerun(ctx context.Context, at *storage.Snapshot, out *outcome) error {
	ctx, cancel := ev.withTimeout(ctx)
	defer cancel()
	var reads storage.ReadSet
	view := at.View(&reads)
	inputs := ev.inputs(ctx, at)
	inputs.Context.Routines = ev.engine.executor.RoutinesOver(view)
	defer func() {
		view.Close()
		out.reads = reads.Spans()
		out.readClock = inputs.Context.ClockRead
	}()
	meter := resultMeter{budget: ev.engine.budget, previous: ev.held}
	defer meter.release()
	rows := make([]Row, 0, len(ev.rows))
	var stored []byte
	err := ev.plans.whole.Read(view, inputs, func(values []types.Value) error {
		stored = types.AppendStoredRow(stored[:0], values)
		i := len(rows)
		if i < len(ev.rows) && ev.rows[i] == Row(stored) {
			rows = append(rows, ev.rows[i])
		} else {
			rows = append(rows, Row(stored))
		}
		return meter.add(len(stored) + rowOverhead)
	})
	if err == nil {
		out.change = ev.compare(ev.rows, rows)
		meter.release()
		ev.hold(rows)
	}
	return err
}

func (ev *evaluator) hold(rows []Row) {
	size := sizeOf(rows)
	ev.engine.budget.Grow(size - ev.held)
	ev.rows = rows
	ev.held = size
}

// dropState keeps only the result.
func (ev *evaluator) dropState() {
	if ev.state != nil {
		ev.hold(ev.state.Rows())
		ev.state.Close()
		ev.state = nil
	}
}

func (ev *evaluator) setPlans(plans *planSet) {
	ev.plans.use(ev.engine.budget, -1)
	plans.use(ev.engine.budget, +1)
	ev.plans = plans
}

func (ev *evaluator) close() {
	ev.setPlans(nil)
	ev.hold(nil)
	if ev.state != nil {
		ev.state.Close()
		ev.state = nil
	}
}

func (ev *evaluator) result() []Row {
	if ev.state != nil {
		return ev.state.Rows()
	}
	return ev.rows
}

// outdatedBy reports whether the query has to be bound again in a catalog.
func (ev *evaluator) outdatedBy(catalog *schema.Catalog) bool {
	if ev.plans != nil && catalog != ev.catalog && ev.shape.validIn(ev.plans, catalog) {
		ev.catalog = catalog
	}
	return catalog != ev.catalog
}
