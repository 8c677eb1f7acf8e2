package executor

import (
	"context"
	"errors"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// Execution is a program that has its table locks and its snapshot. It must be Run or closed.
// The zero Execution is closed.
type Execution struct {
	tx      *storage.Tx
	program *Program
	view    *storage.View
}

// errStaleView asks for the statement to be undone and run on a newer snapshot.
var errStaleView = errors.New("a row moved after the statement's snapshot")

// ErrRowMoved fails a statement that meets errStaleView when it can no longer start again.
var ErrRowMoved = sqlerr.New(sqlerr.SerializationFailure, "could not serialize access due to concurrent update of a primary key").
	WithHint("The transaction might succeed if retried.")

// retryPoint is where a statement starts again after errStaleView. No trigger may fire twice.
type retryPoint struct {
	// savepoint, if not nil, follows the BEFORE STATEMENT triggers. resumes is set in an attempt that starts from it.
	savepoint *storage.Savepoint
	resumes   bool
	// fired counts the triggers that this attempt had fired at the savepoint, and spoiled is set if it has fired more.
	fired   int
	spoiled bool
}

// Lock checks a program's privileges and takes its locks, in that order, so that a role waits for no lock that it has no right to.
func (p *Program) Lock(ctx context.Context, tx *storage.Tx, rights *schema.Rights) error {
	if err := p.Authorize(rights); err != nil {
		return err
	}
	for _, l := range p.Locks {
		if err := tx.LockTable(ctx, l.Table, l.Mode); err != nil {
			return err
		}
	}
	for _, name := range p.Names {
		if _, err := tx.ClaimName(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// Open takes ownership of a view, which was taken after Lock and whose catalog the program suits.
func (p *Program) Open(tx *storage.Tx, view *storage.View) Execution {
	return Execution{tx: tx, program: p, view: view}
}

// IsOpen reports whether the execution holds its snapshot.
func (x *Execution) IsOpen() bool { return x.view != nil }

// Seq returns the last commit that an open execution sees.
func (x *Execution) Seq() int64 { return x.view.Seq() }

// Close releases the snapshot, if that has not been done.
func (x *Execution) Close() {
	if x.view != nil {
		x.view.Close()
		x.view = nil
	}
}

// Run runs the program, closes the execution, and returns the row count.
// If it fails, the caller must roll back what it may have written.
func (x *Execution) Run(inputs Inputs, sink Sink) (int64, error) {
	defer x.Close()
	inputs.Context.Catalog = x.view.Catalog
	f, err := x.program.newFrame(inputs)
	if err != nil {
		return 0, err
	}
	var before storage.Savepoint
	if !x.program.Blind {
		before = x.tx.Savepoint()
	}
	if err := sink.Start(x.program.Plan); err != nil {
		return 0, err
	}
	for {
		f.tx = x.tx
		f.view = x.view
		sink.Reads(x.view)
		count, err := x.program.run(f, sink.Row)
		if !errors.Is(err, errStaleView) {
			return count, err
		}
		_, isCursor := x.program.Statement.(*plan.DeclareCursor) // other statements have run since it was declared
		if isCursor || f.retry.spoiled {
			return count, ErrRowMoved
		}
		if f.retry.savepoint != nil {
			before = *f.retry.savepoint
			f.retry = retryPoint{resumes: true}
		}
		x.tx.Undo(before) // the locks stay, so that each attempt gets further
		x.view.Close()
		x.view = x.tx.View()
	}
}

// lockingLazily runs a query with FOR UPDATE without holding its rows back, so that it
// locks only those that are asked for. Once it has yielded one, it cannot start again.
func lockingLazily(run body, f *frame, emit func([]types.Value) error) (int64, error) {
	count, err := run(f, emit)
	if count > 0 && errors.Is(err, errStaleView) {
		return count, ErrRowMoved
	}
	return count, err
}
