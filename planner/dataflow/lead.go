package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// leader looks under a TopK for a place to put its Lead: rows whose order decides that
// of all the rows which follow from them. The operators in between then hold and
// watch only what is needed for the first.
type leader struct {
	*builder
	limit *TopK
}

// under returns a copy of node with the Lead in it, or nil. Keys is how the order of node's rows starts.
func (l leader) under(node plan.Node, keys order) plan.Node {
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
		return withInput(&held, l.leftOf(n, keys.before(slices.AppendSeq(n.Parts().Defines, definedBy(n.Right).All())...)))
	}
	return nil
}

// withInput returns a copy of node with another first input, or nil if that is.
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

func (l leader) leftOf(n *Join, keys order) plan.Node {
	left := n.left
	inOwnOrder := len(left.order) > 0 && !slices.ContainsFunc(left.order, func(key orderKey) bool { return !slices.Contains(keys, key) })
	if !inOwnOrder || !Stateless(left.Node) {
		if deeper := l.under(left.Node, keys); deeper != nil {
			return deeper
		}
	}
	if inOwnOrder {
		left.sorted = left.sorted && slices.Equal(keys[:min(len(keys), len(left.order))], left.order)
		left.order = keys
		return l.lead(left)
	}
	if source, ok := left.Node.(*Source); ok {
		if unique := keys.throughPrimaryKey(source.Scan); unique != nil {
			return l.lead(l.reordered(source, unique))
		}
	}
	return nil
}

func (l leader) lead(input rows) plan.Node {
	l.limit.Lead = l.newTopK(input, l.limit.Offset, l.limit.Count)
	l.limit.Lead.Leads = true
	return l.limit.Lead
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

// underRanks puts the Lead under a window of ranks, if the rows are wanted in an order that leaves those as they are.
func (l leader) underRanks(n *Regroup, window *plan.Window, keys order) plan.Node {
	ranking, input := orderBy(window.Order), n.input
	whole := slices.Concat(ranking, input.order)
	meaning, numbered := map[plan.Column]order{n.Partition.Place: whole}, false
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
	return l.lead(input)
}
