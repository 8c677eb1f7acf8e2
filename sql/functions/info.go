package functions

import (
	"net/netip"
	"time"

	"github.com/eddydb/eddy/sql/types"
)

// Info tells of a session and of its server.
type Info interface {
	// Query returns all that the client has sent to be run at once, or a task's SQL.
	Query() string
	// ClientAddress and ServerAddress are not valid in a task.
	ClientAddress() netip.AddrPort
	ServerAddress() netip.AddrPort
	ServerStart() time.Time
	// DeservesTransactionID reports whether the transaction has a number, or has written.
	DeservesTransactionID() bool
	LastCommit() CommitPosition
	// Blockers returns the processes for whose locks one waits, or behind which it is queued. A task is 0.
	Blockers(processID int32) []int32
}

// CommitPosition is the last commit that a server has made visible.
type CommitPosition struct {
	Seq  int64
	Time time.Time
	// Replayed is set on a node of a cluster that does not lead.
	Replayed bool
}

func addInfoFunctions(r *Registry) {
	started := func(info Info, _ []types.Value) types.Value { return types.NewTime(info.ServerStart()) }
	constant := func(v types.Value) func(Info, []types.Value) types.Value {
		return func(Info, []types.Value) types.Value { return v }
	}
	process := takes(types.Int4)
	r.Add(
		informing("current_query", nil, types.Text, func(info Info, _ []types.Value) types.Value {
			return types.NullIfEmpty(info.Query())
		}),
		informing("pg_postmaster_start_time", nil, types.TimestampTZ, started),
		informing("pg_conf_load_time", nil, types.TimestampTZ, started), // flags are read only then
		informing("pg_jit_available", nil, types.Bool, constant(types.NewBool(false))),
		informing("pg_current_logfile", nil, types.Text, constant(types.Null)),
		// the log goes to standard error
		informing("pg_safe_snapshot_blocking_pids", process, types.Int4.Array, constant(types.NewArray(nil))), // none is waited for
	)
	blockers := informing("pg_blocking_pids", process, types.Int4.Array, blockingProcesses)
	blockers.Volatility = Volatile
	r.Add(blockers)
}

func informing(name string, args []*types.Type, result *types.Type, read func(Info, []types.Value) types.Value) Function {
	scalar := func(ctx *Context, args []types.Value) (types.Value, error) {
		return read(ctx.Session.Info(), args), nil
	}
	return Function{Name: name, Args: args, Result: result, Volatility: SessionBound, Scalar: scalar}
}

func blockingProcesses(info Info, args []types.Value) types.Value {
	var ids []types.Value
	for _, id := range info.Blockers(int32(args[0].Int())) {
		ids = append(ids, types.NewInt(int64(id)))
	}
	return types.NewArray(ids)
}
