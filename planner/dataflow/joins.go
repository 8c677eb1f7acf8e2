package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

func (b *builder) plannedJoin(n *plan.Join) rows {
	left, right := b.translate(n.Left), b.translate(n.Right)
	nested, on := split(append(equalities(n.LeftKeys, n.RightKeys), n.On...), queriesTables)
	switch {
	case n.Kind == plan.InnerJoin:
		return b.filter(b.join(n.Kind, left, right, on), nested)
	case n.Kind != plan.FullJoin && nested != nil:
		return b.join(n.Kind, left, b.filter(b.restricted(right, on), nested), nil)
	case n.Kind != plan.FullJoin:
		return b.join(n.Kind, left, right, on)
	case nested != nil:
		return b.refuse("a FULL JOIN has a subquery in its condition")
	}
	return b.fullJoin(left, right, on)
}

// restricted applies conditions to right: in its Source, if that is all that it is.
func (b *builder) restricted(right rows, on []*plan.Expr) rows {
	if source, ok := right.Node.(*Source); ok && !slices.ContainsFunc(on, b.showingRowsOf(source)) {
		scan := *source.Scan
		scan.Filter = slices.Concat(scan.Filter, on)
		right.Node = b.newSource(&scan, nil)
		return right
	}
	return b.filter(right, on)
}

// fullJoin is the left join, and then the right rows without a match.
func (b *builder) fullJoin(left, right rows, on []*plan.Expr) rows {
	leftColumns := slices.Collect(definedBy(left).All())
	rightColumns := slices.Collect(definedBy(right).All())
	unmatched, padding := b.computed(b.join(plan.AntiJoin, right, left, on), null(types.Unknown))
	columns := slices.Concat(leftColumns, rightColumns)
	padded := append(slices.Repeat([]plan.Column{padding.Column}, len(leftColumns)), rightColumns...)
	return b.union(b.join(plan.LeftJoin, left, right, on), unmatched, columns, padded, columns)
}

func (b *builder) join(kind plan.JoinKind, left, right rows, on []*plan.Expr) rows {
	j := &Join{Kind: kind, Left: left.Node, Right: right.Node, On: on, Matching: on, left: left}
	leftColumns := definedBy(left.Node)
	binding := plan.UsageOfNode(right.Node).Free().Intersection(leftColumns)
	if !b.probe(j, leftColumns, !binding.Empty()) {
		j.Method = Held
		j.Binding = slices.Collect(binding.All())
		if j.Binding != nil {
			j.Method = Correlated
		}
	}
	if j.Method != Correlated {
		j.findKeys(leftColumns)
		_, fixed := j.Right.(*Fixed)
		if fixed && binding.Empty() && j.LeftKeys != nil {
			j.Method = Held
		} else if !fixed && Stateless(j.Left) {
			j.Reverse = b.reverse(j)
		}
	}
	if kind == plan.SemiJoin || kind == plan.AntiJoin {
		right.order = nil
		right.sorted = true
	}
	return rows{j, slices.Concat(left.order, right.order), left.sorted && right.sorted, left.size + right.size + 1}
}

// probe makes j look its right rows up in their table. It reports false, and leaves j alone, if that is impossible or useless.
func (b *builder) probe(j *Join, left plan.Columns, correlated bool) bool {
	if _, fixed := j.Right.(*Fixed); fixed {
		return true
	}
	var source *Source
	var on []*plan.Expr
	var rebuild func(plan.Node) plan.Node
	rebuild = func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *Source:
			scan := *n.Scan
			above, inScan := split(j.On, reading(definedBy(j.Right).Without(definedBy(n))))
			late, inScan := split(inScan, b.showingRowsOf(n))
			scan.Filter = slices.Concat(inScan, scan.Filter)
			if len(inScan) > 0 {
				scan.Access = b.lookupAccess(scan)
			}
			source = b.newSource(&scan, left)
			on = slices.Concat(on, above, late)
			return source
		case *plan.Filter:
			joined, own := split(n.Conditions, reading(left))
			on = append(on, joined...)
			return &plan.Filter{Input: rebuild(n.Input), Conditions: own}
		case *plan.Project:
			if !reads(n.Exprs...).Intersects(left) {
				return &plan.Project{Input: rebuild(n.Input), Columns: n.Columns, Exprs: n.Exprs}
			}
		}
		return nil
	}
	right := rebuild(j.Right)
	if source == nil || source.Probe == nil && !correlated {
		return false
	}
	j.Right = right
	j.On = on
	j.Matching = slices.Concat(source.Joined, on)
	return true
}

// lookupAccess returns an index lookup by the join conditions that the optimizer meant for a hash table. It returns
// the scan's present access unless the lookup, too, reads rows in the order of the primary key.
func (b *builder) lookupAccess(scan plan.Scan) plan.Access {
	old := scan.Access
	if old.Index.ID != scan.Table.Primary().ID || old.Reverse || len(old.Fixed) > 0 {
		return old
	}
	planned, ok := b.Node(b.logical(&Source{Scan: &scan, Own: slices.Clone(scan.Filter)})).(*plan.Scan)
	if !ok {
		return old
	}
	lookup := planned.Access
	if len(lookup.Fixed) == 0 || slices.ContainsFunc(lookup.Fixed, plan.KeyValues.Several) {
		return old
	}
	if !indexing.InPrimaryKeyOrder(scan.Table, lookup) {
		return old
	}
	return lookup
}

// findKeys sets LeftKeys and RightKeys from the equalities between the two sides.
func (n *Join) findKeys(leftColumns plan.Columns) {
	readsLeft, readsRight := reading(leftColumns), reading(definedBy(n.Right))
	for _, e := range n.Matching {
		if e.Op != plan.Compare || e.Comparison != functions.Equal {
			continue
		}
		for i, left := range e.Args {
			right := e.Args[1-i]
			if readsLeft(left) && !readsRight(left) && readsRight(right) && !readsLeft(right) {
				n.LeftKeys = append(n.LeftKeys, left)
				n.RightKeys = append(n.RightKeys, right)
			}
		}
	}
}

// reverse plans a search for the left rows that match a right row. It returns nil if holding the left rows in memory is better.
func (b *builder) reverse(j *Join) plan.Node {
	late, early := split(j.Matching, b.showingRowsOf(j.Left))
	if servesPolicy(j.Right) { // the conditions are then a policy's own
		late, early = nil, j.Matching
	}
	search := filtered(b.withSources(b.Node(&plan.Filter{Input: b.logical(j.Left), Conditions: early})), late)
	if j.LeftKeys != nil && !keyedBy(search, definedBy(j.Right)) {
		return nil
	}
	return search
}

// logical returns a copy of a stateless tree as the binder would have written it.
func (b *builder) logical(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *Source:
		scan := *n.Scan
		scan.Filter = nil
		scan.Access = plan.Access{Index: scan.Table.Primary()}
		return &plan.Filter{Input: &scan, Conditions: n.Own}
	case *plan.Filter:
		return &plan.Filter{Input: b.logical(n.Input), Conditions: n.Conditions}
	case *plan.Project:
		return &plan.Project{Input: b.logical(n.Input), Columns: n.Columns, Exprs: n.Exprs}
	case *plan.SetOperation:
		union := *n
		union.Left = b.logical(n.Left)
		union.Right = b.logical(n.Right)
		return &union
	case *Join:
		right := b.logical(n.Right)
		if n.Mark != 0 {
			matched := logic(plan.Exists)
			matched.Query = b.withSources(b.Node(&plan.Filter{Input: right, Conditions: n.Matching}))
			return &plan.Project{Input: b.logical(n.Left), Columns: []plan.Column{n.Mark}, Exprs: []*plan.Expr{matched}}
		}
		loop := plan.UsageOfNode(right).Free().Intersects(definedBy(n.Left))
		return &plan.Join{Kind: n.Kind, Left: b.logical(n.Left), Right: right, On: n.Matching, Loop: loop}
	}
	return node
}

// withSources replaces the scans in an optimized tree with Sources.
func (b *builder) withSources(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		return b.newSource(n, nil)
	case *plan.Lookup:
		if _, ok := n.Input.(*plan.Scan); ok {
			return b.withSources(b.withoutLookup(n))
		}
	}
	for _, input := range node.Parts().Inputs {
		*input = b.withSources(*input)
	}
	return node
}

// keyedBy reports whether a search finds its rows by equality with some of columns.
func keyedBy(node plan.Node, columns plan.Columns) bool {
	switch n := node.(type) {
	case *Source:
		return slices.ContainsFunc(n.Route.Matches, func(m Match) bool { return reads(m.Values...).Intersects(columns) })
	case *plan.SetOperation:
		return keyedBy(n.Left, columns) && keyedBy(n.Right, columns)
	}
	return slices.ContainsFunc(node.Parts().Inputs, func(input *plan.Node) bool { return keyedBy(*input, columns) })
}
