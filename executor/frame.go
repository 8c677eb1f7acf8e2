package executor

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// frame is the state of one run of a Program.
type frame struct {
	Inputs
	// Host is for the operators that a Kit's user has added.
	Host any
	// slots holds the plan's columns, then the arguments of each call.
	slots    []types.Value
	literals []types.Value
	memos    []memo

	view *storage.View
	tx   *storage.Tx // nil in a live query

	// written holds the keys that the statement has written and may come across again.
	written *spill.Map
	definitions
	writes *table.Statement // nil until it writes
	retry  retryPoint

	// severalWrites is set if WITH has writes, any of which may come across the rows of another.
	severalWrites bool
	// runs counts the values that renew has given.
	runs         int64
	measurements map[plan.Node]*measurement

	// large is nil until an expression has made a large value.
	large *largeValues
	steps uint
}

// memo is something that is computed at most once a run: a value, or the state of an operator or a subquery.
type memo struct {
	done  bool
	value types.Value
	state interface{ close() }
}

func (p *Program) newFrame(inputs Inputs) (*frame, error) {
	f := p.emptyFrame()
	f.Inputs = inputs
	return f, p.readLiterals(f)
}

func (p *Program) emptyFrame() *frame {
	values := make([]types.Value, p.slots+len(p.Literals))
	return &frame{definitions: p.definitions, slots: values[:p.slots], literals: values[p.slots:], memos: make([]memo, p.memos)}
}

func (p *Program) readLiterals(f *frame) (err error) {
	for i := 0; err == nil && i < len(p.Literals); i++ {
		f.literals[i], err = p.Literals[i].Read(&f.Context.Env, f.Literals)
	}
	return err
}

// fork returns a frame in which another goroutine can evaluate Stable expressions, until cancel ends. It must be released.
func (f *frame) fork(cancel context.Context) *frame {
	ctx := *f.Context
	ctx.Cancel = cancel
	ctx.Session = nil
	ctx.Routines = nil
	ctx.Relations = &ctx
	inputs := f.Inputs
	inputs.Context = &ctx
	return &frame{Inputs: inputs, slots: slices.Clone(f.slots), literals: f.literals, memos: make([]memo, len(f.memos)), view: f.view}
}

// step is called once a row by every loop, so that any can be cancelled.
func (f *frame) step() error {
	f.steps++
	if f.steps%64 != 0 {
		return nil
	}
	return f.poll()
}

func (f *frame) poll() error {
	if f.Context.Cancel.Err() == nil {
		return nil
	}
	return context.Cause(f.Context.Cancel)
}

// yield emits a row that was held.
func (f *frame) yield(columns layout, row []types.Value, emit func() error) error {
	if err := f.step(); err != nil {
		return err
	}
	columns.restore(f, row)
	return emit()
}

// layout is the columns that an operator saves of each row.
type layout []plan.Column

// layoutOf returns the needed columns that node provides.
func layoutOf(node plan.Node, needed plan.Columns) layout {
	var columns layout
	for column := range needed.Intersection(plan.UsageOfNode(node).Defines).All() {
		columns = append(columns, column)
	}
	return columns
}

// save appends the columns' current values to row.
func (l layout) save(f *frame, row []types.Value) []types.Value {
	for _, column := range l {
		row = append(row, f.slots[column])
	}
	return row
}

func (l layout) restore(f *frame, row []types.Value) {
	for i, column := range l {
		f.slots[column] = row[i]
	}
}

func (l layout) setNull(f *frame) {
	for _, column := range l {
		f.slots[column] = types.Null
	}
}

// key appends bytes that are equal for rows that are not distinct.
func (l layout) key(f *frame, orders types.Orders, key []byte) []byte {
	for i, column := range l {
		key = orders[i].AppendKey(key, f.slots[column])
	}
	return key
}
