package expr

import (
	"slices"

	"github.com/eddydb/eddy/planner/bind/build"
	"github.com/eddydb/eddy/planner/bind/collate"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
)

// withPrefixBounds adds to a filter the ranges that its tests such as
// LIKE 'abc%' imply, so that an index can serve them.
func (b *Binder) withPrefixBounds(filter *plan.Expr) *plan.Expr {
	conditions := filter.Conjuncts()
	var bounds []*plan.Expr
	for _, e := range conditions {
		if e.Op == plan.Call {
			bounds = append(bounds, b.prefixBounds(e)...)
		}
	}
	if bounds == nil {
		return filter
	}
	return plan.NewExpr(plan.And, types.Bool, append(conditions, bounds...)...)
}

func (b *Binder) prefixBounds(test *plan.Expr) []*plan.Expr {
	lower, upper := functions.PrefixBounds(test.Function)
	if lower == nil || !b.readsIndexedColumn(test.Args[0]) || !build.IsImmutable(test.Args[0]) {
		return nil
	}
	pattern := test.Args[1]
	if !b.mayHavePrefix(pattern, lower) {
		return nil
	}
	byBytes := plan.Collation{Name: types.CCollation} // in a language's order, the strings with one prefix are not together
	bound := func(comparison functions.Comparison, f *functions.Function) *plan.Expr {
		limit := plan.NewExpr(plan.Call, types.Text, pattern)
		limit.Function = f
		limit.Collation = byBytes
		e := plan.NewExpr(plan.Compare, types.Bool, collate.With(test.Args[0], byBytes), limit)
		e.Comparison = comparison
		return e
	}
	return []*plan.Expr{bound(functions.GreaterOrEqual, lower), bound(functions.Less, upper)}
}

// readsIndexedColumn reports whether e is a column that an index reads, or a function of one alone.
func (b *Binder) readsIndexedColumn(e *plan.Expr) bool {
	for (e.Op == plan.Relabel || e.Op == plan.Call) && len(e.Args) == 1 {
		e = e.Args[0]
	}
	from := b.Origins[e.Column]
	return e.Op == plan.ColumnRef && from.Scan != nil && slices.ContainsFunc(from.Scan.Table.Indexes, func(index schema.Index) bool {
		return index.Reads(from.Scan.Table.Columns[from.Ordinal].ID)
	})
}

// mayHavePrefix judges a pattern by how it starts. It pins a literal, since a
// plan that suits 'abc%' does not suit '%abc'.
func (b *Binder) mayHavePrefix(pattern *plan.Expr, prefixOf *functions.Function) bool {
	switch pattern = pattern.Unlabelled(); pattern.Op {
	case plan.Param:
		return true
	case plan.Const, plan.Literal:
		if pattern.Op == plan.Literal {
			b.Pin(pattern)
		}
		if pattern.Value.IsNull() {
			return false
		}
		prefix, err := prefixOf.Scalar(nil, []types.Value{pattern.Value})
		return err == nil && prefix.Str() != ""
	case plan.Call:
		name := pattern.Function.Name
		return (name == "||" || name == "like_escape" || name == "lower" || name == "upper") && pattern.Args[0].Type == types.Text &&
			isFixed(pattern) && b.mayHavePrefix(pattern.Args[0], prefixOf)
	}
	return false
}

// isFixed reports whether e is made only of constants, parameters and immutable calls.
func isFixed(e *plan.Expr) bool {
	switch e.Op {
	case plan.Const, plan.Literal, plan.Param:
		return true
	case plan.Relabel, plan.Call:
		return (e.Function == nil || e.Function.Volatility == functions.Immutable) &&
			!slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !isFixed(arg) })
	}
	return false
}
