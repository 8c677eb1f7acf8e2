package functions

import "github.com/eddydb/eddy/sql/types"

// AdvisoryLock is a lock whose meaning is an application's own.
type AdvisoryLock struct {
	Key int64
	// Pair marks a key made of two integers, which is never the same as one bigint.
	Pair, Shared bool
}

// AdvisoryLocks is a session's. One that is not for the transaction must be released
// as often as it was acquired.
type AdvisoryLocks interface {
	Acquire(l AdvisoryLock, forTransaction, wait bool) (bool, error)
	Release(l AdvisoryLock) bool
	ReleaseAll()
}

func addAdvisoryLockFunctions(r *Registry) {
	void := types.NewString("")
	r.Add(Function{
		Name: "pg_advisory_unlock_all", Result: types.Void, Volatility: Volatile,
		Scalar: func(ctx *Context, _ []types.Value) (types.Value, error) {
			ctx.Session.AdvisoryLocks().ReleaseAll()
			return void, nil
		},
	})
	for scope, forTransaction := range map[string]bool{"advisory_lock": false, "advisory_xact_lock": true} {
		addAdvisory(r, "pg_"+scope, types.Void, func(locks AdvisoryLocks, l AdvisoryLock) (types.Value, error) {
			_, err := locks.Acquire(l, forTransaction, true)
			return void, err
		})
		addAdvisory(r, "pg_try_"+scope, types.Bool, func(locks AdvisoryLocks, l AdvisoryLock) (types.Value, error) {
			acquired, err := locks.Acquire(l, forTransaction, false)
			return types.NewBool(acquired), err
		})
	}
	addAdvisory(r, "pg_advisory_unlock", types.Bool, func(locks AdvisoryLocks, l AdvisoryLock) (types.Value, error) {
		return types.NewBool(locks.Release(l)), nil
	})
}

// addAdvisory adds a function for both modes and both forms of key.
func addAdvisory(r *Registry, name string, result *types.Type, call func(AdvisoryLocks, AdvisoryLock) (types.Value, error)) {
	for suffix, shared := range map[string]bool{"": false, "_shared": true} {
		for _, key := range [][]*types.Type{{types.Int8}, {types.Int4, types.Int4}} {
			r.Add(Function{
				Name: name + suffix, Args: key, Result: result, Volatility: Volatile,
				Scalar: func(ctx *Context, args []types.Value) (types.Value, error) {
					l := AdvisoryLock{Key: args[0].Int(), Pair: len(args) == 2, Shared: shared}
					if l.Pair {
						l.Key = l.Key<<32 | int64(uint32(args[1].Int()))
					}
					return call(ctx.Session.AdvisoryLocks(), l)
				},
			})
		}
	}
}
