package live

import (
	"cmp"
	"context"
	"errors"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// errHiddenRead leaves a query to be re-evaluated, which is exact whatever its functions are declared to be.
var errHiddenRead = errors.New("an IMMUTABLE function has read a table or the clock")

// immutableCalls runs the stored functions in an incremental flow. A result counts only if it follows from the arguments.
type immutableCalls struct {
	functions.Routines
	view  *storage.View
	reads storage.ReadSet
}

// flowInputs is inputs for a load or a step. The calls, which may be nil, must be closed.
func (ev *evaluator) flowInputs(ctx context.Context, at *storage.Snapshot) (executor.Inputs, *immutableCalls) {
	inputs := ev.inputs(ctx, at)
	if ev.plans.whole.RoutineCalls == 0 {
		return inputs, nil
	}
	calls := &immutableCalls{}
	calls.view = at.View(&calls.reads)
	calls.Routines = ev.engine.executor.RoutinesOver(calls.view)
	inputs.Context.Routines = calls
	return inputs, calls
}

func (c *immutableCalls) Call(ctx *functions.Context, call *functions.RoutineCall, args []types.Value) (types.Value, error) {
	result, err := c.Routines.Call(ctx, call, args)
	return result, cmp.Or(err, c.check(ctx))
}

func (c *immutableCalls) CallSet(
	ctx *functions.Context, call *functions.RoutineCall, args []types.Value, emit func(types.Value) error,
) error {
	err := c.Routines.CallSet(ctx, call, args, emit)
	return cmp.Or(err, c.check(ctx))
}

func (c *immutableCalls) check(ctx *functions.Context) error {
	if ctx.ClockRead || len(c.reads.Spans()) > 0 {
		return errHiddenRead
	}
	return nil
}

func (c *immutableCalls) close() {
	if c != nil {
		c.view.Close()
	}
}
