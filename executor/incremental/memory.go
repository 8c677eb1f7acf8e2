package incremental

import (
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Budget is the memory that all subscriptions hold. Nil pools have no limit.
//
// What they hold counts in the server's budget, but only the limit of their own pool refuses one that exists. If a
// statement could make it fail, it would stay failed after that statement had ended, until its tables next changed.
type Budget struct {
	// Pool holds definitions, plans, results, states and unread diffs.
	Pool *memory.Pool
	// Server is Pool's parent. The commits that are kept for queries that lag take what it can spare.
	Server *memory.Pool
	// Each bounds what one query holds.
	Each int64
}

// Pressure is how full a Budget's pool is.
type Pressure int

// Each level includes those before it.
const (
	// Ample is up to seven eighths.
	Ample Pressure = iota
	// Short is more than that, or a server that is past its budget. Nothing optional is kept.
	Short
	// Full is more than fifteen sixteenths. The rest is kept for the growth of small queries.
	Full
	// Exceeded is past the limit.
	Exceeded
)

// Grow records bytes, which may be negative, whether or not they fit.
func (b *Budget) Grow(bytes int) { b.Pool.Record(bytes) }

// Used returns the bytes that are recorded.
func (b *Budget) Used() int64 { return b.Pool.Used() }

// Pressure returns the present level.
func (b *Budget) Pressure() Pressure {
	used := b.Used()
	limit := b.Pool.Limit()
	switch {
	case used > limit:
		return Exceeded
	case used > b.fullAt():
		return Full
	case used > limit/8*7 || b.Server.Used() > b.Server.Limit():
		return Short
	}
	return Ample
}

func (b *Budget) fullAt() int64 { return b.Pool.Limit() / 16 * 15 }

// Admit fails if the subscriptions or the server have no room for so many bytes of something new.
func (b *Budget) Admit(bytes int) error {
	if b.Used()+int64(bytes) > b.fullAt() {
		return b.errFull()
	}
	return b.Server.Check(bytes)
}

// Check fails if a query may not hold so many bytes, of which some are not yet recorded.
// A large query is refused a little sooner, so that it fails before it makes a small one fail.
func (b *Budget) Check(held, unrecorded int) error {
	if int64(held) > b.Each {
		return sqlerr.New(sqlerr.OutOfMemory, "a subscription needs more than %d MiB of memory", b.Each>>20)
	}
	if unrecorded <= 0 {
		return nil
	}
	limit := b.Pool.Limit()
	if held > b.Pool.WorkingSet() {
		limit = b.fullAt()
	}
	if b.Used()+int64(unrecorded) > limit {
		return b.errFull()
	}
	return nil
}

func (b *Budget) errFull() error {
	return sqlerr.New(sqlerr.OutOfMemory, "subscriptions need more than %d MiB of memory in all", b.Pool.Limit()>>20).
		WithHint("Drop some of them, or start the server with a larger --memory.")
}
