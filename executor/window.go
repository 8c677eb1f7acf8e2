package executor

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// compiledWindow is a compiled Window. A row that it holds has the keys of ORDER
// BY, those of PARTITION BY, the input's columns, and then a section for each call.
type compiledWindow struct {
	*plan.Window
	keys    evaluators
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
		p := &partition{compiledWindow: w, memory: account{frame: f}}
		defer p.memory.release()
		if err := p.evaluateOffsets(f); err != nil {
			return err
		}
		if err := input(f, func() error { return p.add(f, emit) }); err != nil {
			return err
		}
		return p.flush(f, emit)
	}
}

func (w *compiledWindow) capture(f *frame) ([]types.Value, error) {
	row := make([]types.Value, w.width)
	if err := w.keys.into(f, row); err != nil {
		return nil, err
	}
	w.columns.save(f, row[:len(w.keys)])
	for i := range w.calls {
		call := &w.calls[i]
		args, err := call.input(f)
		if err != nil {
			return nil, err
		}
		row[call.section] = types.NewBool(args != nil)
		copy(row[call.section+1:], args)
	}
	return row, nil
}

// partition is one run of a Window, which holds one partition at a time.
type partition struct {
	*compiledWindow
	// distances are the values of the offsets.
	distances [2]types.Value
	memory    account
	rows      [][]types.Value
	// groups has the position at which each run of peers starts.
	groups []int
}

func (p *partition) add(f *frame, emit func() error) error {
	row, err := p.capture(f)
	if err != nil {
		return err
	}
	if from, to := len(p.Order), len(p.keys); len(p.rows) > 0 && !sameValues(p.rows[0][from:to], row[from:to]) {
		if err := p.flush(f, emit); err != nil {
			return err
		}
		p.columns.restore(f, row[to:]) // the input may go on from its slots
	}
	if len(p.rows) == 0 || compareKeys(p.Order, p.rows[len(p.rows)-1], row) != 0 {
		p.groups = append(p.groups, len(p.rows))
	}
	p.rows = append(p.rows, row)
	return p.memory.hold(row)
}

func sameValues(a, b []types.Value) bool { return slices.CompareFunc(a, b, types.Compare) == 0 }

// flush yields the rows that are held, and forgets them.
func (p *partition) flush(f *frame, emit func() error) error {
	results := make([]functions.WindowFunction, len(p.calls))
	for i := range p.calls {
		results[i] = p.resultOf(f, &p.calls[i])
	}
	frames := framer{partition: p, context: f.Context}
	w := &functions.WindowRow{Rows: len(p.rows), Group: -1}
	for position, row := range p.rows {
		w.Position = position
		if position == w.Peers.End {
			w.Group++
			w.Peers = functions.Span{Start: position, End: p.groupStart(w.Group + 1)}
		}
		err := frames.locate(w)
		for i := 0; err == nil && i < len(results); i++ {
			f.slots[p.calls[i].Column], err = results[i](w)
		}
		p.columns.restore(f, row[len(p.keys):])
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
	clear(p.rows)
	p.rows = p.rows[:0]
	p.groups = p.groups[:0]
	p.memory.release()
	return nil
}

// groupStart takes any number: groups before and after the partition are empty.
func (p *partition) groupStart(group int) int {
	if group >= len(p.groups) {
		return len(p.rows)
	}
	return p.groups[max(group, 0)]
}

// resultOf returns what computes a call for each row of the partition in turn.
func (p *partition) resultOf(f *frame, call *windowCall) functions.WindowFunction {
	args := func(position int) []types.Value { return call.argsIn(p.rows[position]) }
	if call.Function.Aggregate != nil {
		return (&frameAggregate{start: call.Function.Aggregate, args: args, frame: f, memory: &p.memory}).result
	}
	return func(w *functions.WindowRow) (types.Value, error) {
		w.Args = args
		return call.Function.Window(w)
	}
}
