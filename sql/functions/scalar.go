package functions

import (
	"context"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// pure is the row of an immutable scalar that is not called on NULL.
func pure(name string, args []*types.Type, result *types.Type, scalar Scalar) Function {
	return Function{Name: name, Args: args, Result: result, Scalar: scalar}
}

func firstArgument(_ *Context, args []types.Value) (types.Value, error) { return args[0], nil }

var errValueTooLarge = sqlerr.New(sqlerr.ProgramLimitExceeded, "requested length too large").
	WithDetail("A value may have at most %d bytes.", types.MaxValueSize)

// pollCancel returns why the statement was cancelled, if it was. It looks only
// now and then, so a tight loop may call it with each step's number.
func (ctx *Context) pollCancel(step int) error {
	const stepsBetweenPolls = 1 << 12
	if step%stepsBetweenPolls != stepsBetweenPolls-1 {
		return nil
	}
	return context.Cause(ctx.Cancel)
}
