package functions

import (
	"context"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Sequences is what the sequence functions need from a session. It takes names as they would be written in SQL.
type Sequences interface {
	NextValue(ctx context.Context, sequence string, needsAnyOf schema.Privileges) (int64, error)
	CurrentValue(sequence string) (int64, error)
	SetValue(ctx context.Context, sequence string, value int64, called bool) error
	LastValue() (int64, error)
	// SequencePosition also returns how many values are in reserve.
	SequencePosition(sequence string) (schema.Position, int64, error)
	// SerialSequence names the sequence that a column owns, or returns "".
	SerialSequence(table, column string) (string, error)
}

func addSequenceFunctions(r *Registry) {
	setValue := func(ctx *Context, args []types.Value) (int64, error) {
		called := len(args) == 2 || args[2].Bool()
		return args[1].Int(), ctx.Session.Sequences().SetValue(ctx.Cancel, args[0].Str(), args[1].Int(), called)
	}
	r.Add(
		sequenceFunction("nextval", takes(types.Text), func(ctx *Context, args []types.Value) (int64, error) {
			return ctx.Session.Sequences().NextValue(ctx.Cancel, args[0].Str(), schema.Usage|schema.Update)
		}),
		sequenceFunction("currval", takes(types.Text), func(ctx *Context, args []types.Value) (int64, error) {
			return ctx.Session.Sequences().CurrentValue(args[0].Str())
		}),
		sequenceFunction("lastval", nil, func(ctx *Context, _ []types.Value) (int64, error) { return ctx.Session.Sequences().LastValue() }),
		sequenceFunction("setval", takes(types.Text, types.Int8), setValue),
		sequenceFunction("setval", takes(types.Text, types.Int8, types.Bool), setValue),
		Function{
			Name: "pg_get_serial_sequence", Args: takes(types.Text, types.Text), Result: types.Text, Volatility: SessionBound,
			Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
				name, err := ctx.Session.Sequences().SerialSequence(args[0].Str(), args[1].Str())
				return types.NullIfEmpty(name), err
			},
		},
	)
}

// NextIdentity is nextval for an identity column, which needs no privilege on its sequence.
var NextIdentity = new(sequenceFunction("nextval", takes(types.Text), func(ctx *Context, args []types.Value) (int64, error) {
	return ctx.Session.Sequences().NextValue(ctx.Cancel, args[0].Str(), 0)
}))

// SequenceColumns compute the columns of a sequence that is read as a table, from its name.
var SequenceColumns = []*Function{
	sequenceColumn("last_value", types.Int8, func(p schema.Position, _ int64) types.Value { return types.NewInt(p.Last) }),
	sequenceColumn("log_cnt", types.Int8, func(_ schema.Position, spare int64) types.Value { return types.NewInt(spare) }),
	sequenceColumn("is_called", types.Bool, func(p schema.Position, _ int64) types.Value { return types.NewBool(p.Called) }),
}

func sequenceColumn(name string, t *types.Type, pick func(schema.Position, int64) types.Value) *Function {
	return &Function{
		Name: name, Args: takes(types.Text), Result: t, Volatility: SessionBound,
		Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
			position, spare, err := ctx.Session.Sequences().SequencePosition(args[0].Str())
			return pick(position, spare), err
		},
	}
}

func sequenceFunction(name string, args []*types.Type, call func(*Context, []types.Value) (int64, error)) Function {
	return Function{
		Name: name, Args: args, Result: types.Int8, Volatility: Volatile,
		Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
			n, err := call(ctx, args)
			return types.NewInt(n), err
		},
	}
}
