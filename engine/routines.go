package engine

import (
	"io"
	"slices"

	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/engine/routine"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
)

// routineCalls implements spi.Backend for a session.
type routineCalls struct {
	session *Session
	// hosts has one for each call in progress, and after those some to use again.
	hosts []*routineHost
	depth int
}

// routineHost implements spi.Host: it is the session as one call of a stored routine sees it.
type routineHost struct {
	// frame runs no program. It gives the body's expressions their context, and the frames of its statements start as copies of it.
	frame  frame
	caller *frame
	// outer is the call within which this one runs, or nil.
	outer *routineHost
	// readOnly is set unless the routine is VOLATILE. Its statements then all read frame.view, once that is set.
	readOnly, ownsView bool
	// hasScope is set if the routine has SET clauses or a role of its own.
	hasScope bool
	scope    settings.Scope
	author   *storage.Author
	// sawDefinitions is set if its catalog has changes of the transaction, which a rollback may undo.
	sawDefinitions bool
	// loops counts the statements between whose rows the body runs just now.
	loops int
}

func (c *routineCalls) Enter(ctx *functions.Context, routine spi.Entry) (_ spi.Host, err error) {
	s := c.session
	h := c.nextHost()
	role := routine.Role()
	if !routine.SecurityDefiner && role == ctx.Rights.ID {
		role = 0
	}
	h.hasScope = role != 0 || routine.Settings != nil
	if h.hasScope {
		h.scope, err = s.settings.Enter(routine.Routine, role)
		if err != nil {
			return nil, err
		}
	}
	c.depth++
	caller := ctx.Session.(host).frame
	h.caller = caller
	h.readOnly = routine.Volatility != schema.Volatile
	h.author = caller.tx.Author
	f := &h.frame
	f.tx = caller.tx
	f.stale = caller.stale
	f.mayCommit = routine.MayCommit && !h.hasScope
	f.call = *ctx
	f.call.Session = host{f}
	f.call.Transitions = nil
	f.settingsRead = caller.settingsRead
	if h.readOnly {
		f.view = caller.view
	}
	h.refresh()
	return h, nil
}

func (c *routineCalls) nextHost() *routineHost {
	if c.depth < len(c.hosts) {
		return c.hosts[c.depth]
	}
	s := c.session
	h := &routineHost{frame: frame{session: s, inRoutine: true}}
	h.frame.output = output{client: bodyClient{s.client}, call: &h.frame.call, settings: s.settings, process: &s.process}
	if c.depth > 0 {
		h.outer = c.hosts[c.depth-1]
	}
	c.hosts = append(c.hosts, h)
	return h
}

// refresh brings the body's context up to date with what its statements have changed.
func (h *routineHost) refresh() {
	f := &h.frame
	if !h.readOnly && (f.tx.HasDefinitions() || h.sawDefinitions) {
		h.sawDefinitions = f.tx.HasDefinitions()
		h.setCatalog(f.tx.Catalog())
	}
	f.followSettings()
}

func (h *routineHost) setCatalog(catalog *schema.Catalog) {
	if f := &h.frame; f.call.Catalog != catalog {
		f.call.Catalog = catalog
		f.call.CatalogRows = nil
		f.readSettings()
	}
}

// isCalledByBody reports whether a simple expression of the outer call has made this one, and not a statement.
func (h *routineHost) isCalledByBody() bool { return h.outer != nil && h.caller == &h.outer.frame }

func (h *routineHost) Leave() {
	f := &h.frame
	s := f.session
	if h.hasScope {
		s.settings.Leave(h.scope)
	}
	if h.ownsView {
		f.view.Close()
		h.ownsView = false
	}
	f.view = nil
	f.sequences = nil
	f.tx.Author = h.author
	if h.hasScope || h.caller.settingsRead != s.settingsVersion() {
		f.tx.SetLockTimeout(s.settings.Current.LockTimeout)
	}
	if h.caller.followSettings() {
		s.txn.SetAuthor(h.caller.call.Rights.Role)
	}
	if h.isCalledByBody() {
		h.outer.refresh()
	}
	calls := &s.routineCalls
	calls.depth--
	if calls.depth == 0 && len(calls.hosts) > routine.MaxIdleCalls {
		calls.hosts = slices.Clone(calls.hosts[:routine.MaxIdleCalls])
	}
	h.caller = nil
	f.tx = nil
}

// snapshot returns what a read-only call reads. If its caller has no view, it takes one.
func (h *routineHost) snapshot() *storage.View {
	f := &h.frame
	switch {
	case f.view != nil:
	case h.isCalledByBody() && h.outer.readOnly:
		f.view = h.outer.snapshot()
	default:
		f.view = f.tx.View()
		h.ownsView = true
	}
	return f.view
}

func (h *routineHost) Context() *functions.Context { return &h.frame.call }

func (h *routineHost) Settings() *settings.Values { return h.frame.settings.Current }

func (h *routineHost) Portals() *portal.Set { return &h.frame.session.Portals }

func (h *routineHost) Request(statement *parser.Statement) planner.Request {
	f := &h.frame
	request := f.session.request(f.call.Cancel, Statement{Parsed: statement}, &f.call.Env)
	if h.readOnly {
		request.Catalog = h.snapshot().Catalog
	}
	h.setCatalog(request.Catalog)
	f.followSettings()
	f.call.Rights = request.Rights
	f.call.SearchPath = request.SearchPath
	return request
}

// newFrame returns the frame of one of the body's statements.
func (h *routineHost) newFrame(q *spi.Query) *frame {
	f := new(h.frame)
	f.output.call = &f.call
	f.call.Session = host{f}
	f.call.CatalogRows = nil
	f.request = q.Request
	f.request.Env = &f.call.Env
	f.program = q.Program
	f.arguments = q.Arguments
	f.sequences = nil
	f.fixedView, f.view = f.view, nil
	f.suspendable = q.Lazy
	f.mayCommit = f.mayCommit && q.MayCommit && f.tx.Depth() == 0
	return f
}

func (h *routineHost) Run(q *spi.Query) (int64, error) {
	f := h.newFrame(q)
	f.describe = func(columns []plan.ResultColumn) error {
		q.Columns = columns
		return nil
	}
	if q.Lazy {
		h.loops++
		defer func() { h.loops-- }()
	}
	defer h.refresh()
	return f.Run(q.Emit)
}

func (h *routineHost) Declare(q *spi.Query, d portal.Declaration) error {
	if _, ok := q.Program.Statement.(*plan.DeclareCursor); !ok {
		return spi.DeclareWhole(h, q, d, h.frame.tx.Depth())
	}
	statement := &prepared.Statement{Parsed: q.Request.Statement}
	return openCursor(h.newFrame(q), statement, d.Name, d.SQL)
}

func (h *routineHost) Subtransaction(work func() error) error {
	defer h.refresh()
	return h.frame.session.txn.Subtransaction(work)
}

func (h *routineHost) EndTransaction(commit, chain bool) error {
	s := h.frame.session
	if err := h.checkMayEnd(commit); err != nil {
		return err
	}
	if err := s.Portals.HoldPinned(h.frame.call.Cancel); err != nil {
		return err
	}
	err := s.txn.Restart(h.frame.call.Cancel, commit, chain)
	s.process.ShowProgress(s.progress())
	for call := h; call != nil; call = call.outer { // all of which run a CALL or a DO
		call.author = s.txn.Current.Author
		for _, f := range []*frame{&call.frame, call.caller} {
			f.tx = s.txn.Current
			f.sequences = nil
			f.call.Catalog = f.tx.Catalog()
			f.call.CatalogRows = nil
			f.readSettings()
		}
	}
	return err
}

func (h *routineHost) checkMayEnd(commit bool) error {
	switch inSubtransaction := h.frame.tx.Depth() > 0; {
	case !h.frame.mayCommit:
		return spi.ErrAtomic
	case inSubtransaction && commit:
		return sqlerr.New(sqlerr.InvalidTransactionTermination, "cannot commit while a subtransaction is active")
	case inSubtransaction:
		return sqlerr.New(sqlerr.InvalidTransactionTermination, "cannot roll back while a subtransaction is active")
	}
	for call := h; call != nil; call = call.outer {
		if call.loops > 0 {
			const message = "cannot perform transaction commands inside a cursor loop that is not read-only"
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, message)
		}
	}
	return nil
}

// Notice sends at once, since a body that tells of its progress may go on for long.
func (h *routineHost) Notice(severity settings.Severity, notice *sqlerr.Error) error {
	f := &h.frame
	if severity == settings.Log {
		f.session.engine.Logger.Info("a routine has logged a message", "message", notice.Message, "context", notice.Context)
	}
	if severity < f.settings.Current.MinMessages {
		return nil
	}
	f.client.Notice(severity, notice)
	return f.client.Flush()
}

// bodyClient is the session's client as a body's statements see it.
type bodyClient struct{ Client }

var errCopyInBody = sqlerr.New(sqlerr.FeatureNotSupported, "cannot COPY to/from client in a function")

func (bodyClient) CopyIn(int, bool) (io.Reader, error) { return nil, errCopyInBody }

func (bodyClient) CopyOut(int, bool) error { return errCopyInBody }
