package executor

import (
	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// definitions is what a program has compiled for the relations that it may write.
type definitions struct {
	rules    map[*schema.Table]*rules
	triggers map[schema.ID]*triggers
	// hasBeforeRow is set if any of the triggers fires before each row.
	hasBeforeRow bool
}

// runningDefinitions implements table.Definitions.
type runningDefinitions struct{ f *frame }

func (d runningDefinitions) Rules(t *schema.Table) table.Rules { return d.f.rules[t].in(d.f) }

func (d runningDefinitions) Triggers(relation schema.ID) table.Triggers {
	if compiled := d.f.triggers[relation]; compiled != nil {
		return runningTriggers{compiled, d.f}
	}
	return nil
}

func (d runningDefinitions) HasBeforeRow() bool { return d.f.hasBeforeRow }

// statement returns the run's writes.
func (f *frame) statement() *table.Statement {
	if f.writes == nil {
		f.writes = &table.Statement{
			Tx: f.tx, Catalog: f.view.Catalog, Context: f.Context, Space: f.space(), Definitions: runningDefinitions{f},
			Replica: f.Replica, Resumed: f.retry.resumes,
		}
	}
	return f.writes
}

// begin starts one of the statement's own writes. If it is the only one, it has read no row yet, so that a retry need not undo
// what its BEFORE STATEMENT triggers have done.
func (f *frame) begin(write table.Write) (table.Operation, error) {
	s := f.statement()
	op, err := s.Begin(write)
	if s.Fired > f.retry.fired && !f.severalWrites {
		f.retry = retryPoint{savepoint: new(f.tx.Savepoint()), fired: s.Fired}
	}
	return op, err
}

// operate calls run between the beginning and the end of a write.
func (f *frame) operate(write table.Write, run func(table.Operation) error) error {
	op, err := f.begin(write)
	if err != nil {
		return err
	}
	if err := run(op); err != nil {
		return err
	}
	return op.End()
}

// finishWrites must follow a statement's last write, and come before its first result.
func (f *frame) finishWrites() error {
	if f.writes == nil {
		return nil
	}
	defer f.closeWrites()
	return f.writes.Finish()
}

func (f *frame) closeWrites() {
	if f.writes != nil {
		f.retry.spoiled = f.writes.Fired > f.retry.fired
		f.writes.Close()
		f.writes = nil
	}
}

// assignedColumns returns those for which a SET list has an entry.
func assignedColumns(columns []schema.Column, set []*plan.Expr) (assigned []schema.ColumnID) {
	for i, value := range set {
		if value != nil {
			assigned = append(assigned, columns[i].ID)
		}
	}
	return assigned
}

// lockingFirst runs an operator that locks rows to its end, and only then yields them. A statement may have to start
// again while it takes its locks, and its BEFORE ROW triggers must not have fired by then.
func lockingFirst(f *frame, locking operator, columns layout, emit func() error) error {
	locked := spill.NewRows(f.space())
	defer locked.Close()
	var row []types.Value
	err := locking(f, func() error {
		row = columns.save(f, row[:0])
		return locked.Append(row)
	})
	for i := 0; err == nil && i < locked.Len(); i++ {
		err = f.yield(columns, locked.At(i), emit)
	}
	return err
}
