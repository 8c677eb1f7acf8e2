package live

import (
	"github.com/eddydb/eddy/storage"
)

// fetchState is what successive fetches of one subscription or group share.
type fetchState struct {
	current *fetch // may be nil
	// barrier is the commit that current waits for all of its queries to reach, or nil.
	barrier *storage.Snapshot
	// sealed is the latest commit at which a fetch may have left the client. Diffs are not merged across it.
	sealed int64
	// needsActivation is set if a subscription has discarded its diffs since the last barrier.
	needsActivation bool
	closed          bool
	cause           error
}

func (r *fetchState) state() *fetchState { return r }

func (r *fetchState) signal() {
	if r.current != nil {
		r.current.signal()
	}
}

func (r *fetchState) setBarrier(at *storage.Snapshot) {
	if r.barrier != nil {
		r.barrier.Release()
	}
	r.barrier = at
	if at != nil {
		r.sealed = at.Retain().Seq
	}
}

// replaceFetch ends the current fetch, in favour of next, which may be nil.
func (r *fetchState) replaceFetch(next *fetch) {
	r.signal()
	r.setBarrier(nil)
	r.current = next
}

func (r *fetchState) close(cause error) {
	r.replaceFetch(nil)
	r.closed = true
	r.cause = cause
}
