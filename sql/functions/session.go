package functions

import (
	"time"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// The version that Eddy reports is that of the PostgreSQL whose catalogs it has. Clients choose
// their catalog queries by it, and pg_dump refuses a server newer than itself.
const ServerVersion, ServerVersionNumber = "15.0", "150000"

func addSessionFunctions(r *Registry) {
	text := types.Text
	r.Add(
		Function{Name: "version", Result: text, Volatility: Stable, Scalar: func(*Context, []types.Value) (types.Value, error) {
			return types.NewString("PostgreSQL " + ServerVersion + " (Eddy)"), nil
		}},
		sessionFact("current_database", func(ctx *Context) types.Value {
			return types.NewString(ctx.databaseName())
		}),
		Function{
			Name: "pg_is_in_recovery", Result: types.Bool, Volatility: SessionBound,
			Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
				standby, err := ctx.Session.Setting("in_hot_standby")
				return types.NewBool(standby == "on"), err
			},
		},
		sessionFact("current_user", func(ctx *Context) types.Value { return types.NewString(ctx.Rights.Name.Name) }),
		sessionFact("session_user", func(ctx *Context) types.Value { return types.NewString(ctx.SessionUser.Name.Name) }),
		Function{Name: "eddy.database_id", Result: types.Int8, Volatility: Stable, Scalar: databaseID},

		Function{Name: "pg_backend_pid", Result: types.Int4, Volatility: SessionBound, Scalar: backendProcessID},
		Function{
			Name: "set_config", Args: takes(text, text, types.Bool), Result: text, Volatility: Volatile, CalledOnNull: true,
			Scalar: setConfig,
		},
		Function{Name: "pg_sleep", Args: takes(types.Float8), Result: types.Void, Volatility: Volatile, Scalar: sleepSeconds},
	)
}

func sessionFact(name string, read func(*Context) types.Value) Function {
	return Function{Name: name, Result: types.Name, Volatility: Stable, Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
		return read(ctx), nil
	}}
}

// databaseID lets a built-in view pick its database's rows from a shared table.
func databaseID(ctx *Context, _ []types.Value) (types.Value, error) {
	return types.NewInt(int64(ctx.Database)), nil
}

func backendProcessID(ctx *Context, _ []types.Value) (types.Value, error) {
	return types.NewInt(int64(ctx.Session.ProcessID())), nil
}

func setConfig(ctx *Context, args []types.Value) (types.Value, error) {
	switch {
	case args[0].IsNull():
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "SET requires parameter name")
	case args[1].IsNull():
		args = []types.Value{args[0], types.NewString(ctx.Session.InitialSetting(args[0].Str())), args[2]}
	}
	value, err := ctx.Session.SetSetting(args[0].Str(), args[1].Str(), args[2].Bool())
	return types.NewString(value), err
}

func sleepSeconds(ctx *Context, args []types.Value) (types.Value, error) {
	const longest = 1 << 62 // over a century, and safe from overflow
	var err error
	if seconds := args[0].Float(); seconds > 0 {
		err = ctx.Session.Sleep(ctx.Cancel, time.Duration(min(seconds*float64(time.Second), longest)))
	}
	return types.NewString(""), err
}
