package plan

// Control is a statement that starts, ends or rewinds a transaction.
type Control struct {
	Action    ControlAction
	Savepoint string
	Modes     []Assignment // of Begin
	Chain     bool
}

// ControlAction is the kind of a Control.
type ControlAction uint8

// The actions.
const (
	Begin ControlAction = iota
	Commit
	Rollback
	Savepoint
	Release
	RollbackTo
)

// Set changes settings.
type Set struct {
	Assignments []Assignment
	Local       bool
	// Transaction marks SET TRANSACTION.
	Transaction bool
}

// Assignment gives a setting a list of values. None resets it, and an empty
// Name resets all.
type Assignment struct {
	Name   string
	Values []string
	// FromCurrent takes the value that the session has, in place of Values. It is for a setting that is stored.
	FromCurrent bool
}

// SetConstraints is SET CONSTRAINTS. Names is nil for ALL.
type SetConstraints struct {
	Names    []string
	Deferred bool
}

// Show returns a setting, or all if Name is empty.
type Show struct{ Name string }

// Deallocate drops a prepared statement, or all if Name is empty.
type Deallocate struct{ Name string }

// DiscardAll resets a session.
type DiscardAll struct{}

func (*Control) statement()        {}
func (*Set) statement()            {}
func (*SetConstraints) statement() {}
func (*Show) statement()           {}
func (*Deallocate) statement()     {}
func (*DiscardAll) statement()     {}

// SetSnapshot makes the transaction read the snapshot that another has exported under a name.
type SetSnapshot struct{ Name string }

func (*SetSnapshot) statement() {}
