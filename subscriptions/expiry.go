package subscriptions

import (
	"context"
	"time"

	"github.com/eddydb/eddy/storage"
)

// sweepInterval is the least time between two looks for expired subscriptions.
const sweepInterval = time.Second

// activity says when a subscription or a group was last in use. It is not stored:
// a restart gives every subscription its whole ttl again.
type activity struct {
	renewed, lastFetch time.Time
	fetches            int // in progress
}

func (a *activity) count(fetches int, now time.Time) {
	a.fetches += fetches
	a.renewed = now
	a.lastFetch = now
}

// use returns the activity of a subscription together with that of its group.
func (s *subscription) use() activity {
	a := s.activity
	if g := s.group; g != nil {
		a.fetches += g.fetches
		if g.renewed.After(a.renewed) {
			a.renewed = g.renewed
		}
		if g.lastFetch.After(a.lastFetch) {
			a.lastFetch = g.lastFetch
		}
	}
	return a
}

// deadline returns when the subscription expires if it is not used after now.
func (s *subscription) deadline(now time.Time) time.Time {
	a := s.use()
	if a.fetches == 0 {
		return a.renewed.Add(s.TTL)
	}
	return now.Add(s.TTL)
}

// hasExpired never goes back to false, so a subscription that was once refused stays gone. Only the node to which it
// is assigned sees its fetches, and so only that node expires it. If the node leaves the cluster, the leader takes over.
func (r *Registry) hasExpired(s *subscription, now time.Time) bool {
	remote := !r.store.ResponsibleFor(s.Node)
	if remote || s.wasRemote {
		s.renewed = now
		s.wasRemote = remote
	}
	if s.TTL != 0 && !now.Before(s.deadline(now)) {
		s.expired = true
	}
	return s.expired
}

func (r *Registry) expire(now time.Time) {
	expired := r.sweep(now)
	if len(expired) == 0 {
		return
	}
	_, err := r.forwarded.drop(context.Background(), selection{IDs: expired, Node: r.store.Node(), Expired: true})
	if err != nil && !storage.Leaderless(err) {
		r.logger.Error("cannot drop expired subscriptions", "cause", err)
	}
}

// sweep returns the expired subscriptions, and sets the alarm for the next.
func (r *Registry) sweep(now time.Time) (expired []int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var next time.Time
	for _, s := range r.byID {
		if s.TTL == 0 {
			continue
		}
		deadline := now
		if r.hasExpired(s, now) {
			expired = append(expired, s.ID)
		} else {
			deadline = s.deadline(now)
		}
		if next.IsZero() || deadline.Before(next) {
			next = deadline
		}
	}
	if !next.IsZero() {
		r.expiry.Set(now.Add(max(next.Sub(now), sweepInterval)))
	}
	return expired
}
