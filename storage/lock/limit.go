package lock

import "github.com/eddydb/eddy/sql/sqlerr"

const (
	// MaxHeld bounds a session's advisory locks, which are never compact.
	MaxHeld = 10_000_000
	// maxCompact is as many as a hashIndex can address.
	maxCompact = 1 << 31

	// grantOverhead estimates what a lock that is not compact takes beyond its name.
	grantOverhead = 160
	// uncounted is how many bytes of an owner's locks the budget leaves out, so that a statement
	// that needs only a few locks, such as one that frees memory, gets them when the budget is full.
	uncounted = 2 << 10
)

func errTooMany(limit int) error {
	return sqlerr.New(sqlerr.OutOfMemory, "a transaction or a session can hold at most %d locks", limit).
		WithHint("Lock the table instead, or split the work into several transactions.")
}

// CheckRoom fails with 53200 if the owner may not take another lock. Acquire does the same, but TryAcquire and TryOvertake cannot.
func (o *Owner) CheckRoom() error { return o.reserve(0) }

// reserve takes from the budget what the owner needs with one more lock.
func (o *Owner) reserve(nameLength int) error {
	switch {
	case len(o.held) >= MaxHeld:
		return errTooMany(MaxHeld)
	case o.compact.len() >= maxCompact:
		return errTooMany(maxCompact)
	}
	needed := o.size() + grantOverhead + nameLength - uncounted
	if needed <= o.Memory.Used() {
		return nil
	}
	return o.Memory.Grow(needed - o.Memory.Used())
}

// returnMemory gives back to the budget what the owner's locks no longer take.
func (o *Owner) returnMemory() {
	needed := o.size() - uncounted
	switch {
	case needed <= 0:
		o.Memory.Release()
	case needed < o.Memory.Used():
		o.Memory.Shrink(o.Memory.Used() - needed)
	}
}

func (o *Owner) size() int {
	if o.compact == nil {
		return o.heldBytes
	}
	return o.heldBytes + o.compact.size()
}
