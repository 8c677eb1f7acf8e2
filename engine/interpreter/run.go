package interpreter

import (
	"fmt"
	"strconv"

	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/plpgsql"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// run is one call of a Function. It implements spi.Place.
type run struct {
	*Function
	call *spi.Call
	// at is the statement in progress, or nil. A phase, if not "", says what is being done apart from any.
	at    *plpgsql.Statement
	phase string

	// leaving is the block or the loop that an EXIT or a CONTINUE is on its way to.
	leaving *plpgsql.Scope
	// handling is the error whose handler is running, or nil.
	handling *sqlerr.Error
	rowCount int64
	// returned is the value of RETURN, and emit takes each of RETURN NEXT.
	returned spi.Datum
	emit     func(types.Value) error

	// owned has the slots of the arrays that nothing else refers to, and that can so be changed in place.
	owned []int
	// sizes has what each variable counts in memory. It is nil until one holds a large value.
	sizes  []int
	memory memory.Account
	// values and valueTypes are the room for the variables, which later runs use again.
	values     []types.Value
	valueTypes []*types.Type
}

// outcome is how a statement has ended, unless it has failed.
type outcome uint8

const (
	proceeds outcome = iota
	exits
	continues
	returns
)

// Where implements spi.Place.
func (r *run) Where() string {
	where := "PL/pgSQL function " + r.label
	if r.at != nil {
		where += " line " + strconv.Itoa(r.at.Line)
	}
	switch {
	case r.phase != "":
		return where + " " + r.phase
	case r.at != nil:
		return where + " at " + r.at.Name
	}
	return where
}

// start begins a call, in which all variables are NULL. It must be ended.
func (f *Function) start(c *spi.Call) *run {
	r, _ := c.State.(*run)
	if r == nil {
		r = &run{call: c}
		c.State = r
	}
	count := len(f.Variables)
	if len(r.values) < count {
		r.values = make([]types.Value, count)
		r.valueTypes = make([]*types.Type, count)
	}
	r.Function = f
	r.memory = c.Context.Memory.Account()
	r.phase = ""
	r.at = nil
	c.Place = r
	c.Values = r.values[:count]
	c.Types = r.valueTypes[:count]
	c.Nest(f.Depth)
	r.setFound(false)
	return r
}

// end drops the call's values. Where still answers.
func (r *run) end() {
	r.memory.Release()
	clear(r.call.Values)
	clear(r.call.Types)
	r.rowCount = 0
	r.returned = spi.Datum{}
	r.emit = nil
	r.owned = nil
	r.sizes = nil
}

// Run takes the routine's inputs. It returns its result, or gives emit each value of its set.
func (f *Function) Run(c *spi.Call, args []types.Value, emit func(types.Value) error) (types.Value, error) {
	r := f.start(c)
	defer r.end()
	r.emit = emit
	for i, slot := range f.inputs {
		c.Values[slot] = args[i]
	}
	ended, err := r.execute(&f.Body)
	r.at = nil
	switch {
	case err != nil || f.routine.ReturnsSet:
		return types.Null, err
	case f.Outputs != nil:
		r.phase = castingResult
		return r.outputs()
	case f.result.Type == types.Void:
		return types.NewString(""), nil
	case ended != returns:
		return types.Null, sqlerr.New(sqlerr.FunctionExecutedNoReturn, "control reached end of function without RETURN")
	}
	r.phase = castingResult
	return r.toResult(r.returned, "returned record type does not match expected record type")
}

const castingResult = "while casting return value to function's return type"

// executeAll runs statements until one does not proceed, and gives an error its context.
func (r *run) executeAll(statements []plpgsql.Statement) (ended outcome, err error) {
	outer := r.at
	for i := 0; i < len(statements) && ended == proceeds && err == nil; i++ {
		r.at = &statements[i]
		ended, err = r.control(r.at.Action)
	}
	if err != nil {
		err = r.call.Trace(err)
	}
	r.at = outer
	return ended, err
}

// execute runs a statement, and gives an error its context.
func (r *run) execute(s *plpgsql.Statement) (outcome, error) {
	outer := r.at
	r.at = s
	ended, err := r.control(s.Action)
	if err != nil {
		err = r.call.Trace(err)
	}
	r.at = outer
	return ended, err
}

// control carries out an action that decides what runs next, or passes it on.
func (r *run) control(action plpgsql.Action) (outcome, error) {
	switch a := action.(type) {
	case *plpgsql.Assign:
		return proceeds, r.assignment(a)
	case *plpgsql.Block:
		return r.block(a)
	case *plpgsql.If:
		return r.branch(a, true)
	case *plpgsql.Case:
		return r.caseOf(a)
	case *plpgsql.While:
		return r.while(a)
	case *plpgsql.ForRange:
		return r.forRange(a)
	case *plpgsql.ForQuery:
		return r.forQuery(a)
	case *plpgsql.ForCursor:
		return r.forCursor(a)
	case *plpgsql.Foreach:
		return r.foreach(a)
	case *plpgsql.Exit:
		return r.exit(a)
	case *plpgsql.Return:
		return r.returnValue(a)
	}
	return proceeds, r.command(action)
}

func (r *run) command(action plpgsql.Action) error {
	switch a := action.(type) {
	case *plpgsql.Run:
		return r.sql(a)
	case *plpgsql.Perform:
		return r.perform(a)
	case *plpgsql.Call:
		return r.callProcedure(a)
	case *plpgsql.ReturnQuery:
		return r.returnQuery(a)
	case *plpgsql.Raise:
		return r.raise(a)
	case *plpgsql.Assert:
		return r.assert(a)
	case *plpgsql.Diagnostics:
		return r.diagnostics(a)
	case *plpgsql.Open:
		_, err := r.open(a)
		return err
	case *plpgsql.Fetch:
		return r.fetch(a)
	case *plpgsql.Close:
		return r.closeCursor(a)
	case *plpgsql.EndTransaction:
		return r.call.Host().EndTransaction(a.Commit, a.Chain)
	}
	panic(fmt.Sprintf("interpreter: unknown action %T", action))
}

// branch runs the first branch whose condition holds, or else the ELSE if there may be one.
func (r *run) branch(statement *plpgsql.If, hasElse bool) (outcome, error) {
	for i := range statement.Branches {
		branch := &statement.Branches[i]
		holds, err := r.holds(branch.Condition)
		if err != nil {
			return proceeds, err
		}
		if holds {
			return r.executeAll(branch.Body)
		}
	}
	if !hasElse {
		return proceeds, sqlerr.New(sqlerr.CaseNotFound, "case not found").WithHint("CASE statement is missing ELSE part.")
	}
	return r.executeAll(statement.Else)
}

func (r *run) caseOf(statement *plpgsql.Case) (outcome, error) {
	if statement.Subject != nil {
		if err := r.assignFrom(statement.Variable, statement.Subject); err != nil {
			return proceeds, err
		}
	}
	return r.branch(&statement.If, statement.HasElse)
}
