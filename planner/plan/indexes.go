package plan

import "github.com/eddydb/eddy/sql/functions"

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

// KeyTest is a condition, other than a comparison, by which an index is searched.
type KeyTest struct {
	// Condition is a call whose arguments are the key column at position Column and a value from outside the row.
	Condition  *Expr
	Column     int
	KeyOnRight bool
	// Exact is set by a method whose search finds only rows that pass. Otherwise they are rechecked.
	Exact bool
}

// Operand returns the argument that is not the key.
func (t KeyTest) Operand() *Expr {
	if t.KeyOnRight {
		return t.Condition.Args[0]
	}
	return t.Condition.Args[1]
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
