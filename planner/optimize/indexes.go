package optimize

import (
	"math"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/schema"
)

// The share of a table that a condition is taken to keep.
const (
	uniqueSelectivity   = 1e-30
	equalitySelectivity = 0.01
	rangeSelectivity    = 0.3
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
	scan := leadingScan(sort.Input)
	if scan == nil {
		return sort
	}
	access := bestAccess(scan, scan.Filter, sort.Keys)
	// Reading a whole table through a secondary index is slower than sorting it.
	if !providesOrder(scan, &access, sort.Keys) || !limited && access.Index != scan.Table.Primary() && accessSelectivity(access) == 1 {
		return sort
	}
	scan.Access = access
	return sort.Input
}

// leadingScan returns the scan whose order node keeps, or nil.
func leadingScan(node plan.Node) *plan.Scan {
	switch n := node.(type) {
	case *plan.Scan:
		return n
	case *plan.Filter:
		return leadingScan(n.Input)
	case *plan.Project:
		return leadingScan(n.Input)
	case *plan.Join:
		if n.Kind != plan.FullJoin {
			return leadingScan(n.Left)
		}
	}
	return nil
}

// bestAccess returns the narrowest access that conditions allow. Of equals it
// prefers one that gives order, and then the earliest index.
func bestAccess(scan *plan.Scan, conditions []*plan.Expr, order []plan.SortKey) plan.Access {
	limits := scan.Limits(conditions)
	var best plan.Access
	bestCost := math.Inf(1)
	for i := range scan.Table.Indexes {
		if !scan.Holds(i, conditions) {
			continue
		}
		access := accessThrough(scan, i, limits)
		cost := accessSelectivity(access)
		if probe := access; order != nil && providesOrder(scan, &probe, order) {
			cost *= 0.9
		}
		if cost < bestCost {
			best = access
			bestCost = cost
		}
	}
	return best
}

func accessSelectivity(access plan.Access) float64 {
	if access.Point() {
		return uniqueSelectivity
	}
	fraction := math.Pow(equalitySelectivity, float64(len(access.Fixed)))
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

// columnLimits is what conditions say about one column.
type columnLimits struct {
	fixed        bool
	values       plan.KeyValues
	lower, upper plan.Bound
}

func (l columnLimits) with(comparison functions.Comparison, values []*plan.Expr) columnLimits {
	switch comparison {
	case functions.Equal:
		if !l.fixed || len(values) < len(l.values) || l.values.Several() && !plan.KeyValues(values).Several() {
			l.fixed, l.values = true, values
		}
	case functions.Greater, functions.GreaterOrEqual:
		l.lower = plan.Bound{Value: values[0], Inclusive: comparison == functions.GreaterOrEqual}
	case functions.Less, functions.LessOrEqual:
		l.upper = plan.Bound{Value: values[0], Inclusive: comparison == functions.LessOrEqual}
	}
	return l
}

func accessThrough(scan *plan.Scan, position int, limits []plan.KeyLimit) plan.Access {
	access := plan.Access{Index: &scan.Table.Indexes[position]}
	hasList := false // a second list would multiply the spans
	for column := range access.Index.Columns {
		var l columnLimits
		for _, limit := range limits {
			if scan.IsKey(position, column, limit.Subject) {
				l = l.with(limit.Comparison, limit.Values)
			}
		}
		if !l.fixed || hasList && l.values.Several() {
			access.Lower = l.lower
			access.Upper = l.upper
			break
		}
		access.Fixed, hasList = append(access.Fixed, l.values), hasList || l.values.Several()
	}
	return access
}

// providesOrder reports whether access can yield rows in order, and sets its direction.
func providesOrder(scan *plan.Scan, access *plan.Access, order []plan.SortKey) bool {
	columns, position := access.Index.Columns, slices.IndexFunc(scan.Table.Indexes, func(index schema.Index) bool { return index.ID == access.Index.ID })
	if primary := scan.Table.Primary(); access.Index != primary {
		columns = slices.Concat(columns, primary.Columns) // entries that tie are in row order
	}
	directed := false
	for i, column := range columns {
		if len(order) == 0 {
			break
		}
		key := order[0]
		matches := i < len(access.Index.Columns) && scan.IsKey(position, i, key.Expr) ||
			i >= len(access.Index.Columns) && scan.IsKey(0, i-len(access.Index.Columns), key.Expr)
		if single := i < len(access.Fixed) && !access.Fixed[i].Several(); !single {
			reverse := key.Descending != column.Descending
			if !matches || (key.NullsFirst != key.Descending) != column.NullsLow || directed && reverse != access.Reverse {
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
