package subscriptions

import (
	"context"

	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/storage"
	"github.com/eddydb/eddy/subscriptions/live"
)

// use counts a subscription of one kind as being fetched until done is called. It
// returns nil for one that waits for the commit of the caller's transaction, own, or
// that a newer fetch has taken to another node.
func (r *Registry) use(
	ctx context.Context, own *storage.Tx, owner live.Owner, id int64, rowLevel bool,
) (s *subscription, done func(), err error) {
	var remote bool
	find := func(found *subscription) {
		if found.RowLevel() != rowLevel {
			return
		}
		remote = !r.isLocal(found.Definition)
		if !remote {
			s = found
			s.count(+1, r.clock.Now())
		}
	}
	err = r.with(owner, id, find)
	if remote && !AwaitsCommit(own, id) {
		err = r.moveHere(ctx, id)
		if err == nil {
			err = r.with(owner, id, find)
		}
	}
	switch {
	case err != nil && AwaitsCommit(own, id):
		_, err = r.Definition(own, owner, id)
		return nil, nil, err
	case err != nil || remote:
		return nil, nil, err
	case s == nil:
		return nil, nil, ErrWrongKind(id, !rowLevel)
	}
	return s, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		s.count(-1, r.clock.Now())
	}, nil
}

// ErrWrongKind refuses to read a subscription, which is rowLevel or not, as the other kind.
func ErrWrongKind(id int64, rowLevel bool) error {
	if rowLevel {
		return sqlerr.New(sqlerr.WrongObjectType, "subscription %d is row-level", id).WithHint("Fetch it AS CHANGES.")
	}
	return sqlerr.New(sqlerr.WrongObjectType, "subscription %d is to a query", id).WithHint("Fetch it AS DIFFS or AS ROWS.")
}

// Fetch returns the next diffs of a subscription to a query.
func (r *Registry) Fetch(ctx context.Context, own *storage.Tx, owner live.Owner, id int64, request live.Request) ([]live.Diff, error) {
	s, done, err := r.use(ctx, own, owner, id, false)
	if s == nil {
		return nil, err
	}
	defer done()
	ctx, stop := r.store.WhileInQuorum(ctx)
	defer stop()
	return r.engine.Fetch(ctx, s.live, request)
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
	remote := r.remoteMembers(groupKey{owner, name})
	if len(remote) > 0 {
		if err := r.moveHere(ctx, remote...); err != nil {
			return nil, err
		}
	}
	ctx, stop := r.store.WhileInQuorum(ctx)
	defer stop()
	return r.engine.FetchGroup(ctx, owner, name, request)
}
