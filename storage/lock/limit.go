package lock

import "github.com/eddydb/eddy/sql/sqlerr"

// MaxHeld bounds the locks of a transaction, and those that a session holds beyond its
// transactions. It is above what the largest transaction's writes take.
const MaxHeld = 10_000_000

var errTooMany = sqlerr.New(sqlerr.OutOfMemory, "a transaction or a session can hold at most %d locks", MaxHeld).
	WithHint("Lock the table instead, or split the work into several transactions.")

// CheckRoom must come before a lock that no write accounts for.
func (o *Owner) CheckRoom() error {
	if len(o.held) >= MaxHeld {
		return errTooMany
	}
	return nil
}
