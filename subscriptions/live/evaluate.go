package live

import (
	"context"
	"runtime/debug"
	"slices"
	"time"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// MaxResultSize bounds the memory of one query's result.
const MaxResultSize = 256 << 20

// evaluator runs one Query from scratch. One goroutine uses it at a time.
type evaluator struct {
	*Query
	program  *executor.Program // nil if the query did not bind
	literals []parser.Literal
	zone     *time.Location
	// bound is what the query's tables were when it was last bound, and still are in catalog.
	bound   []schema.Object
	catalog *schema.Catalog
}

// outcome is what a query gives as of one commit, and what that depended on.
type outcome struct {
	rows      []Row
	change    change // from the last good result
	err       error
	reads     []storage.Span
	readClock bool
}

func (e *Engine) evaluate(ctx context.Context, ev *evaluator, at *storage.Snapshot, last []Row) (out outcome) {
	var reads storage.ReadSet
	view := at.View(&reads)
	env := &functions.Context{Cancel: ctx, StatementTime: at.Time, Catalog: at.Catalog, Database: ev.Database, Role: ev.Role, SearchPath: ev.SearchPath}
	defer func() {
		if cause := recover(); cause != nil {
			e.logger.Error("a live query panicked", "cause", cause, "stack", string(debug.Stack()))
			out.err = sqlerr.New(sqlerr.InternalError, "internal error: %v", cause)
		}
		view.Close()
		if out.reads, out.readClock = reads.Spans(), env.ClockRead; out.err != nil {
			out.err = sqlerr.From(out.err).Unplaced()
		}
	}()
	if ev.program == nil || ev.outdatedBy(at.Catalog) {
		if out.err = ev.bind(e.executor, at.Catalog); out.err != nil {
			return out
		}
	}
	env.Env, env.TransactionTime = types.NewEnv(ev.zone), at.Time
	if out.rows, out.err = ev.read(view, env, last); out.err == nil {
		out.change = compare(last, out.rows)
	}
	return out
}

func (ev *evaluator) read(view *storage.View, env *functions.Context, last []Row) ([]Row, error) {
	inputs := executor.Inputs{Context: env, Literals: ev.literals, Params: make([]types.Value, len(ev.Params))}
	for i, param := range ev.Params {
		inputs.Params[i], _ = types.DecodeStored(param.Value)
	}
	rows, size := make([]Row, 0, len(last)), 0
	var stored []byte
	err := ev.program.Read(view, inputs, func(values []types.Value) error {
		stored = types.AppendStoredRow(stored[:0], values)
		if size += len(stored) + rowOverhead; size > MaxResultSize {
			return sqlerr.New(sqlerr.OutOfMemory, "the result of a subscription is larger than %d MiB", MaxResultSize>>20)
		}
		if i := len(rows); i < len(last) && last[i] == Row(stored) {
			rows = append(rows, last[i])
		} else {
			rows = append(rows, Row(stored))
		}
		return nil
	})
	return rows, err
}

// outdatedBy reports whether a catalog defines any of the query's tables differently.
func (ev *evaluator) outdatedBy(catalog *schema.Catalog) bool {
	if catalog != ev.catalog && !ev.NamesTypes && slices.Equal(ev.bound, ev.tables(catalog)) {
		ev.catalog = catalog
	}
	return catalog != ev.catalog
}

func (ev *evaluator) bind(compiler *executor.Executor, catalog *schema.Catalog) error {
	ev.program, ev.bound, ev.catalog = nil, ev.tables(catalog), catalog
	p, err := ev.plan(catalog)
	if err == nil {
		ev.program = compiler.Compile(p)
	}
	return err
}

func (ev *evaluator) plan(catalog *schema.Catalog) (*plan.Plan, error) {
	statements, err := parser.Split(ev.Text)
	if err != nil {
		return nil, err
	}
	if ev.zone, _, err = types.LoadZone(ev.TimeZone); err != nil {
		return nil, err
	}
	env := types.NewEnv(ev.zone)
	request := planner.Request{
		Statement: statements[0], Catalog: catalog, Database: ev.Database,
		SearchPath: ev.SearchPath, Env: &env, Bindings: ev.Bindings,
	}
	for _, param := range ev.Params {
		request.Params = append(request.Params, param.Type.Type)
	}
	p, err := planner.Live(request)
	if err != nil {
		return nil, err
	}
	for i, column := range ev.Columns {
		if now := p.Result[i].Type; !types.Same(now, column.Type.Type) {
			return nil, sqlerr.New(sqlerr.DatatypeMismatch, "column \"%s\" of the subscription has changed from %s to %s", column.Name, column.Type.Type, now).
				WithHint("Subscribe again.")
		}
	}
	ev.literals = request.Statement.Literals
	return p, nil
}

// RunsIn reports whether a catalog has the tables and columns to which the query was bound.
func (q *Query) RunsIn(catalog *schema.Catalog) bool {
	for i, table := range q.tables(catalog)[:len(q.Bindings)] {
		if table == nil || table.Head().ID != q.Bindings[i].Table.ID {
			return false
		}
		for _, bound := range q.Bindings[i].Columns {
			if slices.ContainsFunc(schema.ColumnsOf(table), func(c schema.Column) bool { return c.Name == bound.Name && c.ID != bound.ID }) {
				return false
			}
		}
	}
	_, err := (&evaluator{Query: q}).plan(catalog)
	return err == nil
}
