package activity

import (
	"sync/atomic"

	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

// counts is what a database's sessions on this node have done since it started.
type counts struct{ sessions, commits, rollbacks atomic.Int64 }

// CountTransaction follows the end of each transaction. It does nothing in a session that is not registered.
func (p *Process) CountTransaction(committed bool) {
	switch {
	case p.counts == nil:
	case committed:
		p.counts.commits.Add(1)
	default:
		p.counts.rollbacks.Add(1)
	}
}

// DatabaseCounts implements functions.Backends.
func (s Backends) DatabaseCounts(database schema.ID) functions.DatabaseCounts {
	r := s.Registry
	r.mu.Lock()
	defer r.mu.Unlock()
	var result functions.DatabaseCounts
	if o := r.byDatabase[database]; o != nil {
		result.Backends = int64(len(o.processes))
	}
	if c := r.counts[database]; c != nil {
		result.Sessions = c.sessions.Load()
		result.Commits = c.commits.Load()
		result.Rollbacks = c.rollbacks.Load()
	}
	return result
}
