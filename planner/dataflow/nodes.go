package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// A Flow is made of the operators below, and of plan.Filter, plan.Project, a
// plan.SetOperation that is UnionAll, and a plan.Aggregate whose calls can all be undone.

// Source is a table's rows, and the changes to them.
type Source struct {
	*plan.Scan
	// Filter is split into Joined, which reads the left row of the Join that probes the Source, and Own, which does not.
	Own, Joined []*plan.Expr
	// Route is derived from Own. Probe, which may be nil, adds the equalities of Joined.
	Route Route
	Probe *Route
	// Arms, if there are any, are used in place of Route, and there is no Probe.
	Arms []Arm
}

// Arm is one branch of an OR. It admits the rows that no earlier branch does, so that no row arrives twice.
type Arm struct {
	Conditions []*plan.Expr
	Route      Route
}

// Route holds the conditions by which a changed row finds the queries that it may affect. A row that fails them does not qualify.
type Route struct {
	Matches []Match
	// Ranged is a column whose value is between Lower and Upper, inclusive. Any of the three may be nil.
	Ranged, Lower, Upper *plan.Expr
}

// Match says that Key, which depends on a row alone, has one of Values.
type Match struct {
	Key    *plan.Expr
	Values plan.KeyValues
}

// Lookup returns the narrowest route to the rows of one search.
func (s *Source) Lookup() *Route {
	if s.Probe != nil {
		return s.Probe
	}
	return &s.Route
}

// Unindexed reports whether a search has equalities that no index serves.
func (s *Source) Unindexed() bool {
	served := len(s.Access.Fixed)
	for _, test := range s.Access.Tests {
		served += len(test.Scope)
		if test.Operator == "=" {
			served++
		}
	}
	return len(s.Lookup().Matches) > served && !s.Access.Point()
}

// Fixed is rows that no commit changes. Ordinal, unless it is 0, counts them.
type Fixed struct {
	Rows    plan.Node
	Ordinal plan.Column
	parts   plan.Parts
}

// Buffer reads all of its input before it yields a row, since another part of the
// Flow uses the same columns.
type Buffer struct{ Input plan.Node }

// Method is how a join finds the right rows for a left one.
type Method uint8

// The methods.
const (
	// Probed runs Right for each left row. Right is a Fixed, or reads one Source.
	Probed Method = iota
	// Held keeps Right's rows in memory, by RightKeys.
	Held
	// Correlated maintains a separate state of a correlated Right for each value of Binding.
	Correlated
)

// Join is an inner, left, semi or anti join.
type Join struct {
	Kind        plan.JoinKind
	Left, Right plan.Node
	Method      Method
	// Matching is the whole join condition. On is the part of it that Right does not test by itself.
	On, Matching []*plan.Expr
	// LeftKeys and RightKeys are equal for any rows that match.
	LeftKeys, RightKeys []*plan.Expr
	// Binding is the left columns that a Correlated Right reads.
	Binding []plan.Column
	// Reverse is an ordinary plan, over Sources, that finds the left rows which match a right row.
	// Without it the left rows are kept in memory, unless Right never changes.
	Reverse plan.Node
	// Mark, unless it is 0, makes this a mark join: it returns every left row, and sets Mark to whether the row has a match.
	Mark plan.Column

	left rows
}

// HoldsLeft reports whether the left rows are kept in memory.
func (n *Join) HoldsLeft() bool {
	_, fixed := n.Right.(*Fixed)
	return n.Reverse == nil && !fixed
}

// TopK skips Offset rows, by Position, and yields Count. A NULL does neither.
type TopK struct {
	Input                   plan.Node
	Position, Offset, Count *plan.Expr
	// PositionColumn is the column that is set to each row's position.
	PositionColumn plan.Column
	// Sorted is set if Input returns its rows in order, so that reading can stop at the last row that is wanted.
	Sorted bool
	// InnerLimit, which may be nil, is this limit pushed down: a TopK within Input, from whose first rows Input's first rows come.
	InnerLimit *TopK
	// Leads is set for such a pushed-down TopK. It skips nothing, and returns more rows whenever the outer one has too few.
	IsInner bool
	// sortedBy is the first sort key if Input is not Sorted, or nil. An index on it would help.
	sortedBy *plan.Expr
}

// Regroup holds its input by Keys and Position, and runs Body anew on each partition that changes.
type Regroup struct {
	Input    plan.Node
	Keys     []*plan.Expr
	Position *plan.Expr
	Head     Head
	// Body is one of the executor's operators, whose input is Partition.
	Body      plan.Node
	Partition *Partition

	input rows
}

// Head limits a partition to the rows that can affect the result: those whose rank is at most Last, or all if that is nil.
type Head struct {
	Last *plan.Expr
	// Rows tie if they agree on Peers. Without any, none do.
	Peers []*plan.Expr
	// Dense is set if ties leave no gap in the ranks.
	Dense bool
}

// Partition is the rows of one partition of a Regroup, with each row's position in PositionColumn.
type Partition struct {
	Columns        []plan.Column
	PositionColumn plan.Column
}

// Repeat yields each row as often as its column Copies says, and counts the copies in Ordinal.
type Repeat struct {
	Input plan.Node
	// Columns tell the rows of Input apart.
	Columns         []plan.Column
	Copies, Ordinal plan.Column
}

// Parts implements plan.Node. The optimizer is not to look inside.
func (n *Fixed) Parts() plan.Parts { return n.parts }

// Parts implements plan.Node.
func (n *Buffer) Parts() plan.Parts { return plan.Parts{Inputs: []*plan.Node{&n.Input}} }

// Parts implements plan.Node.
func (n *Join) Parts() plan.Parts {
	parts := plan.Parts{Inputs: []*plan.Node{&n.Left, &n.Right}, Exprs: n.Matching}
	if n.Mark != 0 {
		parts.Defines = []plan.Column{n.Mark}
	}
	return parts
}

// Parts implements plan.Node.
func (n *TopK) Parts() plan.Parts {
	return plan.Parts{
		Inputs:  []*plan.Node{&n.Input},
		Exprs:   []*plan.Expr{n.Position, n.Offset, n.Count},
		Defines: []plan.Column{n.PositionColumn},
	}
}

// Parts implements plan.Node.
func (n *Regroup) Parts() plan.Parts {
	parts := n.Body.Parts()
	parts.Inputs = []*plan.Node{&n.Input}
	parts.Defines = append(slices.Clip(parts.Defines), n.Partition.PositionColumn)
	parts.Exprs = append(slices.Concat(parts.Exprs, n.Keys), n.Position)
	return parts
}

// Parts implements plan.Node.
func (n *Partition) Parts() plan.Parts {
	return plan.Parts{Defines: append(slices.Clip(n.Columns), n.PositionColumn)}
}

// Parts implements plan.Node.
func (n *Repeat) Parts() plan.Parts {
	return plan.Parts{Inputs: []*plan.Node{&n.Input}, Reads: []plan.Column{n.Copies}, Defines: []plan.Column{n.Ordinal}}
}

// Stateless reports whether node holds no rows, and so can be read afresh at any time.
func Stateless(node plan.Node) bool {
	switch n := node.(type) {
	case *Source, *Fixed, *plan.Filter, *plan.Project, *plan.SetOperation:
	case *Join:
		if n.Method != Probed || n.HoldsLeft() {
			return false
		}
	default:
		return false
	}
	return !slices.ContainsFunc(node.Parts().Inputs, func(input *plan.Node) bool { return !Stateless(*input) })
}
