package memory

// An account reserves ahead by a quarter of what it holds, within these bounds.
const (
	minAhead = 512
	maxAhead = 64 << 10
)

// Account is the memory of one user. It is not safe for concurrent use, and must be released.
// The zero Account has no limit.
type Account struct {
	pool *Pool
	// used is what the user holds, and reserved what the pool has counted for it, which is never less.
	used, reserved int
}

// Account returns an empty account that draws from p.
func (p *Pool) Account() Account { return Account{pool: p} }

// Pool returns the pool that the account draws from.
func (a *Account) Pool() *Pool { return a.pool }

// Used returns what the account holds.
func (a *Account) Used() int { return a.used }

// Grow takes bytes for a user that cannot spill, or fails with 53200 and takes nothing.
func (a *Account) Grow(bytes int) error {
	if a.used+bytes > a.reserved {
		return a.reserve(bytes)
	}
	a.used += bytes
	return nil
}

// TryGrow takes bytes for a user that can spill. If it reports false it has taken nothing, and the user should spill.
func (a *Account) TryGrow(bytes int) bool {
	if a.used+bytes > a.reserved {
		return a.tryReserve(bytes)
	}
	a.used += bytes
	return true
}

// Record takes bytes whether or not they fit.
func (a *Account) Record(bytes int) {
	a.used += bytes
	if a.used > a.reserved {
		a.setReserved(a.used)
	}
}

// Shrink gives back some of what the account holds.
func (a *Account) Shrink(bytes int) {
	a.used -= bytes
	if a.reserved-a.used > 2*maxAhead {
		a.setReserved(a.used)
	}
}

// Release gives back everything. The account can be used again.
func (a *Account) Release() {
	a.used = 0
	if a.reserved != 0 {
		a.setReserved(0)
	}
}

func (a *Account) setReserved(bytes int) {
	a.pool.Record(bytes - a.reserved)
	a.reserved = bytes
}

// withAhead returns what to reserve in order to hold so many bytes.
func withAhead(bytes int) int { return bytes + min(max(bytes/4, minAhead), maxAhead) }

func (a *Account) reserve(bytes int) error {
	used := a.used + bytes
	limitOf := (*Pool).largeLimit
	if used <= a.pool.WorkingSet() {
		limitOf = (*Pool).Limit
	}
	wanted := withAhead(used)
	if full := a.pool.take(int64(wanted-a.reserved), limitOf, false); full != nil {
		return full.exhausted()
	}
	a.used = used
	a.reserved = wanted
	return nil
}

func (a *Account) tryReserve(bytes int) bool {
	used := a.used + bytes
	wanted := withAhead(used)
	if used <= a.pool.WorkingSet() {
		a.setReserved(wanted)
		a.used = used
		return true
	}
	// As much as the account will hold must stay free, below three quarters of the limit.
	limitOf := func(p *Pool) int64 { return p.limit - p.limit/4 - int64(wanted) }
	if a.pool.take(int64(wanted-a.reserved), limitOf, true) != nil {
		return false
	}
	a.used = used
	a.reserved = wanted
	return true
}
