package live

import (
	"cmp"
	"iter"
	"maps"
	"math"

	"github.com/tidwall/btree"

	"github.com/eddydb/eddy/storage"
)

type groupKey struct {
	Owner
	name string
}

// group keeps its members' entries and progress in ordered sets, so that a
// fetch costs nothing for the members that have no diffs.
type group struct {
	fetchState
	key              groupKey
	members, dormant map[*Subscription]struct{}
	fetches          int // that refer to it

	queued *btree.BTreeG[queued]        // by first
	busy   *btree.BTreeG[*Subscription] // by nextCommit
	// base is at least that of every member that has dropped an entry.
	base int64
}

// queued is an entry in a subscription's queue.
type queued struct {
	member *Subscription
	*entry
}

func (e *Engine) groupNamed(key groupKey) *group {
	g := e.groups[key]
	if g == nil {
		g = &group{
			key: key, members: map[*Subscription]struct{}{}, dormant: map[*Subscription]struct{}{},
			queued: newTree(func(a, b queued) int {
				return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.member.ID, b.member.ID))
			}),
			busy: newTree(func(a, b *Subscription) int {
				return cmp.Or(cmp.Compare(a.nextCommit, b.nextCommit), cmp.Compare(a.ID, b.ID))
			}),
		}
		e.groups[key] = g
	}
	return g
}

func (e *Engine) releaseGroup(g *group) {
	if len(g.members) == 0 && g.fetches == 0 {
		delete(e.groups, g.key)
	}
}

// updateProgress records how far a member's query has got.
func (g *group) updateProgress(s *Subscription) {
	if s.nextCommit != 0 {
		g.busy.Delete(s)
	}
	s.nextCommit = 0
	if s.query != nil && s.query.busy {
		s.nextCommit = s.query.through + 1
		g.busy.Set(s)
	}
}

func (g *group) activate(e *Engine, at *storage.Snapshot) {
	for s := range g.dormant {
		e.attach(s, at)
	}
	if len(g.dormant) > 0 { // an emptied map would still be slow to range over
		g.dormant = map[*Subscription]struct{}{}
	}
}

func (g *group) frontier() int64 {
	if slowest, ok := g.busy.Min(); ok {
		return slowest.nextCommit - 1
	}
	return math.MaxInt64
}

func (g *group) pending() iter.Seq[queued] { return g.queued.Scan }

func (g *group) subscriptions(all bool, after int64) iter.Seq[*Subscription] {
	if all || after < g.base {
		return maps.Keys(g.members)
	}
	return func(func(*Subscription) bool) {}
}

func (*group) failure() error { return nil }
