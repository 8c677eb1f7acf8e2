package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

func (b *builder) aggregate(input rows, by []plan.Column, calls ...plan.AggregateCall) rows {
	n := &plan.Aggregate{Input: input.Node, GroupBy: by, Calls: calls}
	result := rows{Node: n, size: input.size + 1}
	for _, key := range b.references(by) {
		result.order = append(result.order, orderKey{value: key})
	}
	if slices.ContainsFunc(calls, needsWholeGroup) {
		result.Node = b.regroup(input, b.references(by), n).Node
	}
	return result
}

// needsWholeGroup reports whether a call cannot be updated from the changed rows alone.
func needsWholeGroup(call plan.AggregateCall) bool {
	return len(call.OrderBy) > 0 || call.Function.Reversible() == nil && call.Function.Extreme() == 0
}

func (b *builder) references(columns []plan.Column) (refs []*plan.Expr) {
	for _, column := range columns {
		refs = append(refs, b.Reference(column))
	}
	return refs
}

// regroup runs body on one partition at a time. It replaces body's input.
func (b *builder) regroup(input rows, keys []*plan.Expr, body plan.Node) rows {
	partition := &Partition{Columns: slices.Collect(definedBy(input.Node).All()), PositionColumn: b.NewColumn(types.Text).Column}
	*body.Parts().Inputs[0] = partition
	n := &Regroup{Input: input.Node, Keys: keys, Position: input.order.position(), Body: body, Partition: partition, input: input}
	return rows{Node: n, order: orderByPosition(partition.PositionColumn), size: input.size + 1}
}

func (b *builder) window(n *plan.Window) rows { return b.regroup(b.inputOf(n), n.Partition, n) }

func (b *builder) distinct(n *plan.Distinct) rows {
	if !n.KeepsRow {
		return b.aggregate(b.translate(n.Input), n.On)
	}
	firsts := b.regroup(b.translate(n.Input), b.references(n.On), n)
	firsts.Node.(*Regroup).Head.Last = integer(1)
	return firsts
}

// ranksOnly reports whether each of a window's calls depends only on the rows that come before.
func ranksOnly(window *plan.Window) bool {
	return !slices.ContainsFunc(window.Calls, func(call plan.AggregateCall) bool {
		return !slices.Contains([]string{"row_number", "rank", "dense_rank"}, call.Function.Name)
	})
}

// headUnder returns the first rows of each partition that can pass conditions such as "rank <= 3".
func headUnder(n *Regroup, conditions []*plan.Expr) Head {
	window, ok := n.Body.(*plan.Window)
	if !ok || !ranksOnly(window) {
		return Head{}
	}
	for _, call := range window.Calls {
		last := upperBound(call.Column, conditions, definedBy(n))
		switch {
		case last == nil:
		case call.Function.Name == "row_number":
			return Head{Last: last}
		case len(window.Order) > 0:
			return Head{last, plan.SortExprs(window.Order), call.Function.Name == "dense_rank"}
		}
	}
	return Head{}
}

// upperBound returns a value that conditions forbid a column to exceed, or nil. The value reads no table and nothing of own.
func upperBound(column plan.Column, conditions []*plan.Expr, own plan.Columns) *plan.Expr {
	bounds := func(subject *plan.Expr, comparison functions.Comparison, bound *plan.Expr) bool {
		subject = subject.Unlabelled()
		isColumn := subject.Op == plan.ColumnRef && subject.Column == column
		allowsGreater := comparison.Holds(1)
		return isColumn && !allowsGreater && !reads(bound).Intersects(own) && !queriesTables(bound)
	}
	for _, e := range conditions {
		switch {
		case e.Op != plan.Compare:
		case bounds(e.Args[0], e.Comparison, e.Args[1]):
			return e.Args[1]
		case bounds(e.Args[1], e.Comparison.Commuted(), e.Args[0]):
			return e.Args[0]
		}
	}
	return nil
}

// count returns a call that counts the rows for which filter, which may be nil, holds.
func (b *builder) count(filter *plan.Expr) (plan.AggregateCall, *plan.Expr) {
	function, _ := functions.Builtin().Resolve("count", nil) // which is built in
	ref := b.NewColumn(types.Int8)
	return plan.AggregateCall{Column: ref.Column, Function: function, Filter: filter}, ref
}

// setOperation translates INTERSECT and EXCEPT into a union whose rows are counted by side, and repeated as often as the counts say.
func (b *builder) setOperation(n *plan.SetOperation) rows {
	left, right := b.translate(n.Left), b.translate(n.Right)
	if n.Kind == plan.UnionAll {
		return b.union(left, right, n.LeftColumns, n.RightColumns, n.Columns)
	}
	left, yes := b.computed(left, boolean(true))
	right, no := b.computed(right, boolean(false))
	isLeft := b.NewColumn(types.Bool)
	with := func(columns []plan.Column, side *plan.Expr) []plan.Column {
		return append(slices.Clip(columns), side.Column)
	}
	both := b.union(left, right, with(n.LeftColumns, yes), with(n.RightColumns, no), with(n.Columns, isLeft))
	countLeft, lefts := b.count(isLeft)
	countRight, rights := b.count(logic(plan.Not, isLeft))
	countCopies := func(_ *functions.Context, counts []types.Value) (types.Value, error) {
		paired := min(counts[0].Int(), counts[1].Int())
		if n.Kind == plan.IntersectAll {
			return types.NewInt(paired), nil
		}
		return types.NewInt(counts[0].Int() - paired), nil
	}
	groups := b.aggregate(both, n.Columns, countLeft, countRight)
	groups, copies := b.computed(groups, call(types.Int8, countCopies, lefts, rights))
	ordinal := b.NewColumn(types.Int8)
	groups.order = append(groups.order, orderKey{value: ordinal})
	return groups.under(&Repeat{Input: groups.Node, Columns: n.Columns, Copies: copies.Column, Ordinal: ordinal.Column})
}

func (b *builder) union(left, right rows, leftColumns, rightColumns, columns []plan.Column) rows {
	side := func(r rows, isRight bool, columns []plan.Column) (plan.Node, []plan.Column) {
		r, position := b.computed(r, append(order{{value: boolean(isRight)}}, r.order...).position())
		return r.Node, append(slices.Clip(columns), position.Column)
	}
	position := b.NewColumn(types.Text).Column
	n := &plan.SetOperation{Kind: plan.UnionAll, Columns: append(slices.Clip(columns), position)}
	n.Left, n.LeftColumns = side(left, false, leftColumns)
	n.Right, n.RightColumns = side(right, true, rightColumns)
	return rows{n, orderByPosition(position), left.sorted && right.sorted, left.size + right.size + 1}
}
