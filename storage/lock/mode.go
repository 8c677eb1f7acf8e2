package lock

import "math/bits"

// Mode is a lock's strength. Modes are bits, so a Mode is also a set of them.
type Mode uint8

// The modes of a table, in PostgreSQL's order, each with the statements that take it.
const (
	AccessShare          Mode = 1 << iota // SELECT
	RowShare                              // SELECT FOR UPDATE, and the checks of foreign keys
	RowExclusive                          // INSERT, UPDATE, DELETE and MERGE
	ShareUpdateExclusive                  // VACUUM, ANALYZE, and DDL that lets writers go on
	Share                                 // only LOCK
	ShareRowExclusive                     // DDL that lets readers go on
	Exclusive                             // REFRESH CONCURRENTLY
	AccessExclusive                       // all other DDL
)

// The modes of a row. As in PostgreSQL, they are four of a table's.
const (
	ForKeyShare    = AccessShare     // relying on its keys
	ForShare       = RowShare        // relying on all of it
	ForNoKeyUpdate = Exclusive       // changing anything but its keys
	ForUpdate      = AccessExclusive // changing its keys, or deleting it
)

// conflictTable has, for each mode in order, the modes that another owner cannot hold beside it.
var conflictTable = [...]Mode{
	AccessExclusive,
	AccessExclusive | Exclusive,
	AccessExclusive | Exclusive | ShareRowExclusive | Share,
	AccessExclusive | Exclusive | ShareRowExclusive | Share | ShareUpdateExclusive,
	AccessExclusive | Exclusive | ShareRowExclusive | ShareUpdateExclusive | RowExclusive,
	AccessExclusive | Exclusive | ShareRowExclusive | Share | ShareUpdateExclusive | RowExclusive,
	^AccessShare,
	^Mode(0),
}

// conflicts returns the modes that conflict with a single mode.
func (m Mode) conflicts() Mode { return conflictTable[bits.TrailingZeros8(uint8(m))] }

// Covers reports whether a single mode keeps out all that another does.
func (m Mode) Covers(other Mode) bool { return other.conflicts()&^m.conflicts() == 0 }

var modeNames = [...]string{
	"AccessShare", "RowShare", "RowExclusive", "ShareUpdateExclusive", "Share", "ShareRowExclusive", "Exclusive", "AccessExclusive",
}

// String names a single mode as pg_locks does.
func (m Mode) String() string { return modeNames[bits.TrailingZeros8(uint8(m))] + "Lock" }

// each yields the single modes in a set.
func (m Mode) each(yield func(Mode) bool) {
	for mode := AccessShare; mode != 0; mode <<= 1 {
		if m&mode != 0 && !yield(mode) {
			return
		}
	}
}
