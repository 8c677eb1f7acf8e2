package memory

import (
	"math"
	"sync/atomic"

	"github.com/docker/go-units"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// NoLimit is the limit of a pool that only its ancestors bound.
const NoLimit = math.MaxInt64

const (
	// A working set is this fraction of the budget, and at most maxWorkingSet.
	workingSetsInBudget = 512
	maxWorkingSet       = 4 << 20
)

// Pool is a node in the tree of a budget. It is safe for concurrent use.
type Pool struct {
	parent *Pool
	name   string
	limit  int64
	// smallReserve is the part of the limit that is kept for accounts within their working set.
	smallReserve int64
	workingSet   int
	// priority is set if a full ancestor refuses only the users that can spill.
	priority bool
	// refusal, if set, is the error when it is full.
	refusal error
	used    atomic.Int64
}

// NewBudget returns the root of a tree.
func NewBudget(bytes int64) *Pool {
	return &Pool{
		name:         "the server",
		limit:        bytes,
		smallReserve: bytes / 16,
		workingSet:   int(min(bytes/workingSetsInBudget, maxWorkingSet)),
	}
}

// Child returns a pool that draws from p, and holds at most limit. Errors call it by its name, such as "subscriptions".
// It needs no closing: its users give back what they took.
func (p *Pool) Child(name string, limit int64) *Pool {
	return &Pool{parent: p, name: name, limit: limit, workingSet: p.WorkingSet()}
}

// PriorityChild is Child for work that other users of the budget must not make fail. Grow is refused only at the child's own
// limit. What it takes still counts in p, which may pass its limit by that much, and then refuses everybody else.
func (p *Pool) PriorityChild(name string, limit int64) *Pool {
	child := p.Child(name, limit)
	child.priority = true
	child.smallReserve = limit / 16
	return child
}

// QuotaChild is Child for a limit that is not the budget's. It is refused with an error of its own.
func (p *Pool) QuotaChild(limit int64, refusal error) *Pool {
	child := p.Child("", limit)
	child.refusal = refusal
	return child
}

// Used returns what the pool and those below it hold.
func (p *Pool) Used() int64 {
	if p == nil {
		return 0
	}
	return p.used.Load()
}

// Limit returns the pool's own limit.
func (p *Pool) Limit() int64 {
	if p == nil {
		return NoLimit
	}
	return p.limit
}

// WorkingSet returns what TryGrow always grants one account. Users that spill size their buffers by it.
func (p *Pool) WorkingSet() int {
	if p == nil {
		return maxWorkingSet
	}
	return p.workingSet
}

// Grow takes bytes, or fails with 53200 and takes nothing.
func (p *Pool) Grow(bytes int) error {
	return p.take(int64(bytes), (*Pool).largeLimit, false).exhausted()
}

// Check returns the error that Grow would, and takes nothing.
func (p *Pool) Check(bytes int) error {
	for ; p != nil; p = p.parent {
		if p.used.Load()+int64(bytes) > p.largeLimit() {
			return p.exhausted()
		}
		if p.priority {
			break
		}
	}
	return nil
}

// Record counts bytes whether or not they fit. A negative number gives them back.
func (p *Pool) Record(bytes int) {
	for ; p != nil; p = p.parent {
		p.used.Add(int64(bytes))
	}
}

// largeLimit is how full a user beyond its working set may make the pool.
func (p *Pool) largeLimit() int64 { return p.limit - p.smallReserve }

// take adds bytes to p and its ancestors, and returns nil. If one would pass its limit, it returns that one and adds nothing.
func (p *Pool) take(bytes int64, limitOf func(*Pool) int64, canSpill bool) (full *Pool) {
	if p == nil {
		return nil
	}
	for {
		used := p.used.Load()
		if used+bytes > limitOf(p) {
			return p
		}
		if p.used.CompareAndSwap(used, used+bytes) {
			break
		}
	}
	if p.priority && !canSpill {
		p.parent.Record(int(bytes))
		return nil
	}
	full = p.parent.take(bytes, limitOf, canSpill)
	if full != nil {
		p.used.Add(-bytes)
	}
	return full
}

// exhausted returns the error for a pool that is full, or nil for no pool.
func (p *Pool) exhausted() error {
	if p == nil {
		return nil
	}
	if p.refusal != nil {
		return p.refusal
	}
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory: %s may hold at most %s", p.name, units.BytesSize(float64(p.limit))).
		WithHint("Hold less at a time, or start the server with a larger --memory.")
}
