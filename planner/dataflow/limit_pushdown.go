package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// limitPusher pushes a LIMIT down. It looks under a TopK for an input whose order decides the order of the result, and puts a
// second TopK there. The operators in between then hold and watch only what the first rows of the result need.
type limitPusher struct {
	*builder
	limit *TopK
}

// under returns a copy of node with the limit pushed into it, or nil if it cannot be. The order of node's rows starts with keys.
func (l limitPusher) under(node plan.Node, keys order) plan.Node {
	switch n := node.(type) {
	case *plan.Filter:
		return withInput(n, l.under(n.Input, keys))
	case *plan.Project:
		return withInput(n, l.under(n.Input, keys.beforeProject(n)))
	case *plan.Aggregate:
		return withInput(n, l.under(n.Input, keys.before(n.Parts().Defines...)))
	case *Regroup:
		switch body := n.Body.(type) {
		case *plan.Aggregate:
			return withInput(n, l.under(n.Input, keys.before(n.Parts().Defines...)))
		case *plan.Window:
			if len(n.Keys) == 0 && ranksOnly(body) {
				return withInput(n, l.underRanks(n, body, keys))
			}
		}
	case *Join:
		held := *n
		held.Reverse = nil
		notFromLeft := slices.AppendSeq(n.Parts().Defines, definedBy(n.Right).All())
		return withInput(&held, l.leftOf(n, keys.before(notFromLeft...)))
	}
	return nil
}

// withInput returns a copy of node with another first input, or nil if input is nil.
func withInput[N any, P interface {
	*N
	plan.Node
}](node P, input plan.Node) plan.Node {
	if input == nil {
		return nil
	}
	copied := P(new(*node))
	*copied.Parts().Inputs[0] = input
	return copied
}

// leftOf pushes the limit into a join's left input.
func (l limitPusher) leftOf(n *Join, keys order) plan.Node {
	left := n.left
	if servesPolicy(n.Right) {
		keys = keys.upTo(l.showingRowsOf(left.Node))
	}
	inOwnOrder := len(left.order) > 0 && !slices.ContainsFunc(left.order, func(key orderKey) bool { return !slices.Contains(keys, key) })
	if !inOwnOrder || !Stateless(left.Node) {
		if deeper := l.under(left.Node, keys); deeper != nil {
			return deeper
		}
	}
	if inOwnOrder {
		left.sorted = left.sorted && slices.Equal(keys[:min(len(keys), len(left.order))], left.order)
		left.order = keys
		return l.innerLimit(left)
	}
	if source, ok := left.Node.(*Source); ok {
		if unique := keys.throughPrimaryKey(source.Scan); unique != nil {
			return l.innerLimit(l.reordered(source, unique))
		}
	}
	return nil
}

func (l limitPusher) innerLimit(input rows) plan.Node {
	l.limit.InnerLimit = l.newTopK(input, l.limit.Offset, l.limit.Count)
	l.limit.InnerLimit.IsInner = true
	return l.limit.InnerLimit
}

// reordered reads a table by an index that has the order, if there is one.
func (b *builder) reordered(source *Source, keys order) rows {
	sort := &plan.Sort{Input: b.logical(source)}
	for _, key := range keys {
		sort.Keys = append(sort.Keys, plan.SortKey{Expr: key.value, Descending: key.descending, NullsFirst: key.nullsLow != key.descending})
	}
	if limit, ok := b.Node(&plan.Limit{Input: sort, Offset: integer(0), Count: integer(1)}).(*plan.Limit); ok {
		if scan, ok := limit.Input.(*plan.Scan); ok {
			return rows{Node: b.newSource(scan, nil), order: keys, sorted: true}
		}
	}
	return rows{Node: source, order: keys}
}

// underRanks pushes the limit under a window of ranking functions, if reading in the wanted order leaves the ranks unchanged.
func (l limitPusher) underRanks(n *Regroup, window *plan.Window, keys order) plan.Node {
	ranking := orderBy(window.Order)
	input := n.input
	whole := slices.Concat(ranking, input.order)
	meaning := map[plan.Column]order{n.Partition.PositionColumn: whole} // what sorting by each of the window's columns amounts to
	numbered := false
	for _, call := range window.Calls {
		meaning[call.Column] = ranking
		if call.Function.Name == "row_number" {
			meaning[call.Column] = whole
			numbered = true
		}
	}
	var wanted order
	for _, key := range keys {
		if meant, ok := meaning[key.column()]; ok && !key.descending {
			wanted = append(wanted, meant...)
		} else {
			wanted = append(wanted, key)
		}
	}
	wanted = wanted.before(n.Parts().Defines...).distinct()
	ranking = ranking.distinct()
	whole = whole.distinct()
	unchanged := wanted.startsWith(whole)
	if !wanted.startsWith(ranking) || numbered && !unchanged || len(slices.Concat(wanted, whole).distinct()) > len(wanted) {
		return nil
	}
	input.order = wanted
	input.sorted = input.sorted && unchanged
	return l.innerLimit(input)
}
