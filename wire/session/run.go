package session

import (
	"context"
	"fmt"
	"strconv"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/storage/lock"
	"github.com/eddydb/eddy/wire/session/settings"
)

// run is one execution of a statement.
type run struct {
	*Session
	request planner.Request
	program *executor.Program
	call    functions.Context
	params  []types.Value
	// execution is open from a query's Bind, or else from the start of execute, to its end.
	execution executor.Execution
	// suspendable is set if the client takes the rows a few at a time.
	suspendable bool
	view        *storage.View // while the executor runs it
	stale       error         // why the node may lack commits that have been acknowledged
	drawing     openSequence  // the last that it used

	// start receives the columns of a result, and emit its rows.
	start func([]plan.ResultColumn) error
	emit  func([]types.Value) error
	// input yields the rows of a COPY FROM, and finish ends a COPY TO.
	input  func(emit func([]types.Value) error) error
	finish func() error
	// opened is set in a cursor's run, and is called once that has its snapshot.
	opened func(*plan.Cursor) error

	elements  *plan.SchemaElements
	departure *plan.Departure
	columns   []plan.ResultColumn
	tag       string
	answer    answer // of a fetch
}

func (s *Session) newRun(ctx context.Context, statement *parser.Statement, paramTypes []*types.Type, params []types.Value) *run {
	s.showProgress()
	r := &run{Session: s, params: params, stale: s.awaitCurrent(ctx)}
	s.noteStandby()
	r.call = functions.Context{
		Env: s.env(), Cancel: ctx, StatementTime: s.now(),
		Database: s.database, Session: host{r},
	}
	r.request = s.request(ctx, statement, paramTypes, &r.call.Env)
	r.call.Catalog, r.call.SearchPath = r.request.Catalog, r.request.SearchPath
	r.call.Rights, r.call.SessionUser = r.request.Rights, s.identity.user
	return r
}

func (r *run) inputs() executor.Inputs {
	inputs := executor.Inputs{Context: &r.call, Params: r.params, Literals: r.request.Statement.Literals, Replica: r.settings.Replica, Suspendable: r.suspendable}
	if r.program.Copy != nil {
		inputs.Input = func(emit func([]types.Value) error) error { return r.input(emit) } // which Start sets
	}
	return inputs
}

// check refuses a program that the transaction or the node cannot run.
func (r *run) check() error {
	if r.program.Standalone != "" && r.tx.scope != oneStatement {
		return sqlerr.New(sqlerr.ActiveTransaction, "%s cannot run inside a transaction block", r.program.Standalone)
	}
	if err := r.checkNode(); err != nil {
		return err
	}
	if r.program.Writes && !writesOnlyTemporary(r.program.Plan) {
		return r.checkWritable(r.program.Tag + r.program.Locking)
	}
	return nil
}

// open takes the program's table locks and its snapshot, unless that has been done.
func (r *run) open() (err error) {
	if !r.execution.IsOpen() {
		r.execution, err = r.Executor.Open(r.tx.Tx, r.request, r.program, &r.call)
	}
	return err
}

// execute carries out the program, and returns the number of rows that it read or wrote.
func (r *run) execute() (count int64, err error) {
	r.tag = r.program.Tag
	r.tx.SetLockTimeout(r.settings.LockTimeout)
	if err := r.check(); err != nil {
		return 0, err
	}
	if r.program.Cursor != nil && r.opened == nil {
		return 0, r.declare(r.program.Cursor)
	} else if execute, ok := r.program.Statement.(*plan.Execute); ok {
		return r.executePrepared(execute)
	} else if !r.program.Executable() {
		return r.dispatch()
	}
	if define, ok := r.program.Statement.(*plan.Define); ok {
		if err := r.checkNotInUse(define); err != nil {
			return 0, err
		}
	}
	r.sign(r.call.Rights.Role)
	if err := r.open(); err != nil {
		return 0, err
	}
	count, err = r.execution.Run(r.inputs(), r)
	if err == nil && r.finish != nil {
		err = r.finish()
	}
	if err == nil && r.elements != nil {
		err = r.createElements(r.elements)
	}
	if err == nil && r.departure != nil {
		err = r.depart(r.departure)
	}
	return count, r.censor(err)
}

// dispatch carries out a statement that is the session's own.
func (r *run) dispatch() (count int64, err error) {
	if err := r.program.Authorize(r.request.Rights); err != nil {
		return 0, err
	} else if err := r.Start(r.program.Plan); err != nil {
		return 0, err
	}
	// Many of these wait for a transaction that they start beside the session's own.
	r.call.Cancel = lock.OnBehalfOf(r.call.Cancel, r.tx.LockOwner())
	switch statement := r.program.Statement.(type) {
	case *plan.Control:
		r.tag, err = r.control(statement, r.tag)
	case *plan.Set:
		err = r.set(statement)
	case *plan.SetConstraints:
		err = r.setConstraints(statement)
	case *plan.Show:
		err = r.show(statement)
	case *plan.FetchCursor:
		return r.fetchCursor(statement)
	case *plan.CloseCursor:
		err = r.closeCursor(statement.Name)
	case *plan.LockTables:
		err = r.lockTables(statement)
	case *plan.Vacuum:
		err = r.vacuum(statement)
	case *plan.Prepare:
		err = r.prepareNamed(statement)
	case *plan.Deallocate:
		err = r.deallocate(statement.Name)
	case *plan.DiscardAll:
		err = r.discardAll()
	case *plan.DiscardTemporary:
		err = r.discardTemporary(r.call.Cancel, r.tx.Tx)
	case *plan.CreateDatabase:
		err = r.createDatabase(statement)
	case *plan.DropDatabase:
		err = r.dropDatabase(statement)
	case *plan.Listen:
		err = r.listen(statement.Channel)
	case *plan.Unlisten:
		err = r.unlisten(statement.Channel)
	case *plan.Notify:
		err = host{r}.Notify(statement.Channel, statement.Payload)
	case *plan.Subscribe:
		err = r.subscribe(statement)
	case *plan.Fetch:
		return r.fetch(statement)
	case *plan.Unsubscribe:
		err = r.unsubscribe(statement)
	case *plan.SwitchCapture:
		err = r.switchCapture(statement)
	case *plan.Backup:
		err = r.backup()
	case *plan.DropNode:
		err = r.dropNode(statement)
	case *plan.Schedule:
		err = r.schedule(statement)
	case *plan.AlterSchedule:
		err = r.alterSchedule(statement)
	case *plan.Unschedule:
		err = r.unschedule(statement)
	case *plan.CreateSink, *plan.AlterSink, *plan.DropSink:
		err = r.sink(statement)
	case *plan.CreatePublication, *plan.SetPublicationOwner, *plan.DefinePublication, *plan.DropPublications:
		err = r.publication(statement)
	default:
		err = fmt.Errorf("cannot run a %T", statement)
	}
	return 0, err
}

// Start implements executor.Sink.
func (r *run) Start(p *plan.Plan) (err error) {
	r.tag, r.elements, r.departure, r.temporary.used = p.Tag, p.Elements, p.Departure, r.temporary.used || p.Temporary
	for _, notice := range p.Notices {
		r.notify(settings.Notice, notice)
	}
	for _, warning := range p.Warnings {
		r.notify(settings.Warning, warning)
	}
	if p.Copy != nil {
		return r.startCopy(p.Copy)
	} else if p.Cursor != nil {
		return r.opened(p.Cursor)
	}
	if r.columns, err = r.resultOf(p); err != nil || r.columns == nil {
		return err
	}
	return r.start(r.columns)
}

// Reads implements executor.Sink.
func (r *run) Reads(view *storage.View) { r.view = view }

// Row implements executor.Sink.
func (r *run) Row(values []types.Value) error { return r.emit(values) }

// resultOf returns the columns of a statement's result, or nil if it has none.
func (r *run) resultOf(p *plan.Plan) ([]plan.ResultColumn, error) {
	switch statement := p.Statement.(type) {
	case *plan.Show:
		return r.showColumns(statement)
	case *plan.Fetch:
		return r.fetchColumns(statement)
	case *plan.FetchCursor:
		return r.cursorColumns(statement), nil
	case *plan.Execute:
		return r.statements[statement.Name].Columns, nil
	}
	return p.Result, nil
}

func (r *run) commandTag(count int64) string {
	switch r.tag {
	case "INSERT":
		return "INSERT 0 " + strconv.FormatInt(count, 10)
	case "SELECT", "UPDATE", "DELETE", "MERGE", "FETCH", "MOVE", "COPY":
		return r.tag + " " + strconv.FormatInt(count, 10)
	}
	return r.tag
}

// skipMissing turns the error that something does not exist into a notice, for IF EXISTS.
func (r *run) skipMissing(ifExists bool, err error) error {
	if !ifExists || !sqlerr.Is(err, sqlerr.UndefinedObject) {
		return err
	}
	r.notify(settings.Notice, sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
	return nil
}

func (s *Session) discardAll() error {
	if s.tx.scope != oneStatement {
		return sqlerr.New(sqlerr.ActiveTransaction, "DISCARD ALL cannot run inside a transaction block")
	}
	s.resetSettings(config{s.initial, s.initial})
	s.advisory.releaseSessionLocks()
	_ = s.closeCursor("") // which cannot fail
	s.sequences = sequenceHistory{}
	if err := s.unlisten(""); err != nil {
		return err
	} else if err := s.discardTemporary(s.ctx, s.tx.Tx); err != nil {
		return err
	}
	return s.deallocate("")
}
