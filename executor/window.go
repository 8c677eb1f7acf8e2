package executor

import (
	"slices"

	"github.com/eddydb/eddy/executor/spill"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

// compiledWindow is a compiled Window. A row that it holds has the keys of ORDER
// BY, those of PARTITION BY, the input's columns, and then a section for each call.
type compiledWindow struct {
	*plan.Window
	keys evaluators
	// sortKeys is for ORDER BY, and partitionOrders for PARTITION BY.
	sortKeys        []sortKey
	partitionOrders types.Orders

	columns layout
	calls   []windowCall
	width   int
	// offsets are those of the frame's start and end. Either may be nil.
	offsets [2]evaluator
}

// windowCall's section of a row has whether the row counts, and then the arguments.
type windowCall struct {
	aggregateCall
	section int
}

// argsIn returns nil for a row that the call skips.
func (c *windowCall) argsIn(row []types.Value) []types.Value {
	if !row[c.section].Bool() {
		return nil
	}
	return row[c.section+1:][:len(c.Args)]
}

func (c *compiler) window(n *plan.Window, needed plan.Columns) operator {
	input := c.operator(n.Input, needed.Union(reads(n.Parts().Exprs...)))
	w := &compiledWindow{Window: n, keys: c.exprs(slices.Concat(plan.SortExprs(n.Order), n.Partition)), columns: layoutOf(n.Input, needed)}
	w.sortKeys = sortKeys(n.Order)
	w.partitionOrders = plan.HashOrders(n.Partition...)
	w.width = len(w.keys) + len(w.columns)
	for i := range n.Calls {
		w.calls = append(w.calls, windowCall{c.aggregateCall(&n.Calls[i]), w.width})
		w.width += 1 + len(n.Calls[i].Args)
	}
	for i, edge := range []plan.FrameEdge{n.Frame.Start, n.Frame.End} {
		if edge.Offset != nil {
			w.offsets[i] = c.expr(edge.Offset)
		}
	}
	return func(f *frame, emit func() error) error {
		p := &partition{
			compiledWindow: w,
			rows:           spill.NewRows(f.space()),
			groups:         spill.NewRows(f.space()),
			memory:         f.Memory.Account(),
			incoming:       make([]types.Value, w.width),
		}
		defer p.close()
		if err := p.evaluateOffsets(f); err != nil {
			return err
		}
		if err := input(f, func() error { return p.add(f, emit) }); err != nil {
			return err
		}
		return p.flush(f, emit)
	}
}

// capture fills row from the frame.
func (w *compiledWindow) capture(f *frame, row []types.Value) error {
	if err := w.keys.into(f, row); err != nil {
		return err
	}
	w.columns.save(f, row[:len(w.keys)])
	for i := range w.calls {
		call := &w.calls[i]
		args, err := call.input(f)
		if err != nil {
			return err
		}
		row[call.section] = types.NewBool(args != nil)
		section := row[call.section+1:][:len(call.Args)]
		clear(section)
		copy(section, args)
	}
	return nil
}

// partition is one run of a Window, which holds one partition at a time.
type partition struct {
	*compiledWindow
	// distances are the values of the offsets.
	distances [2]types.Value
	rows      spill.Rows
	// groups has the position at which each run of peers starts.
	groups spill.Rows
	// memory is for the states of aggregates.
	memory   memory.Account
	incoming []types.Value
}

func (p *partition) close() {
	p.rows.Close()
	p.groups.Close()
	p.memory.Release()
}

func (p *partition) add(f *frame, emit func() error) error {
	row := p.incoming
	if err := p.capture(f, row); err != nil {
		return err
	}
	if p.rows.Len() > 0 && !p.samePartition(p.lastRow(), row) {
		if err := p.flush(f, emit); err != nil {
			return err
		}
		p.columns.restore(f, row[len(p.keys):]) // the input may go on from its slots
	}
	if p.rows.Len() == 0 || compareKeys(p.sortKeys, p.lastRow(), row) != 0 {
		start := [1]types.Value{types.NewInt(int64(p.rows.Len()))}
		if err := p.groups.Append(start[:]); err != nil {
			return err
		}
	}
	return p.rows.Append(row)
}

func (p *partition) lastRow() []types.Value { return p.rows.At(p.rows.Len() - 1) }

func (w *compiledWindow) samePartition(a, b []types.Value) bool {
	from := len(w.Order)
	to := len(w.keys)
	return w.partitionOrders.Equal(a[from:to], b[from:to])
}

// flush yields the rows that are held, and forgets them.
func (p *partition) flush(f *frame, emit func() error) error {
	results := make([]functions.WindowFunction, len(p.calls))
	for i := range p.calls {
		results[i] = p.resultOf(f, &p.calls[i])
	}
	frames := framer{partition: p, context: f.Context}
	w := &functions.WindowRow{Rows: p.rows.Len(), Group: -1}
	for position := range w.Rows {
		w.Position = position
		if position == w.Peers.End {
			w.Group++
			w.Peers = functions.Span{Start: position, End: p.groupStart(w.Group + 1)}
		}
		err := frames.locate(w)
		for i := 0; err == nil && i < len(results); i++ {
			f.slots[p.calls[i].Column], err = results[i](w)
		}
		p.columns.restore(f, p.rows.At(position)[len(p.keys):])
		if err == nil {
			err = f.step()
		}
		if err == nil {
			err = emit()
		}
		if err != nil {
			return err
		}
	}
	p.rows.Reset()
	p.groups.Reset()
	p.memory.Shrink(p.memory.Used())
	return nil
}

// groupStart takes any number: groups before and after the partition are empty.
func (p *partition) groupStart(group int) int {
	if group >= p.groups.Len() {
		return p.rows.Len()
	}
	return int(p.groups.At(max(group, 0))[0].Int())
}

// resultOf returns what computes a call for each row of the partition in turn.
func (p *partition) resultOf(f *frame, call *windowCall) functions.WindowFunction {
	args := func(position int) []types.Value { return call.argsIn(p.rows.At(position)) }
	if call.Function.Aggregate != nil {
		return (&frameAggregate{call: &call.aggregateCall, args: args, frame: f, memory: &p.memory}).result
	}
	return func(w *functions.WindowRow) (types.Value, error) {
		w.Args = args
		return call.Function.Window(w)
	}
}
