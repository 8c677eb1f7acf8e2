package plan

import (
	"slices"

	"github.com/eddydb/eddy/sql/functions"
)

// Window adds the columns of Calls to each row. Its input must have the rows of a
// partition together and sorted by Order, and it keeps that order.
type Window struct {
	Input Node
	WindowSpec
	// Calls are of window functions, or of aggregates with at most a Filter.
	Calls []AggregateCall
}

// WindowSpec is what an OVER clause says.
type WindowSpec struct {
	Partition []*Expr
	Order     []SortKey
	Frame     Frame
}

// Frame is the rows of its partition that a row's aggregates see.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameEdge
	Exclude    FrameExclusion
}

// FrameUnit is what the edges of a frame are measured in.
type FrameUnit uint8

// The units.
const (
	Range FrameUnit = iota
	Rows
	Groups
)

// FrameEdge is one end of a frame. It is the current row if nothing is set.
type FrameEdge struct {
	Unbounded bool
	// Offset reads no column of the input. It is counted backwards if Preceding.
	Offset    *Expr
	Preceding bool
	// Order applies the Offset of a Range.
	Order functions.RangeOrder
}

// FrameExclusion is the rows around the current one that a frame leaves out.
type FrameExclusion uint8

// The exclusions.
const (
	ExcludeNothing FrameExclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

// Keys returns the expressions of PARTITION BY and then of ORDER BY.
func (s *WindowSpec) Keys() []*Expr { return slices.Concat(s.Partition, SortExprs(s.Order)) }

// PartitionColumns returns the columns that have one value in a partition.
func (s *WindowSpec) PartitionColumns() (columns Columns) {
	for _, e := range s.Partition {
		if e.Op == ColumnRef && e.Deterministic() {
			columns.Add(e.Column)
		}
	}
	return columns
}

// Exprs returns the keys and the frame's offsets.
func (s *WindowSpec) Exprs() []*Expr {
	return slices.DeleteFunc(append(s.Keys(), s.Frame.Start.Offset, s.Frame.End.Offset), func(e *Expr) bool { return e == nil })
}

// Parts implements Node.
func (n *Window) Parts() Parts {
	parts := (&Aggregate{Calls: n.Calls}).Parts()
	return Parts{Inputs: []*Node{&n.Input}, Exprs: append(parts.Exprs, n.Exprs()...), Defines: parts.Defines}
}
