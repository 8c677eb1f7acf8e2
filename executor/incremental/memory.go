package incremental

import (
	"sync/atomic"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Budget is the memory that all subscriptions may hold.
type Budget struct {
	// Total bounds the sum, and Each what one query holds.
	Total, Each int64
	used        atomic.Int64
}

// Grow records bytes, which may be negative, whether or not they fit.
func (b *Budget) Grow(bytes int) { b.used.Add(int64(bytes)) }

// Used returns the bytes that are recorded.
func (b *Budget) Used() int64 { return b.used.Load() }

// Check fails if a query may not hold so many bytes, of which some are not yet recorded.
func (b *Budget) Check(held, unrecorded int) error {
	switch {
	case int64(held) > b.Each:
		return sqlerr.New(sqlerr.OutOfMemory, "a subscription needs more than %d MiB of memory", b.Each>>20)
	case unrecorded > 0 && b.Used()+int64(unrecorded) > b.Total:
		return sqlerr.New(sqlerr.OutOfMemory, "subscriptions need more than %d MiB of memory in all", b.Total>>20).
			WithHint("Drop some of them, or start the server with a larger --memory.")
	}
	return nil
}
