package live

import "github.com/eddydb/eddy/storage"

// Subscriptions share a query if they have the same constants, and settings that its plans cannot tell apart: the same
// tenant in their claims, or the same rows in a table of members. A commit or new plans may come to tell them apart.
// Those who then differ go on in queries of their own, from the result that they had together.

// queryKey finds a query among those of its shape.
type queryKey struct {
	constants constants
	identity  identityKey
	// unique is set if another query has the rest of the key.
	unique int
}

// register lists the query in its shape, where new subscribers find it unless another has the key.
func (q *query) register(key queryKey) {
	if q.shape.queries[key] != nil {
		key.unique = q.number
	}
	q.key = key
	q.shape.queries[key] = q
}

// mayRegroup reports whether a run on a commit must be followed by regroup.
func (q *query) mayRegroup(at *storage.Snapshot) bool {
	return len(q.Settings) > 0 && (q.outdatedBy(at.Catalog) || q.nextDoubt() <= at.Seq)
}

// regroup comes between a run and the recording of its outcome. It leaves the query with the subscribers for whom that is
// right. The others start again from the rows that the query had before.
func (e *Engine) regroup(q *query, before []Row, at *storage.Snapshot) {
	if q.plans == nil { // it fails alike for all, and its next plans will be new
		e.unfollow(q.identity)
		for s := range q.subscribers {
			e.unfollow(s.identity)
		}
		q.identified = nil
		return
	}
	replanned := q.identified != q.plans
	q.identified = q.plans
	if replanned || q.identity.doubtedBy(at.Seq) {
		e.unfollow(q.identity)
		q.identity = e.identify(q.Query, q.literals, q.plans, at)
		e.follow(q.identity, q)
		delete(q.shape.queries, q.key)
		q.register(queryKey{constants: q.key.constants, identity: q.identity.key})
	}
	forks := map[identityKey]*query{}
	for s := range q.subscribers {
		if s.identity.seq <= at.Seq && (replanned || s.identity.doubtedBy(at.Seq)) { // a joiner's is as of a later commit
			e.unfollow(s.identity)
			s.identity = e.identify(&s.Query, s.literals, q.plans, at)
			e.follow(s.identity, q)
		}
		key := s.identity.key
		if key == q.identity.key || &s.Query == q.Query {
			continue
		}
		if forks[key] == nil {
			forks[key] = e.fork(q, s, before, at)
		}
		e.move(s, forks[key])
	}
}

// fork returns a query with a subscription's settings that is as far as q, has its rows, and is to run on the same commit.
func (e *Engine) fork(q *query, s *Subscription, rows []Row, at *storage.Snapshot) *query {
	forked := e.newQuery(s, queryKey{constants: q.key.constants, identity: s.identity.key})
	forked.hold(rows)
	forked.evaluated = q.evaluated
	forked.err = q.err
	forked.forkedAt = at.Retain()
	e.wake(forked, q.through)
	return forked
}

func (e *Engine) move(s *Subscription, to *query) {
	delete(s.query.subscribers, s)
	to.subscribers[s] = struct{}{}
	if s.joining != nil {
		delete(s.query.joiners, s)
		to.addJoiner(s)
	}
	s.query = to
	e.unfollow(s.identity)
	e.follow(s.identity, to)
}
