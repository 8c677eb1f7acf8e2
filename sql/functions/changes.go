package functions

import (
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// ChangeLog is a session's database's log, as the statement's snapshot has it. Its
// rows are those of schema.Changes.
type ChangeLog interface {
	Capturing() bool
	LatestSeq() (int64, error)
	Since(seq int64, emit func([]types.Value) error) error
	// Consume takes a subscription's id or name. A negative limit is none.
	Consume(subscription types.Value, limit int64, emit func([]types.Value) error) error
}

func addChangeLogFunctions(r *Registry) {
	events := func(name string, volatility Volatility, rows TableFunction, args ...*types.Type) Function {
		return Function{
			Name: name, Args: args, Columns: schema.Changes.Columns, Volatility: volatility, CalledOnNull: true, Table: rows,
			Rising: true,
		}
	}
	r.Add(
		Function{
			Name: "eddy.cdc_enabled", Result: types.Bool, Volatility: SessionBound,
			Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
				return types.NewBool(ctx.Session.ChangeLog().Capturing()), nil
			},
		},
		Function{
			Name: "eddy.cdc_latest_seq", Result: types.Int8, Volatility: SessionBound,
			Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
				seq, err := ctx.Session.ChangeLog().LatestSeq()
				return types.NewInt(seq), err
			},
		},
		events("eddy.changes_since", SessionBound, changesSince, types.Int8),
	)
	for _, subscription := range takes(types.Int8, types.Text) {
		r.Add(events("eddy.consume", Volatile, consume, subscription), events("eddy.consume", Volatile, consume, subscription, types.Int8))
	}
}

// A NULL is refused where other functions would return no rows: that would pass for "no changes".

func changesSince(ctx *Context, args []types.Value, emit func([]types.Value) error) error {
	if args[0].IsNull() {
		return sqlerr.New(sqlerr.NullValueNotAllowed, "the seq must not be null")
	}
	return ctx.Session.ChangeLog().Since(args[0].Int(), emit)
}

func consume(ctx *Context, args []types.Value, emit func([]types.Value) error) error {
	limit := int64(-1)
	if args[0].IsNull() {
		return sqlerr.New(sqlerr.NullValueNotAllowed, "the subscription must not be null")
	}
	if len(args) == 2 && !args[1].IsNull() {
		if limit = args[1].Int(); limit < 0 {
			return sqlerr.New(sqlerr.InvalidParameterValue, "the limit must not be negative")
		}
	}
	return ctx.Session.ChangeLog().Consume(args[0], limit, emit)
}
