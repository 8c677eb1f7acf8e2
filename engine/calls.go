package engine

import (
	"strings"

	"github.com/eddydb/eddy/engine/txn"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// mayEndTransaction reports whether the body that a DO or a CALL runs may commit.
func (f *frame) mayEndTransaction() bool {
	if f.inRoutine {
		return f.mayCommit
	}
	return f.session.nesting == 0 && (f.tx.Scope == txn.OneStatement || f.tx.Renewable)
}

// do carries out a DO.
func do(f *frame, statement *plan.Do) error {
	f.tx.View().Close() // which fixes the snapshot of a transaction that keeps one
	err := f.session.routines.Do(&f.call, statement.Body, f.mayEndTransaction())
	return placeInStatement(f, err, statement.Body)
}

// callProcedure carries out a CALL.
func callProcedure(f *frame, statement *plan.CallProcedure) error {
	args, err := procedureArguments(f, statement.Call)
	if err != nil {
		return err
	}
	outputs, err := f.session.routines.CallProcedure(&f.call, statement.Call.Function.Stored, args, f.mayEndTransaction())
	switch {
	case err != nil || statement.Targets == nil:
		return err
	case outputs.IsNull():
		return sqlerr.New(sqlerr.InternalError, "procedure returned null record")
	}
	return f.Row(outputs.List().Items)
}

// procedureArguments evaluates them all in one snapshot, which is given up before the procedure runs.
func procedureArguments(f *frame, call *plan.Expr) (args []types.Value, err error) {
	f.view = f.tx.View()
	defer func() {
		f.view.Close()
		f.view = nil
	}()
	args = make([]types.Value, len(call.Args))
	for i, arg := range call.Args {
		args[i], err = f.program.Evaluate(arg, f.inputs())
		if err != nil {
			return nil, err
		}
	}
	return args, nil
}

// validateRoutines checks the body that a CREATE FUNCTION or a CREATE PROCEDURE has just put in the catalog.
func validateRoutines(f *frame, define *plan.Define) error {
	if f.tag != "CREATE FUNCTION" && f.tag != "CREATE PROCEDURE" || !f.session.settings.Current.CheckFunctionBodies {
		return nil
	}
	for _, change := range define.Objects {
		routine, ok := change.New.(*schema.Routine)
		if !ok {
			continue
		}
		if err := f.session.routines.Validate(&f.call, routine); err != nil {
			return placeInStatement(f, err, routine.Body)
		}
	}
	return nil
}

// placeInStatement moves an error's position from a body into the statement that has it as a constant.
// Where quoting has changed the body, that is shown as the error's internal query instead.
func placeInStatement(f *frame, err error, body string) error {
	if err == nil || sqlerr.From(err).Position == 0 {
		return err
	}
	placed := sqlerr.From(err)
	text := f.request.Statement.Text
	if strings.Count(text, body) == 1 {
		return placed.Shifted(strings.Index(text, body))
	}
	before := body[:min(placed.Position-1, len(body))]
	if quoted := "'" + strings.ReplaceAll(body, "'", "''") + "'"; strings.Count(text, quoted) == 1 {
		return placed.Shifted(strings.Index(text, quoted) + 1 + strings.Count(before, "'"))
	}
	return placed.InQuery(body)
}
