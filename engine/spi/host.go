package spi

import (
	"github.com/eddydb/eddy/engine/portal"
	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// Backend is where routines run.
type Backend interface {
	// Enter starts a call from an expression with some context, and puts the routine's settings and its role in force.
	// Calls end in reverse order.
	Enter(caller *functions.Context, entry Entry) (Host, error)
}

// Entry is a routine that is about to run.
type Entry struct {
	*schema.Routine
	// MayCommit is set if nothing but CALL and DO lies between the client and this call.
	MayCommit bool
	// As, if not 0, takes the place of the caller's role.
	As schema.ID
}

// Role returns the role that the body runs as, or 0 for its caller's.
func (e Entry) Role() schema.ID {
	if e.SecurityDefiner {
		return e.OwnerID()
	}
	return e.As
}

// Host runs the statements of one call. Those of a routine that is not VOLATILE read its caller's snapshot.
type Host interface {
	// Context returns what the body's expressions see. The Host keeps that up to date as statements change it.
	Context() *functions.Context
	Settings() *settings.Values
	// Request returns a statement with all that its meaning now depends on.
	Request(*parser.Statement) planner.Request
	// Run carries out a query, and returns the number of rows that it has read or written. If it fails, so must the
	// transaction or a Subtransaction around it.
	Run(*Query) (int64, error)
	// Declare opens a query that returns rows as a cursor.
	Declare(*Query, portal.Declaration) error
	Portals() *portal.Set
	// Subtransaction undoes what work has done, if that fails.
	Subtransaction(work func() error) error
	// EndTransaction commits or rolls back, and starts another. With chain, that has the same modes.
	EndTransaction(commit, chain bool) error
	Notice(settings.Severity, *sqlerr.Error) error
	// Leave ends the call.
	Leave()
}

// ErrAtomic refuses to end the transaction from within a statement that is still at work in it.
var ErrAtomic = sqlerr.New(sqlerr.InvalidTransactionTermination, "invalid transaction termination")
