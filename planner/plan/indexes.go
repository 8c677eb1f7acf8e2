package plan

import (
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

// Prover compares expressions. Package predicate implements it.
type Prover interface {
	Same(x, y *Expr) bool
	Implies(known, required []*Expr) bool
}

// KeyLimit is a condition on an expression over a scan's row, by values from outside it.
type KeyLimit struct {
	Subject    *Expr
	Comparison functions.Comparison
	Values     KeyValues
}

// KeyTest is a condition by which an inverted index is searched. It is either an OR, which has Arms, or a test of one key column.
type KeyTest struct {
	Condition *Expr

	// The key at position Column of Index must stand in Operator to any of Operands, which come from outside the row.
	Index    *schema.Index
	Column   int
	Operator string
	Operands KeyValues
	// Scope, if not nil, has the values of the other columns within which the index holds this one.
	Scope []*Expr

	// Arms has the tests of each arm. Partial is set if an arm has other conditions too.
	Arms    [][]KeyTest
	Partial bool
}

// IsBound reports whether the test is a comparison other than equality.
func (t KeyTest) IsBound() bool { return t.Condition.Op == Compare && t.Operator != "=" }

// EachTest yields the tests of key columns, also those within an OR.
func (a *Access) EachTest(yield func(KeyTest) bool) { eachTest(a.Tests, yield) }

func eachTest(tests []KeyTest, yield func(KeyTest) bool) bool {
	for _, test := range tests {
		if test.Arms == nil && !yield(test) {
			return false
		}
		for _, arm := range test.Arms {
			if !eachTest(arm, yield) {
				return false
			}
		}
	}
	return true
}

// Limits returns what conditions say that an index could serve.
func (n *Scan) Limits(conditions []*Expr) (limits []KeyLimit) {
	own := Columns{}.With(n.Columns...)
	note := func(subject *Expr, comparison functions.Comparison, values ...*Expr) {
		if usage := UsageOf(values...); !usage.Volatile() && !usage.Free().Intersects(own) {
			limits = append(limits, KeyLimit{subject, comparison, values})
		}
	}
	for _, e := range conditions {
		switch e.Op {
		case Compare:
			note(e.Args[0], e.Comparison, e.Args[1])
			note(e.Args[1], e.Comparison.Commuted(), e.Args[0])
		case In:
			note(e.Args[0], functions.Equal, e.Args[1:]...)
		case IsNull:
			note(e.Args[0], functions.Equal)
		}
	}
	return limits
}

// IsKey reports whether e is a column of the index at a position.
func (n *Scan) IsKey(index, column int, e *Expr) bool {
	e = e.Unlabelled()
	if id := n.Table.Indexes[index].Columns[column].ID; id != 0 {
		return e.Op == ColumnRef && e.Column == n.Columns[n.Table.Ordinal(id)]
	}
	return n.Prover.Same(n.Indexes[index].Keys[column], e)
}

// Holds reports whether the index at a position has every row that conditions admit.
func (n *Scan) Holds(index int, conditions []*Expr) bool {
	return n.Table.Indexes[index].Where == nil || n.Prover.Implies(conditions, n.Indexes[index].Where)
}

// IsSortKey is IsKey for an expression that must also sort as the index does.
func (n *Scan) IsSortKey(index, column int, e *Expr) bool {
	return n.IsKey(index, column, e) && n.Table.KeyOrder(n.Table.Indexes[index].Columns[column]) == e.Order()
}
