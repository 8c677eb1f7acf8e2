package routine

import (
	"cmp"
	"maps"
	"sync"

	"github.com/eddydb/eddy/engine/plancache"
	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Reader runs stored functions where there is no session. All that they read goes through one view, and they take no
// lock. A statement that writes, or a built-in function that needs a session, fails with 0A000. Notices are dropped.
// A Reader is safe for concurrent use.
type Reader struct{ idle sync.Pool }

// NewReader returns a Reader.
func NewReader(e *executor.Executor) *Reader {
	plans := plancache.New(e)
	newBackend := func() any {
		b := &viewBackend{}
		b.runtime = New(b, plans, nil)
		return b
	}
	return &Reader{idle: sync.Pool{New: newBackend}}
}

// Over returns what runs functions on a view, for as long as that is open. Each call's Context must have Cancel,
// Database, SearchPath and Rights. ClockRead is set in it if the body has read the time.
func (r *Reader) Over(view *storage.View) functions.Routines { return viewRoutines{r, view} }

type viewRoutines struct {
	reader *Reader
	view   *storage.View
}

func (v viewRoutines) borrow(ctx *functions.Context) *viewBackend {
	b := v.reader.idle.Get().(*viewBackend)
	b.view = v.view
	b.portals.Space = spill.Space{Memory: ctx.Memory, Disk: v.view}
	return b
}

func (v viewRoutines) giveBack(b *viewBackend) {
	b.portals.CloseFrom(0)
	b.portals = portal.Set{} // so that the name of a cursor does not depend on earlier calls
	b.view = nil
	v.reader.idle.Put(b)
}

func (v viewRoutines) Call(ctx *functions.Context, call *functions.RoutineCall, args []types.Value) (types.Value, error) {
	b := v.borrow(ctx)
	defer v.giveBack(b)
	return b.runtime.Call(ctx, call, args)
}

func (v viewRoutines) CallSet(ctx *functions.Context, call *functions.RoutineCall, args []types.Value, emit func(types.Value) error) error {
	b := v.borrow(ctx)
	defer v.giveBack(b)
	return b.runtime.CallSet(ctx, call, args, emit)
}

func (v viewRoutines) Fire(*functions.Context, *functions.TriggerCall) ([]types.Value, error) {
	return nil, sqlerr.Unsupported("a trigger outside a session")
}

// viewBackend implements spi.Backend for one call and those within it.
type viewBackend struct {
	runtime *Runtime
	view    *storage.View
	portals portal.Set
	// subtransactions counts those in progress, and current is the innermost call, or nil.
	subtransactions int
	current         *viewHost
}

// viewHost implements spi.Host.
type viewHost struct {
	*viewBackend
	context  functions.Context
	settings *settings.Values
	caller   *functions.Context
	outer    *viewHost
}

func (b *viewBackend) Enter(caller *functions.Context, routine spi.Entry) (spi.Host, error) {
	h := &viewHost{viewBackend: b, context: *caller, settings: settings.Defaults(), caller: caller, outer: b.current}
	if h.outer != nil {
		h.settings = h.outer.settings
	}
	ctx := &h.context
	ctx.Catalog = b.view.Catalog
	ctx.Routines = b.runtime
	ctx.Relations = ctx
	ctx.Session = nil
	if role := routine.Role(); role != 0 {
		ctx.Rights = ctx.Rights.Of(role)
	}
	if routine.Settings != nil {
		if err := h.apply(routine.Settings); err != nil {
			return nil, err
		}
	}
	b.current = h
	return h, nil
}

// apply puts a routine's SET clauses in force, on top of the caller's context.
func (h *viewHost) apply(clauses []schema.Setting) (err error) {
	ctx := &h.context
	values := new(*h.settings)
	values.SearchPath = ctx.SearchPath
	values.Search = ctx.Search
	values.Zone = ctx.Zone
	values.ExtraFloatDigits = ctx.ExtraFloatDigits
	values.EscapeBytea = ctx.EscapeBytea
	values.Styles = ctx.Styles
	for _, clause := range clauses {
		if ctx.TokenRole != 0 && settings.IsFixedByToken(clause.Name) {
			return settings.ErrFixedByToken(clause.Name)
		}
		if settings.IsRole(clause.Name) {
			return sqlerr.NeedsSession("SET %s", clause.Name)
		}
		values, err = values.With(clause.Name, clause.Value)
		if err != nil {
			return err
		}
	}
	h.settings = values
	if custom := values.Custom(); custom != nil && ctx.Settings != nil {
		ctx.Settings = maps.Clone(ctx.Settings)
		maps.Copy(ctx.Settings, custom)
	}
	ctx.SearchPath = values.PathFor(ctx.Rights)
	ctx.Search = values.Search
	ctx.Zone = values.Zone
	ctx.ExtraFloatDigits = values.ExtraFloatDigits
	ctx.EscapeBytea = values.EscapeBytea
	ctx.Styles = values.Styles
	return nil
}

func (h *viewHost) Leave() {
	h.caller.ClockRead = h.caller.ClockRead || h.context.ClockRead
	h.current = h.outer
}

func (h *viewHost) Context() *functions.Context { return &h.context }

func (h *viewHost) Settings() *settings.Values { return h.settings }

func (h *viewHost) Portals() *portal.Set { return &h.portals }

func (h *viewHost) Notice(settings.Severity, *sqlerr.Error) error { return nil }

func (h *viewHost) EndTransaction(bool, bool) error { return spi.ErrAtomic }

// Request has no sizes, so that a query gets the same plan whenever it is made.
func (h *viewHost) Request(statement *parser.Statement) planner.Request {
	ctx := &h.context
	return planner.Request{
		Statement: statement, Catalog: ctx.Catalog, Database: ctx.Database, SearchPath: ctx.SearchPath, Rights: ctx.Rights,
		Env: &ctx.Env, Cancel: ctx.Cancel, Sessionless: true, DescribeOnly: true, RefusesPolicies: !h.settings.RowSecurity,
		Prepared: func(string) (planner.Prepared, error) { return planner.Prepared{}, sqlerr.NeedsSession("EXECUTE") },
	}
}

func (h *viewHost) Run(q *spi.Query) (count int64, err error) {
	defer sqlerr.Catch(&err)
	program := q.Program
	if !spi.OnlyReads(program.Plan) {
		return 0, sqlerr.NeedsSession("%s", cmp.Or(program.Command(), "DDL"))
	}
	if err := program.Authorize(h.context.Rights); err != nil {
		return 0, err
	}
	q.Columns = program.Result
	if declare, ok := program.Statement.(*plan.DeclareCursor); ok {
		q.Columns = declare.Cursor.Columns
	}
	inputs := executor.Inputs{Context: &h.context, Memory: h.context.Memory, Params: q.Arguments, Literals: q.Request.Statement.Literals}
	err = program.Read(h.view, inputs, func(row []types.Value) error {
		count++
		return q.Emit(row)
	})
	return count, err
}

func (h *viewHost) Declare(q *spi.Query, d portal.Declaration) error {
	return spi.DeclareWhole(h, q, d, h.subtransactions)
}

// Subtransaction has only cursors to undo.
func (h *viewHost) Subtransaction(work func() error) error {
	h.subtransactions++
	defer func() {
		h.subtransactions--
		h.portals.MergeInto(h.subtransactions)
	}()
	err := work()
	if err != nil {
		h.portals.CloseFrom(h.subtransactions)
	}
	return err
}
