package functions

import (
	"context"
	"time"

	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Context is all that a function may depend on beyond its arguments.
type Context struct {
	types.Env
	// Cancel ends a function that waits or loops for long. The error to return
	// is its context.Cause.
	Cancel context.Context
	// StatementTime is when the statement began. Whoever reads it sets ClockRead.
	StatementTime time.Time

	// Catalog is the one in which the statement runs. A function that reads more of it than
	// the schemas of SearchPath is SessionBound.
	Catalog    *schema.Catalog
	Database   schema.ID
	SearchPath []string
	// Rights are the current role's.
	Rights      *schema.Rights
	SessionUser *schema.Role

	// TokenRole is the role that a token has named for the session or the subscription, or 0.
	TokenRole schema.ID

	// CatalogRows is where the system catalogs keep what they have computed for the statement.
	CatalogRows any

	// Memory is the pool that the statement draws from. It may be nil.
	Memory *memory.Pool

	// Routines runs stored functions, and Transitions has the tables that the trigger which runs the statement can read.
	Routines    Routines
	Transitions []TransitionTable
	// TriggerDepth counts the triggers within which the statement runs.
	TriggerDepth int

	// Session is nil in a live query, which may only call Stable functions.
	Session Session
	// Settings stand in for those of the session in a live query, and are otherwise nil.
	Settings CustomSettings
}

// SharesRole reports whether the current role is a token's, which it is not within another role's SECURITY DEFINER
// routine. Its other holders are other people, so having the role gives no right to their sessions and subscriptions.
func (c *Context) SharesRole() bool { return c.TokenRole != 0 && c.Rights.ID == c.TokenRole }

// checkRoom refuses a large value that the memory budget has no room for, before it is made. The executor counts it afterwards.
func (c *Context) checkRoom(bytes int) error {
	const large = 1 << 20
	if bytes < large {
		return nil
	}
	return c.Memory.Check(bytes)
}

// checkTextSize refuses a string that is too long, or that there is no room for.
func (c *Context) checkTextSize(bytes int) error {
	if bytes > types.MaxValueSize {
		return errValueTooLarge
	}
	return c.checkRoom(bytes)
}

// checkListSize is checkTextSize for the footprint of an array's items.
func (c *Context) checkListSize(bytes int) error {
	if err := types.CheckListSize(bytes); err != nil {
		return err
	}
	return c.checkRoom(bytes)
}

// Session is what SessionBound and Volatile functions need from a connection.
type Session interface {
	ProcessID() int32
	// WallClock returns the time at this instant.
	WallClock() time.Time
	Random() *Random
	Sleep(ctx context.Context, d time.Duration) error

	// Setting fails with UndefinedObject for an unknown name.
	Setting(name string) (string, error)
	// InitialSetting returns the value that RESET gives.
	InitialSetting(name string) string
	Settings() []Setting
	// SetSetting returns the new value in canonical form.
	SetSetting(name, value string, local bool) (string, error)

	// CurrentRow returns the key of the row of a table that a cursor stands on.
	CurrentRow(cursor string, table *schema.Table) (types.Value, error)
	Cursors() []Cursor
	PreparedStatements() []PreparedStatement
	// TransactionID numbers the transaction when it is first called.
	TransactionID() (int64, error)
	// ExportSnapshot names the statement's snapshot, for SET TRANSACTION SNAPSHOT.
	ExportSnapshot() (string, error)

	// Notify sends a notification when the transaction commits.
	Notify(channel, payload string) error
	ListeningChannels() []string

	// RowCount returns the number of rows that commits have left in a table.
	RowCount(*schema.Table) int64
	// StoredSize estimates the bytes under one of a database's IDs.
	StoredSize(database, id schema.ID) (int64, error)

	// Publications lists those that the role may see.
	Publications() ([]Publication, error)

	Info() Info
	Sequences() Sequences
	ChangeLog() ChangeLog
	AdvisoryLocks() AdvisoryLocks
	Backends() Backends
}

// Setting describes a run-time parameter. Its values are counts of Unit, if it has one.
type Setting struct {
	Name, Kind, Unit      string
	Value, Initial, Reset string
	// Fixed is set if it cannot be changed.
	Fixed bool
}

// PreparedStatement describes one that has a name.
type PreparedStatement struct {
	Name, SQL string
	Params    []schema.DeclaredType
	Created   time.Time
	// FromSQL is set if PREPARE has made it, and not the protocol.
	FromSQL bool
}

// Cursor describes an open cursor.
type Cursor struct {
	Name, SQL            string
	Hold, Binary, Scroll bool
	Created              time.Time
}
