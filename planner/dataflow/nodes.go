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
	// Own and Joined divide Filter. The latter read the left row of the Join that probes it.
	Own, Joined []*plan.Expr
	// Route follows from Own. Probe, which may be nil, adds the equalities of Joined.
	Route Route
	Probe *Route
	// Arms, if there are any, stand in for Route, and there is no Probe.
	Arms []Arm
}

// Arm is the rows that one arm of an OR is the first to admit.
type Arm struct {
	Conditions []*plan.Expr
	Route      Route
}

// Route is conditions that can be indexed. A row that breaks them does not qualify.
type Route struct {
	Matches []Match
	// Ranged lies between Lower and Upper or equals one. Any of them may be nil.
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

// Unindexed reports whether a search passes over rows that an index on its matches would spare it.
func (s *Source) Unindexed() bool {
	return len(s.Lookup().Matches) > len(s.Access.Fixed) && !s.Access.Point()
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
	// Probed runs Right, which is a Fixed or leads to one Source.
	Probed Method = iota
	// Held keeps Right's rows by RightKeys.
	Held
	// Branched keeps a whole state of Right for each value of Binding.
	Branched
)

// Join is an inner, left, semi or anti join.
type Join struct {
	Kind        plan.JoinKind
	Left, Right plan.Node
	Method      Method
	// On is left to test of what Right yields for a left row. Matching decides for
	// any two rows, and implies that the keys are equal.
	On, Matching        []*plan.Expr
	LeftKeys, RightKeys []*plan.Expr
	// Binding is the left columns that a Branched Right reads.
	Binding []plan.Column
	// Reverse is an ordinary plan, over Sources, for the left rows that match a right
	// one. Without it they are held, unless Right never changes.
	Reverse plan.Node
	// Mark, unless it is 0, has a semi join yield every left row, and is set to whether that has a match.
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
	// Place is set to the position.
	Place plan.Column
	// Sorted is set if reading Input afresh can stop at the last row that is wanted.
	Sorted bool
	// Lead, which may be nil, is a TopK within Input whose first rows lead to Input's first.
	Lead *TopK
	// Leads is set for such a one. It skips nothing, and yields more whenever its rows prove too few.
	Leads bool
	// sortedBy is the first key, or nil, if an index on that would make it so.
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

// Head is the rows of a partition that can matter: all, or those whose rank is at most Last.
type Head struct {
	Last *plan.Expr // may be nil
	// Rows tie if they agree on Peers. Without any, none do.
	Peers []*plan.Expr
	// Dense is set if ties leave no gap in the ranks.
	Dense bool
}

// Partition is the rows of one partition of a Regroup, with each position in Place.
type Partition struct {
	Columns []plan.Column
	Place   plan.Column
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
	return plan.Parts{Inputs: []*plan.Node{&n.Input}, Exprs: []*plan.Expr{n.Position, n.Offset, n.Count}, Defines: []plan.Column{n.Place}}
}

// Parts implements plan.Node.
func (n *Regroup) Parts() plan.Parts {
	parts := n.Body.Parts()
	parts.Inputs, parts.Defines = []*plan.Node{&n.Input}, append(slices.Clip(parts.Defines), n.Partition.Place)
	parts.Exprs = append(slices.Concat(parts.Exprs, n.Keys), n.Position)
	return parts
}

// Parts implements plan.Node.
func (n *Partition) Parts() plan.Parts {
	return plan.Parts{Defines: append(slices.Clip(n.Columns), n.Place)}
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
