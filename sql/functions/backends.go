package functions

import (
	"time"

	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Backends acts on the server's connections, by process ID. Each method reports whether it succeeded.
type Backends interface {
	CancelBackend(processID int32) (bool, error)
	// TerminateBackend waits for the connection to end, if it is given a timeout.
	TerminateBackend(processID int32, timeout time.Duration) (bool, error)
	// Locks lists this node's locks on objects, its advisory locks, and its waits for rows.
	Locks() []LockStatus
	DatabaseCounts(database schema.ID) DatabaseCounts
}

// LockStatus is a lock that is held or waited for: on an Object, an Advisory one, or else on a row or a name.
type LockStatus struct {
	Database, Object schema.ID
	Advisory         *AdvisoryLock
	// ProcessID is 0 if the lock is not that of a connection to this node.
	ProcessID int32
	Mode      string
	Granted   bool
}

// DatabaseCounts has a database's present connections to this node, and its totals since the node started.
type DatabaseCounts struct{ Backends, Sessions, Commits, Rollbacks int64 }

func addBackendFunctions(r *Registry) {
	r.Add(
		Function{Name: "pg_cancel_backend", Args: takes(types.Int4), Result: types.Bool, Volatility: Volatile, Scalar: cancelBackend},
		Function{Name: "pg_terminate_backend", Args: takes(types.Int4), Result: types.Bool, Volatility: Volatile, Scalar: terminateBackend},
		Function{
			Name: "pg_terminate_backend", Args: takes(types.Int4, types.Int8), Result: types.Bool, Volatility: Volatile,
			Scalar: terminateBackend,
		},
		// Each read of pg_stat_activity is fresh, so there is no snapshot to drop.
		Function{
			Name: "pg_stat_clear_snapshot", Result: types.Void, Volatility: Volatile,
			Scalar: func(*Context, []types.Value) (types.Value, error) {
				return types.NewString(""), nil
			},
		},
	)
}

func cancelBackend(ctx *Context, args []types.Value) (types.Value, error) {
	done, err := ctx.Session.Backends().CancelBackend(int32(args[0].Int()))
	return types.NewBool(done), err
}

func terminateBackend(ctx *Context, args []types.Value) (types.Value, error) {
	const longest = 1 << 42 // milliseconds: over a century, and safe from overflow
	var timeout time.Duration
	if len(args) == 2 {
		if args[1].Int() < 0 {
			return types.Null, sqlerr.New(sqlerr.NumericValueOutOfRange, `"timeout" must not be negative`)
		}
		timeout = time.Duration(min(args[1].Int(), longest)) * time.Millisecond
	}
	done, err := ctx.Session.Backends().TerminateBackend(int32(args[0].Int()), timeout)
	return types.NewBool(done), err
}
