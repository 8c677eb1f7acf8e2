package executor

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/memory"
	"github.com/eddydb/eddy/sql/types"
)

const (
	// blockFanout is how many rows, or smaller blocks, make a block.
	blockFanout = 4
	// minCachedBlocks is room for the blocks along both edges of any frame. They are kept even if memory is short.
	minCachedBlocks = 256
	cachedBlockSize = accumulatorSize + entryOverhead
)

// frameAggregate computes one aggregate over the frame of each row of a partition.
// A frame that only grows at its end adds to the last row's state. Any other starts
// afresh, and if states can be merged it takes aligned blocks of rows whole, each
// computed once, so that a frame costs the logarithm of its length. A user's moving
// aggregate gives back the rows that its frame has lost.
type frameAggregate struct {
	call   *aggregateCall
	args   func(position int) []types.Value // nil for a row that is skipped
	frame  *frame
	memory *memory.Account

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
	if err := a.retractBefore(spans[0].Start); err != nil {
		return types.Null, err
	}
	missing := spans
	add := a.addRows
	had := a.covered[0]
	if a.state != nil && a.covered[1].Len() == 0 && spans[0].Start == had.Start && spans[0].End >= had.End {
		missing[0].Start = had.End
	} else {
		if _, merges := a.state.(functions.Merger); merges { // never the first frame, which may be the only one
			add = a.addBlocks
		}
		a.memory.Shrink(a.sizeOf(a.state))
		a.state = a.call.Function.Aggregate()
		a.memory.Record(a.sizeOf(a.state))
	}
	for _, span := range missing {
		if err := add(a.state, span); err != nil {
			return types.Null, err
		}
	}
	a.covered = spans
	a.value, err = a.state.Result(a.frame.Context)
	return a.value, err
}

// retractBefore moves the start of what the state covers up to a position, if the state can do that.
func (a *frameAggregate) retractBefore(start int) error {
	state, retracts := a.state.(functions.Retractor)
	had := &a.covered[0]
	if !retracts || a.covered[1].Len() > 0 || start >= had.End {
		return nil
	}
	for ; had.Start < start; had.Start++ {
		args := a.args(had.Start)
		if args == nil {
			continue
		}
		before := a.sizeOf(a.state)
		retracted, err := state.Retract(a.frame.Context, args)
		if err != nil {
			return err
		}
		if err := a.memory.Grow(a.sizeOf(a.state) - before); err != nil || !retracted {
			return err
		}
	}
	return nil
}

// sizeOf returns what counts of a state, which may be nil.
func (a *frameAggregate) sizeOf(state functions.Accumulator) int {
	if a.call.growth != growsAlways {
		return 0
	}
	return stateSize(state)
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

func (a *frameAggregate) addRows(state functions.Accumulator, span functions.Span) error {
	for position := span.Start; position < span.End; position++ {
		err := a.frame.step()
		args := a.args(position)
		switch {
		case err != nil || args == nil:
		case a.call.growth == growsAlways:
			err = a.call.accumulateIn(a.memory, a.frame, state, args)
		default:
			err = state.Add(a.frame.Context, args)
		}
		if err != nil {
			return err
		}
	}
	return nil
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
		block = a.call.Function.Aggregate()
		a.memory.Record(a.sizeOf(block))
		if err := a.addBlocks(block, span); err != nil {
			return err
		}
		a.cache(span, block)
	}
	before := a.sizeOf(state)
	if err := state.(functions.Merger).Merge(block); err != nil {
		return err
	}
	return a.memory.Grow(a.sizeOf(state) - before)
}

func (a *frameAggregate) cache(span functions.Span, block functions.Accumulator) {
	if a.blocks == nil {
		a.blocks = map[functions.Span]functions.Accumulator{}
	}
	if !a.memory.TryGrow(cachedBlockSize) {
		a.evict()
		a.memory.Record(cachedBlockSize)
	}
	a.blocks[span] = block
}

// evict forgets at least half of the blocks, from the shortest up, as those are the cheapest to compute again.
func (a *frameAggregate) evict() {
	if len(a.blocks) < minCachedBlocks {
		return
	}
	keep := len(a.blocks) / 2
	for length := blockFanout; len(a.blocks) > keep; length *= blockFanout {
		for span, block := range a.blocks {
			if span.Len() == length {
				a.memory.Shrink(cachedBlockSize + a.sizeOf(block))
				delete(a.blocks, span)
			}
		}
	}
}
