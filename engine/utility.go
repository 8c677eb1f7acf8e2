package engine

import (
	"github.com/eddydb/eddy/engine/commands"
	"github.com/eddydb/eddy/engine/sequences"
	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage/lock"
)

// runUtility carries out a statement that the executor does not: one about the session itself, or else a command.
func runUtility(f *frame) (count int64, err error) {
	if statement, ok := f.program.Statement.(*plan.Execute); ok {
		return executePrepared(f, statement)
	}
	if err := f.program.Authorize(f.request.Rights); err != nil {
		return 0, err
	}
	if err := f.Start(f.program.Plan); err != nil {
		return 0, err
	}
	switch statement := f.program.Statement.(type) {
	case *plan.Do:
		return 0, do(f, statement)
	case *plan.CallProcedure:
		return 0, callProcedure(f, statement)
	}
	// Many of these wait for a transaction that they start beside the session's own.
	f.call.Cancel = lock.OnBehalfOf(f.call.Cancel, f.tx.LockOwner())
	s := f.session
	switch statement := f.program.Statement.(type) {
	case *plan.Control:
		err = control(f, statement)
	case *plan.SetConstraints:
		err = setConstraints(f, statement)
	case *plan.Set:
		err = set(f, statement)
	case *plan.SetSnapshot:
		err = f.tx.Import(statement.Name, s.process.Database)
	case *plan.Show:
		err = show(f, statement)
	case *plan.FetchCursor:
		return fetchCursor(f, statement)
	case *plan.CloseCursor:
		err = s.Portals.CloseCursor(statement.Name)
	case *plan.Prepare:
		err = prepareNamed(f, statement)
	case *plan.Deallocate:
		err = s.Statements.Deallocate(statement.Name)
	case *plan.LockTables:
		err = lockTables(f, statement)
	case *plan.Vacuum:
		err = vacuum(f, statement)
	case *plan.DiscardAll:
		err = discardAll(f)
	case *plan.DiscardTemporary:
		err = s.discardTemporary(f.call.Cancel, f.tx.Tx)
	case *plan.Listen:
		err = s.listener.Listen(f.tx.Tx, statement.Channel)
	case *plan.Unlisten:
		err = s.listener.Unlisten(f.tx.Tx, statement.Channel)
	case *plan.Notify:
		err = s.listener.Notify(f.tx.Tx, statement.Channel, statement.Payload)
	default:
		if f.call.SharesRole() { // a task would run without its claims, and the role's subscriptions may have other people's
			return 0, sqlerr.Denied("a token's holder cannot run %s", f.tag)
		}
		return commands.Run(f.command())
	}
	return 0, err
}

// command returns the frame as package commands sees it.
func (f *frame) command() *commands.Call {
	s := f.session
	return &commands.Call{
		Services: &s.engine.Services,
		Executor: s.engine.Executor,
		Tx:       f.tx,
		Settings: s.settings.Current,
		Identity: *s.settings.Identity(),
		Request:  &f.request,
		Program:  f.program,
		Inputs:   f.inputs(),
		Output:   &f.output,

		PublicationNames: &s.publicationNames,
	}
}

// resultColumns returns the columns of a planned statement's result, or nil if it has none.
func resultColumns(f *frame) ([]plan.ResultColumn, error) {
	s := f.session
	switch statement := f.program.Statement.(type) {
	case *plan.Show:
		return showColumns(s, statement)
	case *plan.Fetch:
		return commands.FetchColumns(f.command(), statement)
	case *plan.FetchCursor:
		return cursorColumns(s, statement), nil
	case *plan.Execute:
		return s.Statements.Find(statement.Name).Columns, nil
	}
	return f.program.Result, nil
}

func control(f *frame, statement *plan.Control) (err error) {
	s := f.session
	if s.nesting > 0 || f.inRoutine {
		return sqlerr.New(sqlerr.InvalidTransactionTermination, "%s cannot run inside another statement", f.tag)
	}
	f.tag, err = s.txn.Control(s.ctx, statement, f.tag)
	return err
}

func setConstraints(f *frame, statement *plan.SetConstraints) error {
	if f.isAlone() {
		f.warn(txn.ErrNeedsBlock("SET CONSTRAINTS"))
	}
	if err := f.tx.SetConstraints(f.call.Cancel, statement.Names, statement.Deferred); err != nil {
		return hideValues(f.call.Rights, err)
	}
	return nil
}

// discardAll leaves the session as it was at the login.
func discardAll(f *frame) error {
	s := f.session
	if err := f.checkAlone("DISCARD ALL"); err != nil {
		return err
	}
	s.routines.Forget()
	s.settings.Discard()
	s.locks.ReleaseSessionLocks()
	s.Portals.CloseCursors()
	s.sequences = sequences.History{}
	if err := s.listener.Unlisten(f.tx.Tx, ""); err != nil {
		return err
	}
	if err := s.discardTemporary(f.call.Cancel, f.tx.Tx); err != nil {
		return err
	}
	return s.Statements.Deallocate("")
}
