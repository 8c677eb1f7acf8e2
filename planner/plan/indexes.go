package plan

import "slices"

// IsKey reports whether e is a column of the index at a position.
func (n *Scan) IsKey(index, column int, e *Expr) bool {
	e = e.Unlabelled()
	if id := n.Table.Indexes[index].Columns[column].ID; id != 0 {
		return e.Op == ColumnRef && e.Column == n.Columns[n.Table.Ordinal(id)]
	}
	return n.Same(n.Indexes[index].Keys[column].Unlabelled(), e)
}

// Holds reports whether the index at a position has every row that conditions admit.
func (n *Scan) Holds(index int, conditions []*Expr) bool {
	return n.Indexes == nil || !slices.ContainsFunc(n.Indexes[index].Where, func(required *Expr) bool {
		return !slices.ContainsFunc(conditions, func(known *Expr) bool { return n.implies(known, required) })
	})
}

func (n *Scan) implies(known, required *Expr) bool {
	if required.Op == Not && required.Args[0].Op == IsNull && known.Op == Compare {
		tested := required.Args[0].Args[0].Unlabelled()
		return n.Same(known.Args[0].Unlabelled(), tested) || n.Same(known.Args[1].Unlabelled(), tested)
	}
	return n.Same(known, required)
}
