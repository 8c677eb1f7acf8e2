package plan

import (
	"slices"

	"github.com/eddydb/eddy/sql/schema"
)

// Switches turns parts of the optimizer off. They never change which rows a query has.
type Switches struct{ NoRewrites, NoIndexes bool }

const (
	// MinTableRows is the least that a table is taken to hold. Counts leave out what open
	// transactions have written, and among small tables any plan is quick.
	MinTableRows = 100
	// resizeFactor is how much a table may grow or shrink before its plans are made again.
	resizeFactor = 3
)

// TableSize is a row count on which a plan rests.
type TableSize struct {
	Table *schema.Table
	Rows  int64
}

// Near reports whether a newer count would lead to much the same plan.
func (s TableSize) Near(rows int64) bool {
	then, now := max(s.Rows, MinTableRows), max(rows, MinTableRows)
	return max(then, now) < resizeFactor*min(then, now)
}

// Subplan is the root of an expression's Query. Copies of the expression share it, so it can
// be optimized after they are made.
type Subplan struct {
	Input Node
	// Cached asks for its result to be kept for each value of the outer columns that it reads.
	Cached bool
}

// Lookup yields the rows of Input whose Keys equal Values, in order. Input has the same rows
// throughout the statement, so it can be hashed once for all runs.
type Lookup struct {
	Input        Node
	Keys, Values []*Expr
}

// Parts implements Node.
func (n *Subplan) Parts() Parts { return Parts{Inputs: []*Node{&n.Input}} }

// Parts implements Node.
func (n *Lookup) Parts() Parts {
	return Parts{Inputs: []*Node{&n.Input}, Exprs: slices.Concat(n.Keys, n.Values)}
}
