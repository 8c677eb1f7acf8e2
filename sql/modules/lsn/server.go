package lsn

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// addServerPositions adds the functions by which an application learns whether a follower has what the leader has committed.
// A position is the number of a commit, so the difference between two counts commits and not bytes.
func addServerPositions(r *functions.Registry) {
	volatile := func(name string, result *types.Type, read func(functions.CommitPosition) types.Value) functions.Function {
		call := func(ctx *functions.Context, _ []types.Value) types.Value {
			return read(ctx.Session.Info().LastCommit())
		}
		return typed.With(functions.Volatile, typed.Function(name, nil, typed.Raw(result), call))
	}
	r.AddAs(volatile("pg_current_wal_lsn", Type.Type, leadersPosition), "pg_current_wal_flush_lsn", "pg_current_wal_insert_lsn")
	r.AddAs(volatile("pg_last_wal_replay_lsn", Type.Type, followersPosition), "pg_last_wal_receive_lsn")
	r.Add(
		volatile("pg_last_xact_replay_timestamp", types.TimestampTZ, followersTime),
		volatile("pg_is_wal_replay_paused", types.Bool, isPaused),
	)
}

func leadersPosition(last functions.CommitPosition) types.Value {
	if last.Replayed {
		typed.Fail(sqlerr.ObjectNotInPrerequisiteState, "recovery is in progress")
	}
	return Type.Put(uint64(last.Seq))
}

func followersPosition(last functions.CommitPosition) types.Value {
	if !last.Replayed {
		return types.Null
	}
	return Type.Put(uint64(last.Seq))
}

func followersTime(last functions.CommitPosition) types.Value {
	if !last.Replayed {
		return types.Null
	}
	return types.NullIfZero(last.Time)
}

// isPaused is never true, since nothing pauses a follower.
func isPaused(last functions.CommitPosition) types.Value {
	if !last.Replayed {
		typed.Fail(sqlerr.ObjectNotInPrerequisiteState, "recovery is not in progress")
	}
	return types.NewBool(false)
}
