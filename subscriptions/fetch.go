package subscriptions

import (
	"context"

	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/live"
)

// Fetch returns a subscription's next diffs. One that waits for the commit of the
// caller's transaction, own, has none yet.
func (r *Registry) Fetch(ctx context.Context, own *storage.Tx, owner live.Owner, id int64, request live.Request) ([]live.Diff, error) {
	var fetched *subscription
	err := r.with(owner, id, func(s *subscription) {
		fetched = s
		s.count(+1, r.clock.Now())
	})
	if err != nil {
		if d, readErr := uncommitted(own, id); d != nil || readErr != nil {
			return nil, readErr
		}
		return nil, err
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		fetched.count(-1, r.clock.Now())
	}()
	return r.engine.Fetch(ctx, fetched.live, request)
}

// FetchGroup returns the next diffs of a group's members.
func (r *Registry) FetchGroup(ctx context.Context, owner live.Owner, name string, request live.Request) ([]live.Diff, error) {
	count := func(fetches int) {
		r.mu.Lock()
		defer r.mu.Unlock()
		g := r.groupNamed(groupKey{owner, name})
		g.count(fetches, r.clock.Now())
		r.releaseGroup(g)
	}
	count(+1)
	defer count(-1)
	return r.engine.FetchGroup(ctx, owner, name, request)
}
