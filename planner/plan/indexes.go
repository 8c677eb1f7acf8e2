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
