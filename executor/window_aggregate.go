package executor

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// blockFanout is how many rows, or smaller blocks, make a block.
const blockFanout = 4

// frameAggregate computes one aggregate over the frame of each row of a partition.
// A frame that only grows at its end adds to the last row's state. Any other starts
// afresh, and if states can be merged it takes aligned blocks of rows whole, each
// computed once, so that a frame costs the logarithm of its length.
type frameAggregate struct {
	start  func() functions.Accumulator
	args   func(position int) []types.Value // nil for a row that is skipped
	frame  *frame
	memory *account

	state   functions.Accumulator
	covered functions.Frame
	value   types.Value
	blocks  map[functions.Span]functions.Accumulator
}

func (a *frameAggregate) result(w *functions.WindowRow) (_ types.Value, err error) {
	spans := joinSpans(w.Frame)
	if a.state != nil && spans == a.covered {
		return a.value, nil
	}
	missing, had := spans, a.covered[0]
	if a.state != nil && a.covered[1].Len() == 0 && spans[0].Start == had.Start && spans[0].End >= had.End {
		missing[0].Start = had.End
		for i := 0; err == nil && i < len(missing); i++ {
			err = a.addRows(a.state, missing[i])
		}
	} else {
		add := a.addRows
		if _, merges := a.state.(functions.Merger); merges { // never the first frame, which may be the only one
			add = a.addBlocks
		}
		a.state = a.start()
		for i := 0; err == nil && i < len(missing); i++ {
			err = add(a.state, missing[i])
		}
	}
	a.covered = spans
	if err == nil {
		a.value, err = a.state.Result(a.frame.Context)
	}
	return a.value, err
}

// joinSpans drops the empty spans, and joins those that touch.
func joinSpans(frame functions.Frame) (joined functions.Frame) {
	count := 0
	for _, span := range frame {
		switch {
		case span.Len() == 0:
		case count > 0 && joined[count-1].End == span.Start:
			joined[count-1].End = span.End
		default:
			joined[count] = span
			count++
		}
	}
	return joined
}

func (a *frameAggregate) addRows(state functions.Accumulator, span functions.Span) (err error) {
	for position := span.Start; err == nil && position < span.End; position++ {
		if err = a.frame.step(); err != nil {
			break
		}
		if args := a.args(position); args != nil {
			err = state.Add(a.frame.Context, args)
		}
	}
	return err
}

// addBlocks covers span with the largest blocks that are shorter than it.
func (a *frameAggregate) addBlocks(state functions.Accumulator, span functions.Span) error {
	for position := span.Start; position < span.End; {
		size := 1
		for next := blockFanout; position%next == 0 && position+next <= span.End && next < span.Len(); next *= blockFanout {
			size = next
		}
		if err := a.addBlock(state, functions.Span{Start: position, End: position + size}); err != nil {
			return err
		}
		position += size
	}
	return nil
}

func (a *frameAggregate) addBlock(state functions.Accumulator, span functions.Span) error {
	if span.Len() == 1 {
		return a.addRows(state, span)
	}
	block := a.blocks[span]
	if block == nil {
		block = a.start()
		if err := a.addBlocks(block, span); err != nil {
			return err
		}
		if err := a.memory.grow(accumulatorSize + entryOverhead); err != nil {
			return err
		}
		if a.blocks == nil {
			a.blocks = map[functions.Span]functions.Accumulator{}
		}
		a.blocks[span] = block
	}
	return state.(functions.Merger).Merge(block)
}
