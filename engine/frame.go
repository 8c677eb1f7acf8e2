package engine

import (
	"context"
	"slices"
	"strconv"

	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/engine/sequences"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/engine/temporary"
	"github.com/eddydb/eddy/engine/txn"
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

// frame is one run of a statement. It is planned, opened and run, in that order. It implements portal.Execution.
type frame struct {
	output
	session   *Session
	tx        *txn.Transaction
	request   planner.Request
	program   *executor.Program
	arguments []types.Value
	// call is what the statement's functions see.
	call functions.Context
	// stale says why the node may lack commits that have been acknowledged. A statement that reads data fails with it.
	stale error

	// execution holds the table locks and the snapshot, from open until the end of Run.
	execution executor.Execution
	// view is the snapshot that the executor reads just now.
	view *storage.View
	// fixedView, if not nil, is read in place of a new snapshot. It is that of the statement which has called a STABLE function.
	fixedView *storage.View
	// settingsRead says which settings call has.
	settingsRead settingsVersion
	// suspendable is set if other statements may run between two of its rows, and inPortal if it then stands still.
	suspendable, inPortal bool
	// inRoutine is set in a routine's body, and mayCommit if that may end the transaction.
	inRoutine, mayCommit bool
	// isCursor is set in the frame that runs a DECLARE's query.
	isCursor bool
	tag      string
	// sequences is nil until the statement uses one.
	sequences *sequences.Access
}

// newFrame returns a frame in the session's transaction, which has begun.
func (s *Session) newFrame(ctx context.Context, statement Statement, client Client) *frame {
	s.process.ShowProgress(s.progress())
	f := &frame{session: s, tx: s.txn.Current, arguments: statement.Arguments, stale: s.awaitCurrent(ctx)}
	s.noteStandby()
	f.output = output{client: client, call: &f.call, settings: s.settings, process: &s.process}
	f.call = functions.Context{Cancel: ctx, StatementTime: s.engine.now(), Database: s.process.Database, Memory: s.memory, Session: host{f}}
	f.call.Routines = s.routines
	f.readSettings()
	f.request = s.request(ctx, statement, &f.call.Env)
	f.call.Catalog = f.request.Catalog
	return f
}

// readSettings gives the statement's functions the settings and the roles that the session now has.
func (f *frame) readSettings() {
	s := f.session
	identity := s.settings.Identity()
	f.call.Env = s.env()
	f.call.SearchPath = s.temporary.Within(identity.SearchPath)
	f.call.Rights = identity.Rights
	f.call.SessionUser = identity.SessionUser
	f.call.TokenRole = s.settings.TokenRole()
	f.settingsRead = s.settingsVersion()
}

// settingsVersion changes whenever a statement changes what readSettings reads.
type settingsVersion struct {
	values        *settings.Values
	usesTemporary bool
}

func (s *Session) settingsVersion() settingsVersion {
	return settingsVersion{s.settings.Current, s.temporary.Used}
}

// followSettings calls readSettings if they have changed, and reports whether they have.
func (f *frame) followSettings() bool {
	changed := f.settingsRead != f.session.settingsVersion()
	if changed {
		f.readSettings()
	}
	return changed
}

// isAlone reports whether the statement is all of its transaction.
func (f *frame) isAlone() bool { return f.tx.Scope == txn.OneStatement && !f.inRoutine }

// checkAlone refuses a statement that must be all of its transaction, and is not.
func (f *frame) checkAlone(statement string) error {
	switch {
	case f.tx.Scope != txn.OneStatement || f.session.nesting > 0:
		return txn.ErrInsideBlock(statement)
	case f.inRoutine:
		return sqlerr.New(sqlerr.ActiveTransaction, "%s cannot be executed from a function", statement)
	}
	return nil
}

// env returns what the input and the output of values depend on.
func (s *Session) env() types.Env {
	values := s.settings.Current
	return types.Env{
		Relations:        relations{s},
		Zone:             values.Zone,
		Search:           values.Search,
		TransactionTime:  s.txn.Current.Began,
		ExtraFloatDigits: values.ExtraFloatDigits,
		EscapeBytea:      values.EscapeBytea,
		Styles:           values.Styles,
	}
}

// request returns a statement with all that its meaning now depends on.
func (s *Session) request(ctx context.Context, statement Statement, env *types.Env) planner.Request {
	tx := s.txn.Current
	identity := s.settings.Identity()
	request := planner.Request{
		Statement:       statement.Parsed,
		Params:          statement.Params,
		ParamDomains:    statement.ParamDomains,
		Catalog:         tx.Catalog(),
		Database:        s.process.Database,
		SearchPath:      s.temporary.Within(identity.SearchPath),
		TemporarySchema: s.temporary.Name,
		Rights:          identity.Rights,
		SessionRole:     s.settings.Current.SessionRole,
		SharesRole:      s.settings.TokenRole() == identity.Rights.ID,
		RefusesPolicies: !s.settings.Current.RowSecurity,
		Env:             env,
		Switches:        s.settings.Current.Switches,
		Sizes:           s.engine.Store,
		NewID:           s.engine.Store.NewID,
		Evaluate:        s.evaluate,
		Prepared:        s.findPrepared,
		CheckSetting:    s.checkSetting,
		Cancel:          ctx,
	}
	if statement.Parsed.Shape == "" && !tx.HasDefinitions() {
		tree, _ := statement.Parsed.Parse() // an error comes again when it is planned
		if _, subscribes := tree.(*parser.Subscribe); subscribes {
			request.Catalog = s.engine.Store.Catalog() // it is outside the transaction and its snapshot
		}
	}
	return request
}

// programFor plans a statement, if the state of the transaction admits it. If it is a prepared one, that remembers the plan.
func (s *Session) programFor(request *planner.Request, statement *prepared.Statement) (*executor.Program, error) {
	tx := s.txn.Current
	if statement != nil {
		if program := statement.Program(request); program != nil {
			return program, tx.Admit(program.Statement)
		}
	}
	program, err := s.engine.plans.Program(*request)
	if err != nil && tx.Failed && !sqlerr.Is(err, sqlerr.SyntaxError) {
		return nil, txn.ErrFailed
	}
	if err != nil {
		return nil, err
	}
	if statement != nil {
		statement.Remember(request, program)
	}
	return program, tx.Admit(program.Statement)
}

// plan gives the frame its program. The prepared statement may be nil.
func (f *frame) plan(statement *prepared.Statement) (err error) {
	f.program, err = f.session.programFor(&f.request, statement)
	return err
}

// replan plans the statement again, in a catalog that has changed while it waited for a lock.
func (f *frame) replan(catalog *schema.Catalog) error {
	f.request.Catalog = catalog
	f.request.Rights = f.request.Rights.In(f.tx.LatestCatalog())
	f.call.Rights = f.request.Rights
	program, err := f.session.engine.plans.Program(f.request)
	if err != nil {
		return err
	}
	f.program = program
	return nil
}

// admit refuses a program that the transaction or the node cannot run, and starts the clock for its locks.
func (f *frame) admit() error {
	p := f.program
	f.tx.SetLockTimeout(f.session.settings.Current.LockTimeout)
	if standalone := plan.Standalone(p.Statement); standalone != "" {
		if err := f.checkAlone(standalone); err != nil {
			return err
		}
	}
	if f.tx.Restricted {
		if err := checkRestricted(p.Plan); err != nil {
			return err
		}
	}
	if err := f.checkNode(); err != nil {
		return err
	}
	if p.Writes && !temporary.IsOnlyTarget(p.Plan) {
		return f.session.checkWritable(p.Command())
	}
	return nil
}

// open takes the program's table locks and its snapshot, unless that has been done.
// It plans again for as long as anything that the plan depends on turns out to have changed meanwhile.
func (f *frame) open() error {
	for !f.execution.IsOpen() {
		if err := f.program.Lock(f.call.Cancel, f.tx.Tx, f.request.Rights); err != nil {
			return err
		}
		view := f.newView()
		if f.program.HoldsIn(view.Catalog) {
			f.execution = f.program.Open(f.tx.Tx, view)
			break
		}
		catalog := view.Catalog
		view.Close()
		if err := f.replan(catalog); err != nil {
			return err
		}
	}
	return nil
}

func (f *frame) newView() *storage.View {
	if f.fixedView != nil {
		return f.fixedView.Share()
	}
	if f.program.Blind {
		return f.tx.BlindView()
	}
	return f.tx.View()
}

// Run implements portal.Execution.
func (f *frame) Run(emit func([]types.Value) error) (count int64, err error) {
	defer f.session.engine.recoverInto(&err)
	f.emit = emit
	return f.execute()
}

// execute carries out the program, and returns the number of rows that it read or wrote.
func (f *frame) execute() (int64, error) {
	f.tag = f.program.Tag
	if err := f.admit(); err != nil {
		return 0, err
	}
	if statement, ok := f.program.Statement.(*plan.DeclareCursor); ok && !f.isCursor {
		return 0, declare(f, statement.Cursor)
	}
	if !f.program.Executable() {
		return runUtility(f)
	}
	run := f.runExecutor
	if _, ok := f.program.Statement.(*plan.Refresh); ok {
		run = f.runAsOwner
	}
	count, err := run()
	if err != nil {
		return count, hideValues(f.session.settings.Identity().Rights, err)
	}
	return count, nil
}

// runExecutor runs a query, a write or DDL.
func (f *frame) runExecutor() (int64, error) {
	if ddl, ok := f.program.Statement.(plan.DDL); ok {
		if err := checkNotInUse(f, ddl.Definition()); err != nil {
			return 0, err
		}
	}
	if err := checkOuterStatements(f); err != nil {
		return 0, err
	}
	f.session.txn.SetAuthor(f.call.Rights.Role)
	if err := f.open(); err != nil {
		return 0, err
	}
	count, err := f.runOpen()
	if err != nil {
		return count, err
	}
	if err := f.endCopy(); err != nil {
		return count, err
	}
	return count, finishDDL(f)
}

// runOpen runs the execution. Meanwhile, the routines that it calls cannot redefine its tables.
func (f *frame) runOpen() (int64, error) {
	s := f.session
	if !f.inPortal {
		s.running = append(s.running, f)
		defer func() { s.running = slices.Delete(s.running, len(s.running)-1, len(s.running)) }()
	}
	defer f.Reads(nil)
	return f.execution.Run(f.inputs(), f)
}

func (f *frame) inputs() executor.Inputs {
	inputs := executor.Inputs{
		Context:     &f.call,
		Memory:      f.session.memory,
		Params:      f.arguments,
		Literals:    f.request.Statement.Literals,
		Replica:     f.session.settings.Current.Replica,
		Suspendable: f.suspendable,
	}
	if _, ok := f.program.Statement.(*plan.CopyFrom); ok {
		inputs.Input = f.readCopy
	}
	return inputs
}

// Start implements executor.Sink: it sends the plan's notices, and describes its result.
func (f *frame) Start(p *plan.Plan) error {
	f.tag = p.Tag
	if ddl, ok := p.Statement.(plan.DDL); ok && ddl.Definition().Temporary {
		f.session.temporary.Used = true
	}
	f.sendNotices(p)
	switch statement := p.Statement.(type) {
	case *plan.CopyFrom:
		return f.startCopyIn(statement.Format, statement.Table)
	case *plan.CopyTo:
		return f.StartCopyOut(statement.Format)
	case *plan.DeclareCursor:
		return f.emit(nil) // at which the cursor stops, until it is fetched from
	}
	return f.Describe(p.Result)
}

// Reads implements executor.Sink.
func (f *frame) Reads(view *storage.View) { f.view = view }

// Resume implements portal.Execution.
func (f *frame) Resume(ctx context.Context) {
	f.call.Cancel = ctx
	f.request.Cancel = ctx
	f.readSettings()
}

// MakeSuspendable implements portal.Execution.
func (f *frame) MakeSuspendable(ctx context.Context) {
	f.suspendable = true
	f.inPortal = true
	f.call.Cancel = ctx
}

// Env implements portal.Execution.
func (f *frame) Env() *types.Env { return &f.call.Env }

// CommandTag implements portal.Execution.
func (f *frame) CommandTag(count int64) string {
	switch f.tag {
	case "INSERT":
		return "INSERT 0 " + strconv.FormatInt(count, 10)
	case "SELECT", "UPDATE", "DELETE", "MERGE", "FETCH", "MOVE", "COPY":
		return f.tag + " " + strconv.FormatInt(count, 10)
	}
	return f.tag
}

// Locks implements portal.Execution.
func (f *frame) Locks(table schema.ID) bool {
	return slices.ContainsFunc(f.program.Locks, func(l plan.TableLock) bool { return l.Table == table })
}

// Close implements portal.Execution.
func (f *frame) Close() { f.execution.Close() }
