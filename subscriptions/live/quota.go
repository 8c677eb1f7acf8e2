package live

import "time"

// maxLongRunsOfUser is how many of one user's runs may outlast their time slice before the user's other queries count as slow.
const maxLongRunsOfUser = 2

// Quota bounds the queries of one user. A query that users share counts in full for each of them.
type Quota struct {
	// MaxBytes bounds their results, state and unread diffs. The one that passes it is refused with TooLarge.
	MaxBytes int
	TooLarge error
	// Spend is told of each run that took longer than QuickRun. Its error refuses all of the user's slow queries.
	// It is called under the engine's mutex.
	Spend func(took time.Duration) error

	// The engine's mutex guards these.
	members         map[*Subscription]struct{}
	bytes, longRuns int
}

// charge is what one subscription takes of a Quota.
type charge struct {
	quota  *Quota
	bytes  int
	refuse func(error)
}

// Limit puts a subscription under a quota. If that is passed, refuse is called once, under the engine's
// mutex and before the result at fault can be fetched. It must see to it that the subscription is removed.
func (e *Engine) Limit(s *Subscription, quota *Quota, refuse func(error)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if quota.members == nil {
		quota.members = map[*Subscription]struct{}{}
	}
	quota.members[s] = struct{}{}
	s.charge = &charge{quota: quota, refuse: refuse}
	s.chargeMemory()
}

func (s *Subscription) chargeMemory() {
	c := s.charge
	bytes := s.size() + s.bytes + s.query.bytes
	grown := bytes - c.bytes
	c.bytes = bytes
	c.quota.bytes += grown
	if grown > 0 && c.quota.bytes > c.quota.MaxBytes {
		s.refuse(c.quota.TooLarge)
	}
}

func (s *Subscription) refuse(cause error) {
	s.charge.refuse(cause)
	s.releaseQuota()
}

func (s *Subscription) releaseQuota() {
	if s.charge == nil {
		return
	}
	s.charge.quota.bytes -= s.charge.bytes
	delete(s.charge.quota.members, s)
	s.charge = nil
}

// chargeQuotas follows each run.
func (q *query) chargeQuotas(took time.Duration) {
	if took > QuickRun {
		for _, quota := range q.quotas() {
			quota.spend(took)
		}
	}
	for s := range q.subscribers {
		if s.charge != nil {
			s.chargeMemory()
		}
	}
}

func (quota *Quota) spend(took time.Duration) {
	err := quota.Spend(took)
	if err == nil {
		return
	}
	for s := range quota.members {
		if s.query.slowRuns > 0 {
			s.refuse(err)
		}
	}
}

// quotas returns those of the query's subscribers, each once.
func (q *query) quotas() (quotas []*Quota) {
	seen := map[*Quota]bool{}
	for s := range q.subscribers {
		if s.charge != nil && !seen[s.charge.quota] {
			seen[s.charge.quota] = true
			quotas = append(quotas, s.charge.quota)
		}
	}
	return quotas
}

// beginLongRun counts a run that has outlasted its time slice, until endLongRun is called with the result.
func (q *query) beginLongRun() []*Quota {
	quotas := q.quotas()
	for _, quota := range quotas {
		quota.longRuns++
	}
	return quotas
}

func endLongRun(quotas []*Quota) {
	for _, quota := range quotas {
		quota.longRuns--
	}
}

// mustYield reports whether the query is only for users who hold enough workers already. Otherwise
// one user's new queries, not yet known to be slow, could take all of MaxLongRuns and then the workers.
func (q *query) mustYield() bool {
	for s := range q.subscribers {
		if s.charge == nil || s.charge.quota.longRuns < maxLongRunsOfUser {
			return false
		}
	}
	return len(q.subscribers) > 0
}
