package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/types"
	"github.com/eddydb/eddy/storage"
)

func (b *builder) scan(n *plan.Scan) rows {
	if n.Table.WrittenByServer() {
		return b.refuse("it reads %s, which the server writes", n.Table.Label())
	}
	n.Guards = 0 // the optimizer has left it no condition that could show a hidden row
	own := definedBy(n)
	// A subquery that does not read the row is evaluated first, so that its value can be looked up in an index.
	after, before := split(n.Filter, func(condition *plan.Expr) (dependent bool) {
		plan.Walk([]*plan.Expr{condition}, func(e *plan.Expr) {
			dependent = dependent || e.Query != nil && readsTables(e.Query) && reads(e).Intersects(own)
		})
		return dependent
	})
	n.Filter = before
	if !slices.ContainsFunc(before, queriesTables) {
		return b.filter(b.source(n), after)
	}
	values := b.subqueries(b.unit(), before)
	return b.filter(b.join(plan.InnerJoin, values, b.source(n), nil), after)
}

// withoutLookup turns a Lookup's keys back into conditions on its input, where a Source can route by them.
func (b *builder) withoutLookup(n *plan.Lookup) plan.Node {
	conditions := equalities(n.Keys, n.Values)
	if scan, ok := n.Input.(*plan.Scan); ok {
		late, early := split(conditions, b.showingRowsOf(scan))
		scan.Filter = slices.Insert(scan.Filter, scan.Guards, early...)
		return filtered(scan, late)
	}
	return &plan.Filter{Input: n.Input, Conditions: conditions}
}

// source translates a scan. Its rows are ordered as the executor returns them: by the key
// columns of an ordered secondary index, and then by the primary key.
func (b *builder) source(n *plan.Scan) rows {
	if atMostOne(n) {
		return rows{Node: b.newSource(n, nil), sorted: true, size: 1}
	}
	if n.Key == 0 { // a TABLESAMPLE reads it already
		n.Key = b.NewColumn(types.Text).Column
	}
	last := orderKey{value: b.Reference(n.Key), descending: n.Access.Reverse, encoded: true, prefix: storage.PrefixLength}
	return rows{Node: b.newSource(n, nil), order: append(secondaryOrder(n), last), sorted: true, size: 1}
}

// secondaryOrder returns the sort keys that come before the primary key in a scan's order.
func secondaryOrder(n *plan.Scan) (keys order) {
	access := n.Access
	position := slices.IndexFunc(n.Table.Indexes, func(index schema.Index) bool { return index.ID == access.Index.ID })
	if position <= 0 || !indexing.MethodOf(access.Index).Ordered {
		return nil
	}
	for i, column := range access.Index.Columns {
		if i >= len(access.Fixed) || access.Fixed[i].Several() {
			descending := column.Descending != access.Reverse
			value := *keyOf(n, position, i)
			value.Collation = plan.Collation{Name: n.Table.KeyCollation(column)}
			key := orderKey{value: &value, descending: descending, nullsLow: column.NullsLow}
			key.indexOrder = new(n.Table.KeyOrder(column))
			keys = append(keys, key)
		}
	}
	return keys
}

func keyOf(n *plan.Scan, index, column int) *plan.Expr {
	if id := n.Table.Indexes[index].Columns[column].ID; id != 0 {
		ordinal := n.Table.Ordinal(id)
		return referenceTo(n.Columns[ordinal], n.Table.Columns[ordinal].Type.Type)
	}
	return n.Indexes[index].Keys[column]
}

// newSource returns the Source of a scan. Its conditions that read any of left are join conditions.
func (b *builder) newSource(n *plan.Scan, left plan.Columns) *Source {
	s := &Source{Scan: n}
	s.Joined, s.Own = split(n.Filter, reading(left))
	s.Route = b.route(n, s.Own)
	if joined := b.route(n, s.Joined).Matches; len(joined) > 0 {
		s.Probe = &Route{Matches: append(slices.Clip(s.Route.Matches), joined...)}
		if s.Route.hasList() && (Route{Matches: joined}).hasList() { // two lists would multiply
			s.Probe.Matches = joined
		}
	} else {
		s.Arms = b.arms(s)
	}
	return s
}
