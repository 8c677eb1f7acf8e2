package functions

import "github.com/eddydb/eddy/sql/types"

func init() {
	setValue := func(ctx *Context, args []types.Value) (int64, error) {
		called := len(args) == 2 || args[2].Bool()
		return args[1].Int(), ctx.Session.SetValue(ctx.Cancel, args[0].Str(), args[1].Int(), called)
	}
	register(
		sequenceFunction("nextval", takes(types.Text), func(ctx *Context, args []types.Value) (int64, error) {
			return ctx.Session.NextValue(ctx.Cancel, args[0].Str())
		}),
		sequenceFunction("currval", takes(types.Text), func(ctx *Context, args []types.Value) (int64, error) {
			return ctx.Session.CurrentValue(args[0].Str())
		}),
		sequenceFunction("lastval", nil, func(ctx *Context, _ []types.Value) (int64, error) { return ctx.Session.LastValue() }),
		sequenceFunction("setval", takes(types.Text, types.Int8), setValue),
		sequenceFunction("setval", takes(types.Text, types.Int8, types.Bool), setValue),
	)
}

func sequenceFunction(name string, args []*types.Type, call func(*Context, []types.Value) (int64, error)) Function {
	return Function{Name: name, Args: args, Result: types.Int8, Volatility: Volatile, Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
		n, err := call(ctx, args)
		return types.NewInt(n), err
	}}
}
