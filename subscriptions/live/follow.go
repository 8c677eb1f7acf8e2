package live

import (
	"context"
	"math"

	"github.com/eddydb/eddy/storage"
)

// Follow is a fetch of a group that never finishes: it gives deliver what one fetch after another
// would consume, until that fails or ctx ends. It costs less for each commit, as it sets a barrier
// only when a slow member holds others back. Nothing else may fetch the group.
func (e *Engine) Follow(ctx context.Context, owner Owner, name string, limit int, deliver func([]Diff) error) (err error) {
	g, release := e.holdGroup(groupKey{owner, name})
	defer release()
	request := Request{Limit: limit, Wait: math.MaxInt64}
	f := &fetch{Request: request, engine: e, target: g, wakeup: make(chan struct{}, 1), consumesAll: true}
	f.begin()
	defer f.end()
	defer context.AfterFunc(ctx, f.signal)()
	var diffs []Diff
	next := needsBarrier
	poll := func(latest *storage.Snapshot) { next, diffs, err = f.poll(ctx, latest, next) }
	for {
		e.store.Notifiers.CatchUp(poll)
		if next == finished {
			if err == nil {
				err = deliver(diffs)
			}
			next = awaitsCommit
			diffs = nil
			if err != nil {
				return err
			}
			if f.more {
				continue
			}
		}
		<-f.wakeup
	}
}
