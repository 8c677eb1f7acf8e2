package executor

import (
	"context"
	"slices"

	"github.com/eddydb/eddy/executor/table"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

// MaxQueryMemory bounds the rows and large values that one statement holds at a time.
const MaxQueryMemory = 1 << 30

// entryOverhead estimates what a held row or hash key takes beyond its values.
const entryOverhead = 48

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
	written map[string]bool
	rules   map[*schema.Table]*rules
	writes  *table.Statement // nil until it writes

	// severalWrites is set if WITH has writes, any of which may come across the rows of another.
	severalWrites bool
	// runs counts the values that renew has given.
	runs         int64
	measurements map[plan.Node]*measurement

	memory int
	// large holds the sizes of the latest results of weighed expressions, once any has been large.
	large map[*site]int
	steps uint
}

// memo is the result of something that is computed at most once a run.
type memo struct {
	done   bool
	value  types.Value
	set    *valueSet
	rows   *rowSet
	spool  *spool
	lookup *lookupState
	cache  *resultCache
	work   [][]types.Value
}

func (p *Program) newFrame(inputs Inputs) (*frame, error) {
	values := make([]types.Value, p.slots+len(p.Literals))
	f := &frame{Inputs: inputs, rules: p.rules, slots: values[:p.slots], literals: values[p.slots:], memos: make([]memo, p.memos)}
	return f, p.readLiterals(f)
}

func (p *Program) readLiterals(f *frame) (err error) {
	for i := 0; err == nil && i < len(p.Literals); i++ {
		f.literals[i], err = p.Literals[i].Read(&f.Context.Env, f.Literals)
	}
	return err
}

// fork returns a frame in which another goroutine can evaluate Stable expressions, until cancel ends.
func (f *frame) fork(cancel context.Context) *frame {
	ctx, inputs := *f.Context, f.Inputs
	ctx.Cancel, ctx.Session, ctx.Relations, inputs.Context = cancel, nil, &ctx, &ctx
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

// account is the memory that one run of one operator holds.
type account struct {
	frame *frame
	bytes int
}

func (a *account) grow(bytes int) error {
	a.bytes += bytes
	a.frame.memory += bytes
	if a.frame.memory > MaxQueryMemory {
		return sqlerr.New(sqlerr.OutOfMemory, "query holds more than %d MiB of rows", MaxQueryMemory>>20)
	}
	return nil
}

func (a *account) hold(row []types.Value) error {
	bytes := entryOverhead
	for _, v := range row {
		bytes += v.Footprint()
	}
	return a.grow(bytes)
}

func (a *account) release() {
	a.frame.memory -= a.bytes
	a.bytes = 0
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
func (l layout) key(f *frame, key []byte) []byte {
	for _, column := range l {
		key = types.AppendKey(key, f.slots[column])
	}
	return key
}
