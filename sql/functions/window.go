package functions

import (
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// WindowFunction computes a value for the current row of a partition.
type WindowFunction func(w *WindowRow) (types.Value, error)

// WindowRow is the place of a row in its sorted partition. Positions start at 0.
type WindowRow struct {
	Position, Rows int
	// Peers are the rows that sort equal to this one, and Group counts such runs before them.
	Peers Span
	Group int
	Frame Frame
	// Args returns the call's arguments at any position.
	Args func(position int) []types.Value
}

// Span is the positions from Start up to End, which is not included nor less.
type Span struct{ Start, End int }

// Len returns the number of positions.
func (s Span) Len() int { return s.End - s.Start }

// Frame is the rows of a window frame in order. EXCLUDE can cut it in three.
type Frame [3]Span

func addWindowFunctions(r *Registry) {
	integer := types.Int4
	element := types.AnyElement
	compatible := types.AnyCompatible
	r.Add(
		windowOf("row_number", nil, types.Int8, counting(func(w *WindowRow) int { return w.Position })),
		windowOf("ntile", takes(integer), integer, bucketOfRow),
		windowOf("first_value", takes(element), element, func(w *WindowRow) (types.Value, error) { return w.valueInFrame(0), nil }),
		windowOf("last_value", takes(element), element, func(w *WindowRow) (types.Value, error) {
			return w.valueInFrame(w.Frame[0].Len() + w.Frame[1].Len() + w.Frame[2].Len() - 1), nil
		}),
		windowOf("nth_value", takes(element, integer), element, nthValue),
	)
	for name, direction := range map[string]int{"lag": -1, "lead": 1} {
		r.Add(
			windowOf(name, takes(element), element, neighbourValue(direction)),
			windowOf(name, takes(element, integer), element, neighbourValue(direction)),
			windowOf(name, takes(compatible, integer, compatible), compatible, neighbourValue(direction)),
		)
	}
	for _, ranking := range []Function{
		windowOf("rank", nil, types.Int8, counting(func(w *WindowRow) int { return w.Peers.Start })),
		windowOf("dense_rank", nil, types.Int8, counting(func(w *WindowRow) int { return w.Group })),
		windowOf("percent_rank", nil, types.Float8, func(w *WindowRow) (types.Value, error) {
			return types.NewFloat(float64(w.Peers.Start) / float64(max(w.Rows-1, 1))), nil
		}),
		windowOf("cume_dist", nil, types.Float8, func(w *WindowRow) (types.Value, error) {
			return types.NewFloat(float64(w.Peers.End) / float64(w.Rows)), nil
		}),
	} {
		r.Add(ranking, hypothetical(ranking))
	}
}

func windowOf(name string, args []*types.Type, result *types.Type, compute WindowFunction) Function {
	return Function{Name: name, Args: args, Result: result, CalledOnNull: true, Window: compute}
}

// counting turns a number of predecessors into a number from 1.
func counting(before func(*WindowRow) int) WindowFunction {
	return func(w *WindowRow) (types.Value, error) { return types.NewInt(int64(before(w)) + 1), nil }
}

// bucketOfRow gives the earlier buckets the rows that are left over.
func bucketOfRow(w *WindowRow) (types.Value, error) {
	count := w.Args(0)[0]
	if count.IsNull() {
		return types.Null, nil
	}
	if count.Int() <= 0 {
		return types.Null, sqlerr.New(sqlerr.InvalidArgumentForNtile, "argument of ntile must be greater than zero")
	}
	position := int64(w.Position)
	size := int64(w.Rows) / count.Int()
	larger := int64(w.Rows) % count.Int()
	if position < larger*(size+1) {
		return types.NewInt(position/(size+1) + 1), nil
	}
	return types.NewInt((position-larger)/size + 1), nil
}

func neighbourValue(direction int) WindowFunction {
	return func(w *WindowRow) (types.Value, error) {
		args, distance := w.Args(w.Position), 1
		if len(args) > 1 {
			if args[1].IsNull() {
				return types.Null, nil
			}
			distance = int(args[1].Int())
		}
		if position := w.Position + direction*distance; position >= 0 && position < w.Rows {
			return w.Args(position)[0], nil
		}
		if len(args) > 2 {
			return args[2], nil
		}
		return types.Null, nil
	}
}

func nthValue(w *WindowRow) (types.Value, error) {
	n := w.Args(w.Position)[1]
	if n.IsNull() {
		return types.Null, nil
	}
	if n.Int() <= 0 {
		return types.Null, sqlerr.New(sqlerr.InvalidArgumentForNthValue, "argument of nth_value must be greater than zero")
	}
	return w.valueInFrame(int(n.Int()) - 1), nil
}

// valueInFrame returns the first argument at an index of the frame, or NULL outside it.
func (w *WindowRow) valueInFrame(index int) types.Value {
	for _, span := range w.Frame {
		if index >= 0 && index < span.Len() {
			return w.Args(span.Start + index)[0]
		}
		index -= span.Len()
	}
	return types.Null
}
