package live

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/executor/incremental"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
)

// maxPlansOfShape bounds the plans that a shape keeps for new queries. They differ in
// the literals that they pin.
const maxPlansOfShape = 16

// These estimate the memory of a query's plans.
const plansSize, plannedColumnSize, plannedLiteralSize = 4 << 10, 1 << 10, 640

// planSet is a query's plans. Only its atomic fields change.
type planSet struct {
	whole *executor.Program
	// flow is nil if the query can only be re-evaluated.
	flow *incremental.Program
	zone *time.Location
	// bound is the query's dependencies in whole.Catalog.
	bound dependencies
	// confirmed is the last other catalog in which they were the same, so that only one query has to find that out.
	confirmed atomic.Pointer[schema.Catalog]
	// identity is nil if the query may read settings in any way.
	identity *identityPrograms
	// pinned gives the text of each literal that the plans depend on.
	pinned map[int]string

	// bytes is recorded while the plans have users: queries, or the shape's cache.
	bytes int
	users atomic.Int64
}

// use counts a user that starts (+1) or ceases (-1) to use plans, which may be nil.
func (c *planSet) use(budget *incremental.Budget, sign int) {
	if c != nil && c.users.Add(int64(sign)) == int64(max(sign, 0)) {
		budget.Grow(sign * c.bytes)
	}
}

// validIn reports whether the shape has the same dependencies in a catalog as when the plans were made.
func (s *shape) validIn(c *planSet, catalog *schema.Catalog) bool {
	if catalog.SamePermanentObjects(c.whole.Catalog) || catalog.SamePermanentObjects(c.confirmed.Load()) {
		return true
	}
	if c.bound.incomplete || !slices.Equal(c.bound.objects, s.dependenciesIn(catalog).objects) {
		return false
	}
	c.confirmed.Store(catalog)
	return true
}

func (c *planSet) matches(literals []parser.Literal) bool {
	for i, text := range c.pinned {
		if i < len(literals) && literals[i].Text != text {
			return false
		}
	}
	return true
}

// cachedPlans returns nil if the shape has none for some literals in a catalog.
func (s *shape) cachedPlans(literals []parser.Literal, catalog *schema.Catalog) *planSet {
	for _, c := range slices.Backward(s.plans.all()) {
		if c.matches(literals) && s.validIn(c, catalog) {
			return c
		}
	}
	return nil
}

// plansFor returns the plans of one of a shape's queries. It needs no mutex.
func (e *Engine) plansFor(s *shape, q *Query, literals []parser.Literal, catalog *schema.Catalog) (*planSet, error) {
	s.planning.Lock()
	defer s.planning.Unlock()
	if c := s.cachedPlans(literals, catalog); c != nil {
		return c, nil
	}
	request, err := q.request(catalog)
	if err != nil {
		return nil, err
	}
	whole, err := q.plan(request)
	if err != nil {
		return nil, err
	}
	maintained, err := planner.Incremental(request)
	if err != nil {
		return nil, err
	}
	c := &planSet{whole: e.executor.Compile(whole), zone: request.Env.Zone, bound: s.dependenciesIn(catalog), pinned: map[int]string{}}
	c.identity = e.compileIdentity(maintained.Plan, maintained.Identity)
	c.bytes = plansSize + maintained.Plan.Columns*plannedColumnSize + len(whole.Literals)*plannedLiteralSize
	if maintained.Flow != nil {
		c.flow = e.changes.Compile(maintained.Plan, maintained.Flow)
	}
	for _, i := range slices.Concat(whole.Pinned, maintained.Plan.Pinned) {
		c.pinned[i] = request.Statement.Literals[i].Text
	}
	if !whole.Transient {
		s.plans.add(e.budget, c)
	}
	return c, nil
}

// planCache holds the plans that a shape keeps for new queries, the oldest first. It is safe for concurrent use.
type planCache struct {
	mu sync.Mutex
	// plans is replaced and never modified.
	plans []*planSet
	// closed is set once the shape has no subscriptions. A run that has been aborted may still finish its planning.
	closed bool
}

func (pc *planCache) all() []*planSet {
	pc.mu.Lock()
	defer pc.mu.Unlock()
	return pc.plans
}

// add also drops the plans that were made in another catalog and that no query uses any more.
func (pc *planCache) add(budget *incremental.Budget, added *planSet) {
	pc.mu.Lock()
	defer pc.mu.Unlock()
	if pc.closed {
		return
	}
	pc.drop(budget, func(c *planSet) bool { return c.unused() && c.whole.Catalog != added.whole.Catalog })
	if len(pc.plans) == maxPlansOfShape {
		oldest := pc.plans[0]
		pc.drop(budget, func(c *planSet) bool { return c == oldest })
	}
	added.use(budget, +1)
	pc.plans = append(slices.Clip(pc.plans), added)
}

func (pc *planCache) dropUnused(budget *incremental.Budget) {
	pc.mu.Lock()
	defer pc.mu.Unlock()
	pc.drop(budget, (*planSet).unused)
}

func (pc *planCache) close(budget *incremental.Budget) {
	pc.mu.Lock()
	defer pc.mu.Unlock()
	pc.closed = true
	pc.drop(budget, func(*planSet) bool { return true })
}

func (pc *planCache) drop(budget *incremental.Budget, matches func(*planSet) bool) {
	var kept []*planSet
	for _, c := range pc.plans {
		if matches(c) {
			c.use(budget, -1)
		} else {
			kept = append(kept, c)
		}
	}
	pc.plans = kept
}

// unused reports whether only the cache holds the plans.
func (c *planSet) unused() bool { return c.users.Load() == 1 }
