package engine

import (
	"io"

	"github.com/eddydb/eddy/engine/settings"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// Client receives what statements return.
type Client interface {
	// Columns comes before the rows of a statement, unless that is in a portal, which has been described.
	Columns(columns []plan.ResultColumn, binary []bool) error
	// Row must not keep values. Each column is in text unless binary says otherwise.
	Row(env *types.Env, columns []plan.ResultColumn, binary []bool, values []types.Value) error
	// Complete ends a statement. The tag of an empty one is empty.
	Complete(tag string) error
	// CopyIn starts a COPY FROM STDIN, and returns the client's data.
	CopyIn(columns int, binary bool) (io.Reader, error)
	// CopyOut starts a COPY TO STDOUT, CopyData sends one of its rows, and CopyDone ends it.
	CopyOut(columns int, binary bool) error
	CopyData(row []byte) error
	CopyDone() error
	// Flush sends what has been buffered.
	Flush() error
	Notice(settings.Severity, *sqlerr.Error)
	// Idle is called before a long wait, during which the client is to Interrupt the
	// session if it goes away. Its result is called when the wait is over.
	Idle() (busy func())
}

// NoClient drops what statements return, as for a task.
type NoClient struct{}

var errCopyInTask = sqlerr.Unsupported("COPY in a task")

func (NoClient) Columns([]plan.ResultColumn, []bool) error                        { return nil }
func (NoClient) Row(*types.Env, []plan.ResultColumn, []bool, []types.Value) error { return nil }
func (NoClient) Complete(string) error                                            { return nil }
func (NoClient) Notice(settings.Severity, *sqlerr.Error)                          {}
func (NoClient) Idle() func()                                                     { return func() {} }
func (NoClient) CopyIn(int, bool) (io.Reader, error)                              { return nil, errCopyInTask }
func (NoClient) CopyOut(int, bool) error                                          { return errCopyInTask }
func (NoClient) CopyDone() error                                                  { return nil }
func (NoClient) CopyData([]byte) error                                            { return nil }
func (NoClient) Flush() error                                                     { return nil }
