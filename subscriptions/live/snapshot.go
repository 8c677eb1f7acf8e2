package live

import "github.com/eddydb/eddy/executor/incremental"

// rowPointerSize is what a list takes for a row that is held elsewhere.
const rowPointerSize = 16

// snapshot is a query's result at one commit, for the subscribers that join there.
type snapshot struct {
	rows       []Row
	generation *rowGeneration
	// queues counts the queues that hold it, so that its memory is recorded once.
	queues int
}

// rowGeneration is the rows that a query has held since it last ran whole. A snapshot only points to them, so it costs
// little until the next whole run replaces them. From then on the unread snapshots keep them alive, and are charged for them.
// A row that a step removes needs no such care, as the diff that removes it is charged for it.
type rowGeneration struct {
	bytes     int // of the largest snapshot
	snapshots int // that are in a queue
	replaced  bool
}

// currentSnapshot must not be called while the query runs.
func (q *query) currentSnapshot() *snapshot {
	if q.snapshot == nil {
		if q.generation == nil {
			q.generation = &rowGeneration{}
		}
		q.snapshot = &snapshot{rows: q.result(), generation: q.generation}
		q.generation.bytes = max(q.generation.bytes, sizeOf(q.snapshot.rows))
	}
	return q.snapshot
}

// endGeneration charges the rows from before a whole run to the snapshots that are still unread.
func (q *query) endGeneration() {
	if c := q.generation; c != nil && c.snapshots > 0 {
		c.replaced = true
		q.engine.budget.Grow(c.bytes)
	}
	q.generation = nil
}

// count records that a queue takes the snapshot (+1) or drops it (-1).
func (s *snapshot) count(budget *incremental.Budget, sign int) {
	if !firstOrLast(&s.queues, sign) {
		return
	}
	budget.Grow(sign * len(s.rows) * rowPointerSize)
	if firstOrLast(&s.generation.snapshots, sign) && s.generation.replaced {
		budget.Grow(sign * s.generation.bytes)
	}
}

// firstOrLast counts a user that comes (+1) or goes (-1), and reports whether it is the only one.
func firstOrLast(users *int, sign int) bool {
	*users += sign
	return *users == max(sign, 0)
}
