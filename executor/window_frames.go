package executor

import (
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// The sides of a frame. Each is also what turns the position of a row on that
// edge into the bound of a Span.
const (
	startSide = 0
	endSide   = 1
)

func (p *partition) evaluateOffsets(f *frame) error {
	for side, name := range [...]string{startSide: "starting", endSide: "ending"} {
		if p.offsets[side] == nil {
			continue
		}
		v, err := p.offsets[side](f)
		switch {
		case err != nil:
			return err
		case v.IsNull():
			return sqlerr.New(sqlerr.NullValueNotAllowed, "frame %s offset must not be null", name)
		case p.Frame.Unit != plan.Range && v.Int() < 0:
			return sqlerr.New(sqlerr.InvalidPrecedingOrFollowing, "frame %s offset must not be negative", name)
		}
		p.distances[side] = v
	}
	return nil
}

// framer finds the frame of each row of a partition in turn.
type framer struct {
	*partition
	context *functions.Context
	// reached is where each edge of a RANGE was for the last row. It never moves back.
	reached [2]int
}

// locate sets w.Frame.
func (r *framer) locate(w *functions.WindowRow) error {
	start, err := r.edge(w, &r.Frame.Start, startSide)
	if err != nil {
		return err
	}
	end, err := r.edge(w, &r.Frame.End, endSide)
	end = max(start, end)
	within := func(from, to int) functions.Span {
		return functions.Span{Start: min(max(from, start), end), End: min(max(to, start), end)}
	}
	switch r.Frame.Exclude {
	case plan.ExcludeNothing:
		w.Frame = functions.Frame{within(start, end)}
	case plan.ExcludeCurrentRow:
		w.Frame = functions.Frame{within(start, w.Position), within(w.Position+1, end)}
	case plan.ExcludeGroup:
		w.Frame = functions.Frame{within(start, w.Peers.Start), within(w.Peers.End, end)}
	case plan.ExcludeTies:
		w.Frame = functions.Frame{within(start, w.Peers.Start), within(w.Position, w.Position+1), within(w.Peers.End, end)}
	}
	return err
}

func (r *framer) edge(w *functions.WindowRow, edge *plan.FrameEdge, side int) (int, error) {
	sign := 1
	if edge.Preceding {
		sign = -1
	}
	if edge.Unbounded {
		return side * w.Rows, nil
	}
	if edge.Order != nil {
		return r.rangeEdge(w, edge.Order, side, sign)
	}
	distance := sign * int(min(r.distances[side].Int(), int64(w.Rows))) // 0 for the current row
	if r.Frame.Unit == plan.Rows {
		return min(max(w.Position+distance+side, 0), w.Rows), nil
	}
	return r.groupStart(w.Group + distance + side), nil
}

// rangeEdge passes the rows that sort before the edge and, at the end, those on it.
func (r *framer) rangeEdge(w *functions.WindowRow, compare functions.RangeOrder, side, sign int) (int, error) {
	direction := 1
	current := r.rows.At(w.Position)
	if r.Order[0].Descending {
		direction = -1
	}
	for ; w.Position == w.Peers.Start && r.reached[side] < w.Rows; r.reached[side]++ {
		row := r.rows.At(r.reached[side])
		order := compareKeys(r.sortKeys, row, current)
		if !row[0].IsNull() && !current[0].IsNull() {
			ascending, err := compare(r.context, row[0], current[0], r.distances[side], sign*direction)
			if err != nil {
				return 0, err
			}
			order = ascending * direction
		}
		if order >= side {
			break
		}
	}
	return r.reached[side], nil
}
