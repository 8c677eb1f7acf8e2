package portal

import (
	"context"
	"errors"
	"iter"

	"github.com/eddydb/eddy/engine/prepared"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// Execution is one run of a portal's statement.
type Execution interface {
	// Resume gives an execution that was opened earlier the context and the settings of the statement that first runs it.
	Resume(ctx context.Context)
	// MakeSuspendable warns it that other statements may run between its rows, and gives it a context that outlasts them.
	MakeSuspendable(ctx context.Context)
	// Run carries the statement out, and returns the number of rows that it read or wrote. It does not panic.
	Run(emit func([]types.Value) error) (int64, error)
	// Env returns the settings in which its rows are to be written.
	Env() *types.Env
	// CommandTag returns the tag of a statement that has run.
	CommandTag(count int64) string
	// Locks reports whether the statement locks a table.
	Locks(table schema.ID) bool
	// Close releases its snapshot, if it still has one.
	Close()
}

// Portal is a prepared statement with the values of its parameters.
type Portal struct {
	*prepared.Statement
	Arguments []types.Value
	// Binary says for each column whether it is sent in binary.
	Binary []bool
	// Execution is nil until the statement is planned: a query at Bind, and any other at its first Execute.
	Execution Execution
	// Started is set by the first Execute, and Failed by one that fails. A portal older than a savepoint outlives its failure.
	Started, Failed bool

	// memory is for a named portal's text, its arguments and its suspended execution.
	memory memory.Account
	// depth is the number of savepoints that were in force when it was made, or held.
	depth  int
	cursor *Cursor // if DECLARE made it
	rows   *coroutine
	done   bool
	// running is set while rows are being taken from it. The routines that its statement calls can then neither use nor close it.
	running bool
}

// suspendedSize estimates the stack and the frame of an execution that has stopped between two rows.
const suspendedSize = 8 << 10

// held is the depth of a cursor that has outlived its transaction.
const held = -1

// Fetch passes rows to emit until the statement ends or, if limit is positive, that many have gone. It reports whether it has ended.
func (p *Portal) Fetch(ctx context.Context, limit int64, emit func([]types.Value) error) (count int64, done bool, err error) {
	if p.done {
		return 0, true, nil
	}
	defer p.run()()
	if p.rows == nil && (limit <= 0 || p.Columns == nil) { // nothing can stop it, so it needs no coroutine
		p.done = true
		count, err = p.Execution.Run(emit)
		return count, true, err
	}
	if p.rows == nil {
		if err := p.memory.Grow(suspendedSize); err != nil {
			return 0, false, err
		}
		p.rows = startCoroutine(p.Execution)
	}
	defer p.rows.cancelWith(ctx)()
	for ; limit <= 0 || count < limit; count++ {
		row, more := p.next()
		if !more {
			p.done = true
			return count, true, p.rows.err
		}
		if err := emit(row); err != nil {
			return count, false, err
		}
	}
	return count, false, nil
}

// run marks the portal as running, until its result is called.
func (p *Portal) run() (stop func()) {
	was := p.running
	p.running = true
	return func() { p.running = was }
}

// next returns the next row. An error is left in the coroutine.
func (p *Portal) next() (row []types.Value, more bool) {
	if p.cursor == nil {
		return p.rows.next()
	}
	row, _ = p.cursor.moveTo(p.cursor.position + 1)
	return row, row != nil
}

// reads reports whether the portal is a cursor, or an unfinished statement, over a table.
func (p *Portal) reads(table schema.ID) bool {
	if p.Execution == nil || p.depth == held || p.cursor == nil && p.done {
		return false
	}
	return p.Execution.Locks(table)
}

// release gives up the snapshot and the memory of the portal's execution.
func (p *Portal) release() {
	if p.rows != nil {
		p.rows.stop()
	}
	if p.Execution != nil {
		p.Execution.Close()
	}
	if p.cursor != nil {
		p.cursor.rows.Close()
	}
	p.memory.Release()
}

var errClosed = errors.New("the portal was closed")

// coroutine runs an Execution a row at a time.
type coroutine struct {
	// next returns a row that is valid until it is called again.
	next func() ([]types.Value, bool)
	stop func()
	// err is set once the execution has failed.
	err error
	// cancel ends the execution's own context. It has one since what it has begun, such as a scan's
	// readers, outlasts the statement that fetches.
	cancel context.CancelCauseFunc
}

func startCoroutine(execution Execution) *coroutine {
	ctx, cancel := context.WithCancelCause(context.Background())
	execution.MakeSuspendable(ctx)
	c := &coroutine{cancel: cancel}
	c.next, c.stop = iter.Pull(func(yield func([]types.Value) bool) {
		_, c.err = execution.Run(func(row []types.Value) error {
			if !yield(row) {
				return errClosed
			}
			return nil
		})
	})
	return c
}

// endedCoroutine returns one that has no rows left.
func endedCoroutine() *coroutine {
	return &coroutine{next: func() ([]types.Value, bool) { return nil, false }, stop: func() {}, cancel: func(error) {}}
}

// cancelWith lets the context of a statement that fetches interrupt the execution, until detach is called.
func (c *coroutine) cancelWith(statement context.Context) (detach func() bool) {
	return context.AfterFunc(statement, func() { c.cancel(context.Cause(statement)) })
}
