package routine

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/engine/interpreter"
	"github.com/eddydb/eddy/engine/plancache"
	"github.com/eddydb/eddy/engine/spi"
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Runtime implements functions.Routines on a backend. One goroutine uses it at a time.
type Runtime struct {
	backend spi.Backend
	plans   *plancache.Cache
	bodies  cache
	// calls has those in progress, and after them some to use again.
	calls []*spi.Call
	depth int
}

// body is a routine that is compiled for one signature.
type body interface {
	// Run takes the routine's inputs. It returns its result, or gives emit each value of its set.
	Run(c *spi.Call, args []types.Value, emit func(types.Value) error) (types.Value, error)
	// HoldsIn reports whether the body would be compiled alike in a context.
	HoldsIn(*functions.Context) bool
}

// New returns a Runtime, whose compiled bodies count in a pool until it is closed. The pool may be nil.
func New(backend spi.Backend, plans *plancache.Cache, pool *memory.Pool) *Runtime {
	return &Runtime{backend: backend, plans: plans, bodies: cache{memory: pool.Account()}}
}

// Forget drops the compiled bodies and their plans.
func (r *Runtime) Forget() { r.bodies.clear() }

// within calls run as the body of a routine.
func (r *Runtime) within(ctx *functions.Context, entry spi.Entry, run func(*spi.Call) error) (err error) {
	if r.depth >= spi.MaxDepth {
		return spi.ErrTooDeep
	}
	if r.depth == len(r.calls) {
		var caller *spi.Call
		if r.depth > 0 {
			caller = r.calls[r.depth-1]
		}
		r.calls = append(r.calls, spi.NewCall(r.backend, r.plans, caller))
	}
	c := r.calls[r.depth]
	r.depth++
	defer r.leave(c)
	if err := c.Start(ctx, entry); err != nil {
		return err
	}
	if err := run(c); err != nil {
		return c.Trace(err)
	}
	return nil
}

func (r *Runtime) leave(c *spi.Call) {
	r.depth--
	if r.depth == 0 && len(r.calls) > MaxIdleCalls {
		r.calls = slices.Clone(r.calls[:MaxIdleCalls])
	}
	c.End()
}

// MaxIdleCalls bounds the state of ended calls that is kept for the next ones.
const MaxIdleCalls = 32

// Call implements functions.Routines.
func (r *Runtime) Call(ctx *functions.Context, call *functions.RoutineCall, args []types.Value) (types.Value, error) {
	return r.CallProcedure(ctx, call, args, false)
}

// CallProcedure is Call for a CALL statement. It returns a record of the outputs, if there are any.
func (r *Runtime) CallProcedure(
	ctx *functions.Context, call *functions.RoutineCall, args []types.Value, mayCommit bool,
) (result types.Value, err error) {
	err = r.within(ctx, spi.Entry{Routine: call.Routine, MayCommit: mayCommit}, func(c *spi.Call) error {
		body, err := r.function(c, call)
		if err != nil {
			return err
		}
		result, err = body.Run(c, args, nil)
		return err
	})
	return result, err
}

// CallSet implements functions.Routines.
func (r *Runtime) CallSet(ctx *functions.Context, call *functions.RoutineCall, args []types.Value, emit func(types.Value) error) error {
	var rows spill.Rows
	defer func() { rows.Close() }()
	err := r.within(ctx, spi.Entry{Routine: call.Routine}, func(c *spi.Call) error {
		body, err := r.function(c, call)
		if err != nil {
			return err
		}
		rows = spill.NewRows(c.Host().Portals().Space)
		var row [1]types.Value
		_, err = body.Run(c, args, func(v types.Value) error {
			row[0] = v
			return rows.Append(row[:])
		})
		return err
	})
	for i := 0; err == nil && i < rows.Len(); i++ {
		err = emit(rows.At(i)[0])
	}
	return err
}

func (r *Runtime) function(c *spi.Call, call *functions.RoutineCall) (body, error) {
	if call.Result == types.Trigger {
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "trigger functions can only be called as triggers")
	}
	if last := &r.bodies.last; last.call == call && last.HoldsIn(c.Context) {
		return last.body, nil
	}
	body, err := r.bodies.get(c, call.Parameters, call.Result, call.Collation)
	if err == nil {
		r.bodies.last = lastCall{call, body}
	}
	return body, err
}

// Fire implements functions.Routines.
func (r *Runtime) Fire(ctx *functions.Context, call *functions.TriggerCall) (row []types.Value, err error) {
	err = r.within(ctx, spi.Entry{Routine: call.Routine, As: call.Role}, func(c *spi.Call) error {
		c.Host().Context().Transitions = call.Transitions
		c.Context.TriggerDepth++
		// Each relation has its own copy, as the plans go by the type of NEW and OLD.
		body, err := r.bodies.get(c, []*types.Type{call.RowType}, types.Trigger, "")
		if err != nil {
			return err
		}
		row, err = body.(*interpreter.Function).Fire(c, call)
		return err
	})
	return row, err
}

// Do runs a block of PL/pgSQL. An error in its syntax has a position in it.
func (r *Runtime) Do(ctx *functions.Context, block string, mayCommit bool) error {
	routine := &schema.Routine{
		Kind: schema.Function, Language: schema.LanguagePLpgSQL, Body: block,
		Volatility: schema.Volatile, Result: schema.Declare(types.Void, 0),
	}
	routine.Name.Name = "inline_code_block"
	var syntaxErr error
	err := r.within(ctx, spi.Entry{Routine: routine, MayCommit: mayCommit}, func(c *spi.Call) (err error) {
		var function *interpreter.Function
		function, syntaxErr = interpreter.Compile(c, signatureOf(routine, nil, types.Void, ""), interpreter.Inline)
		if syntaxErr == nil {
			_, err = function.Run(c, nil, nil)
		}
		return err
	})
	return cmp.Or(syntaxErr, err)
}

// Validate checks the body of a routine that is in the catalog. An error may have a position in that body.
func (r *Runtime) Validate(ctx *functions.Context, routine *schema.Routine) error {
	var fault error
	err := r.within(ctx, spi.Entry{Routine: routine}, func(c *spi.Call) error {
		if routine.Language == schema.LanguagePLpgSQL {
			_, fault = interpreter.Compile(c, sampleSignature(routine), interpreter.Validating)
		} else {
			fault = validateSQL(c, sampleSignature(routine))
		}
		return nil
	})
	return cmp.Or(fault, err)
}
