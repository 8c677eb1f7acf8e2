package live

import "github.com/eddydb/eddy/executor/incremental"

// rowPointerSize is what a list takes for a row that is held elsewhere.
const rowPointerSize = 16

// snapshot is a query's result at one commit, for the subscribers that join there.
type snapshot struct {
	rows   []Row
	copies *copies
	// queues counts those that have it, so that its memory is recorded once.
	queues int
}

// copies is the rows that a query has held since it last ran whole. Its snapshots only point
// to them, until the next such run replaces them. A row that a step removes is in a diff.
type copies struct {
	bytes     int // of the largest snapshot
	snapshots int // that are in a queue
	replaced  bool
}

// currentSnapshot must not be called while the query runs.
func (q *query) currentSnapshot() *snapshot {
	if q.snapshot == nil {
		if q.copies == nil {
			q.copies = &copies{}
		}
		q.snapshot = &snapshot{rows: q.result(), copies: q.copies}
		q.copies.bytes = max(q.copies.bytes, sizeOf(q.snapshot.rows))
	}
	return q.snapshot
}

// replaceCopies leaves the rows from before a whole run to the snapshots that are still unread.
func (q *query) replaceCopies() {
	if c := q.copies; c != nil && c.snapshots > 0 {
		c.replaced = true
		q.engine.budget.Grow(c.bytes)
	}
	q.copies = nil
}

// count records that a queue takes the snapshot (+1) or drops it (-1).
func (s *snapshot) count(budget *incremental.Budget, sign int) {
	if !firstOrLast(&s.queues, sign) {
		return
	}
	budget.Grow(sign * len(s.rows) * rowPointerSize)
	if firstOrLast(&s.copies.snapshots, sign) && s.copies.replaced {
		budget.Grow(sign * s.copies.bytes)
	}
}

// firstOrLast counts a user that comes (+1) or goes (-1), and reports whether it is the only one.
func firstOrLast(users *int, sign int) bool {
	*users += sign
	return *users == max(sign, 0)
}
