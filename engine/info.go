package engine

import (
	"net/netip"
	"time"

	"github.com/eddydb/eddy/sql/functions"
)

// sessionInfo implements functions.Info.
type sessionInfo struct{ *frame }

func (h host) Info() functions.Info { return sessionInfo{h.frame} }

func (i sessionInfo) Query() string { return i.session.query }

func (i sessionInfo) ClientAddress() netip.AddrPort { return i.session.process.Address }

func (i sessionInfo) ServerAddress() netip.AddrPort { return i.session.process.ServerAddress }

func (i sessionInfo) ServerStart() time.Time { return i.session.engine.started }

func (i sessionInfo) DeservesTransactionID() bool { return i.tx.ID != 0 || i.tx.HasWrites() }

func (i sessionInfo) LastCommit() functions.CommitPosition {
	store := i.session.engine.Store
	snapshot := store.Latest()
	defer snapshot.Release()
	return functions.CommitPosition{Seq: snapshot.Seq, Time: snapshot.Time, Replayed: !store.Leading()}
}

func (i sessionInfo) Blockers(processID int32) []int32 {
	return i.session.engine.Processes.Blockers(processID)
}
