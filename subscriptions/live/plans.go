package live

import (
	"slices"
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

// planSet is a query's plans. Only users changes.
type planSet struct {
	whole *executor.Program
	// flow is nil if the query can only be re-evaluated.
	flow *incremental.Program
	zone *time.Location
	// bound is what the query's tables were in whole.Catalog.
	bound []schema.Object
	// pinned gives the text of each literal that the plans depend on.
	pinned map[int]string

	// bytes is recorded while any query uses the plans.
	bytes int
	users atomic.Int64
}

// use counts a query that starts (+1) or ceases (-1) to use plans, which may be nil.
func (c *planSet) use(budget *incremental.Budget, sign int) {
	if c != nil && c.users.Add(int64(sign)) == int64(max(sign, 0)) {
		budget.Grow(sign * c.bytes)
	}
}

// validIn reports whether a catalog defines all of the shape's tables as the plans' did.
func (s *shape) validIn(c *planSet, catalog *schema.Catalog) bool {
	return catalog == c.whole.Catalog || !s.NamesTypes && slices.Equal(c.bound, s.tables(catalog))
}

func (c *planSet) matches(literals []parser.Literal) bool {
	for i, text := range c.pinned {
		if i < len(literals) && literals[i].Text != text {
			return false
		}
	}
	return true
}

// plansFor returns the plans of one of a shape's queries. It needs no mutex.
func (e *Engine) plansFor(s *shape, q *Query, literals []parser.Literal, catalog *schema.Catalog) (*planSet, error) {
	s.planning.Lock()
	defer s.planning.Unlock()
	for _, c := range slices.Backward(s.plans) {
		if c.matches(literals) && s.validIn(c, catalog) {
			return c, nil
		}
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
	c := &planSet{whole: e.executor.Compile(whole), zone: request.Env.Zone, bound: s.tables(catalog), pinned: map[int]string{}}
	c.bytes = plansSize + maintained.Plan.Columns*plannedColumnSize + len(whole.Literals)*plannedLiteralSize
	if maintained.Flow != nil {
		c.flow = e.changes.Compile(maintained.Plan, maintained.Flow)
	}
	for _, i := range slices.Concat(whole.Pinned, maintained.Plan.Pinned) {
		c.pinned[i] = request.Statement.Literals[i].Text
	}
	if !whole.Transient {
		s.plans = append(slices.Delete(s.plans, 0, max(0, len(s.plans)+1-maxPlansOfShape)), c)
	}
	return c, nil
}
