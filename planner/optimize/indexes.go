package optimize

import (
	"math"
	"slices"

	"github.com/eddydb/eddy/planner/indexing"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// The fraction of a table that a condition is assumed to keep.
const (
	uniqueSelectivity   = 1e-30
	equalitySelectivity = 0.01
	rangeSelectivity    = 0.3
	searchSelectivity   = 0.005 // of a containment, an overlap or a match
)

// chooseIndexes gives each scan its access path, and drops each sort that the
// path makes needless.
func chooseIndexes(node plan.Node) plan.Node { return chooseIndexesUnder(node, false) }

func chooseIndexesUnder(node plan.Node, limited bool) plan.Node {
	if scan, ok := node.(*plan.Scan); ok {
		scan.Access = bestAccess(scan, scan.Filter, nil)
		return scan
	}
	_, isLimit := node.(*plan.Limit)
	_, hasTies := node.(*plan.LimitWithTies)
	_, isLock := node.(*plan.Lock)
	rewriteInputs(node, func(input plan.Node) plan.Node {
		return chooseIndexesUnder(input, isLimit || hasTies || isLock && limited)
	})
	sort, ok := node.(*plan.Sort)
	if !ok {
		return node
	}
	scan, ok := leadingInput(sort.Input).(*plan.Scan)
	if !ok {
		return withoutAppendSort(sort, limited)
	}
	access, ok := orderedAccess(scan, sort.Keys, limited)
	if !ok {
		return sort
	}
	scan.Access = access
	return sort.Input
}

// orderedAccess returns an access that gives an order, and whether there is one that is better than sorting.
func orderedAccess(scan *plan.Scan, order []plan.SortKey, limited bool) (plan.Access, bool) {
	access := bestAccess(scan, scan.Filter, order)
	// Reading a whole table through a secondary index is slower than sorting it.
	readsAllByEntries := !limited && access.Index != scan.Table.Primary() && accessSelectivity(access) == 1
	isOrdered := providesOrder(scan, &access, order)
	return access, isOrdered && !readsAllByEntries
}

// leadingInput returns the lowest operator whose order node keeps.
func leadingInput(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Filter:
		return leadingInput(n.Input)
	case *plan.Project:
		return leadingInput(n.Input)
	case *plan.Join:
		if n.Kind != plan.FullJoin {
			return leadingInput(n.Left)
		}
	}
	return node
}

// bestAccess returns the most selective access that conditions allow. Among equals it
// prefers one that gives order, then a search of a unique index, and then the earliest index.
func bestAccess(scan *plan.Scan, conditions []*plan.Expr, order []plan.SortKey) plan.Access {
	const orderDiscount, uniqueDiscount = 0.9, 0.95
	searchable := indexing.NewConditions(scan, conditions)
	best := plan.Access{Index: scan.Table.Primary()}
	bestCost := math.Inf(1)
	consider := func(access plan.Access) {
		cost := accessSelectivity(access)
		directed := access // the caller sets the direction, if it drops its sort
		if order != nil && providesOrder(scan, &directed, order) {
			cost *= orderDiscount
		}
		if access.Index.Unique && len(access.Fixed) > 0 {
			cost *= uniqueDiscount
		}
		if cost < bestCost {
			best = access
			bestCost = cost
		}
	}
	usable := make([]int, 0, len(scan.Table.Indexes))
	for i := range scan.Table.Indexes {
		if scan.Table.Indexes[i].Outdated() || !scan.Holds(i, conditions) {
			continue
		}
		usable = append(usable, i)
		if indexing.MethodOf(&scan.Table.Indexes[i]).Ordered {
			consider(indexing.OrderedAccess(searchable.For(i)))
		}
	}
	if access, ok := indexing.InvertedAccess(scan, conditions, usable); ok {
		consider(access)
	}
	return best
}

func accessSelectivity(access plan.Access) float64 {
	if access.Point() {
		return uniqueSelectivity
	}
	fraction := math.Pow(equalitySelectivity, float64(len(access.Fixed))) * testSelectivity(access.Tests)
	if access.Index.Where != nil {
		fraction *= rangeSelectivity
	}
	for _, bound := range []plan.Bound{access.Lower, access.Upper} {
		if bound.Value != nil {
			fraction *= rangeSelectivity
		}
	}
	return fraction
}

// testSelectivity guesses the fraction of rows that pass all of some tests.
func testSelectivity(tests []plan.KeyTest) float64 {
	fraction := 1.0
	for _, test := range tests {
		switch {
		case test.Arms != nil:
			sum := 0.0
			for _, arm := range test.Arms {
				sum += testSelectivity(arm)
			}
			fraction *= min(1, sum)
		case test.IsBound():
			fraction *= rangeSelectivity
		case test.Operator == "=":
			fraction *= equalitySelectivity
		default:
			fraction *= searchSelectivity
		}
		fraction *= math.Pow(equalitySelectivity, float64(len(test.Scope)))
	}
	return fraction
}

// providesOrder reports whether access can return rows in order, and sets its direction.
func providesOrder(scan *plan.Scan, access *plan.Access, order []plan.SortKey) bool {
	if !indexing.MethodOf(access.Index).Ordered {
		rows := plan.Access{Index: scan.Table.Primary()}
		return providesOrder(scan, &rows, order) && !rows.Reverse
	}
	position := slices.IndexFunc(scan.Table.Indexes, func(index schema.Index) bool { return index.ID == access.Index.ID })
	columns := access.Index.Columns
	if primary := scan.Table.Primary(); access.Index != primary {
		columns = slices.Concat(columns, primary.Columns) // entries that tie are in the order of the primary key
	}
	isColumn := func(i int, e *plan.Expr) bool {
		if i < len(access.Index.Columns) {
			return scan.IsSortKey(position, i, e)
		}
		return scan.IsSortKey(0, i-len(access.Index.Columns), e)
	}
	directed := false
	for i, column := range columns {
		if len(order) == 0 {
			break
		}
		key := order[0]
		matches := isColumn(i, key.Expr)
		constant := i < len(access.Fixed) && !access.Fixed[i].Several()
		if !constant {
			reverse := key.Descending != column.Descending
			nullsLow := key.NullsFirst != key.Descending
			if !matches || nullsLow != column.NullsLow || directed && reverse != access.Reverse {
				return false
			}
			access.Reverse = reverse
			directed = true
		}
		if matches {
			order = order[1:]
		}
	}
	return len(order) == 0
}
