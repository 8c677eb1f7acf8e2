package functions

import "github.com/eddydb/eddy/sql/types"

func addNotifyFunctions(r *Registry) {
	r.Add(
		Function{
			Name: "pg_notify", Args: takes(types.Text, types.Text), Result: types.Void, Volatility: Volatile, CalledOnNull: true,
			Scalar: notify,
		},
		Function{Name: "pg_listening_channels", Result: types.Text, Volatility: SessionBound, Generator: listeningChannels},
	)
}

// notify takes NULL for the empty string.
func notify(ctx *Context, args []types.Value) (types.Value, error) {
	var texts [2]string
	for i, arg := range args {
		if !arg.IsNull() {
			texts[i] = arg.Str()
		}
	}
	return types.NewString(""), ctx.Session.Notify(texts[0], texts[1])
}

func listeningChannels(ctx *Context, _ []types.Value, emit func(types.Value) error) error {
	for _, channel := range ctx.Session.ListeningChannels() {
		if err := emit(types.NewString(channel)); err != nil {
			return err
		}
	}
	return nil
}
