package optimize

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// Costs are in units of one row read by a scan.
const (
	seekCost  = 3.0
	buildCost = 1.5 // of holding a row in a hash table
	probeCost = 0.5
)

// Guesses for what there is no count of.
const (
	unknownRows   = 1000.0 // in a table or a server view
	generatedRows = 100.0  // from a function, or under an unknown LIMIT
	roundRows     = 10.0   // in a work table
	rowsPerValue  = 10.0   // in a column that is not unique, but joined or grouped on
	otherShare    = 0.5    // kept by a condition that is not a comparison
)

// estimate is the rows that an operator yields, those that it would without conditions, and its work.
type estimate struct{ rows, whole, cost float64 }

// estimate guesses the outcome of restrict, and changes nothing.
func (o *Optimizer) estimate(node plan.Node, conditions []*plan.Expr) estimate {
	switch n := node.(type) {
	case *plan.Filter:
		return o.estimate(n.Input, slices.Concat(simplified(n.Conditions), conditions))
	case *plan.Scan:
		return o.estimateScan(n, conditions)
	case *plan.Join:
		return o.estimateJoin(n, conditions)
	}
	below, above := divide(node, conditions)
	var e estimate
	for i, input := range node.Parts().Inputs {
		part := o.estimate(*input, below[i])
		e = estimate{e.rows + part.rows, e.whole + part.whole, e.cost + part.cost}
	}
	fixed := func(rows float64) estimate { return estimate{rows, rows, e.cost + rows} }
	switch n := node.(type) {
	case *plan.Values:
		e = fixed(float64(len(n.Rows)))
	case *plan.WorkTable:
		e = fixed(roundRows)
	case *plan.Generate, *plan.Recursive:
		e = fixed(generatedRows)
	case *plan.CommonScan:
		e = fixed(cmp.Or(n.Table.Rows, generatedRows))
	case *plan.Limit:
		if wanted := rowsWanted(n); wanted > 0 {
			e = fixed(min(e.rows, wanted))
		}
	case *plan.Aggregate:
		e.rows, e.whole = e.rows/rowsPerValue, max(1, e.whole/rowsPerValue)
		if len(n.GroupBy) == 0 {
			e = fixed(1)
		}
	default:
		if e.whole == 0 {
			e = fixed(unknownRows)
		}
	}
	e.rows = max(1, e.rows*shareOf(above))
	return e
}

// Rows guesses how many rows a tree yields that has not been optimized yet.
func (o *Optimizer) Rows(node plan.Node) float64 { return o.estimate(node, nil).rows }

// rowsWanted returns how many rows a Limit reads, or 0 for all. It goes by this
// statement's literals, which are a fair guess for others of its shape.
func rowsWanted(limit *plan.Limit) (rows float64) {
	for _, bound := range []*plan.Expr{limit.Offset, limit.Count} {
		switch e := bound.Unlabelled(); {
		case e.Op != plan.Const && e.Op != plan.Literal:
			rows += generatedRows
		case !e.Value.IsNull():
			rows += max(1, float64(e.Value.Int()))
		case bound == limit.Count:
			return 0
		}
	}
	return rows
}

func (o *Optimizer) tableRows(table *schema.Table) float64 {
	if o.RowCount == nil {
		return unknownRows
	}
	return float64(max(plan.MinTableRows, o.RowCount(table)))
}

// access is bestAccess, unless indexes are switched off.
func (o *Optimizer) access(scan *plan.Scan, conditions []*plan.Expr, order []plan.SortKey) plan.Access {
	if o.NoIndexes {
		return plan.Access{Index: scan.Table.Primary()}
	}
	return bestAccess(scan, conditions, order)
}

func (o *Optimizer) estimateScan(scan *plan.Scan, conditions []*plan.Expr) estimate {
	whole := o.tableRows(scan.Table)
	for _, index := range scan.Table.Indexes {
		if index.Unique && index.Where == nil && len(index.Columns) == 1 && index.Columns[0].ID != 0 {
			if o.unique == nil {
				o.unique = map[plan.Column]float64{}
			}
			o.unique[scan.Columns[scan.Table.Ordinal(index.Columns[0].ID)]] = whole
		}
	}
	access := o.access(scan, conditions, nil)
	seeks, visited := 1.0, max(1, whole*selectivity(access))
	for _, values := range access.Fixed {
		if values.HasArray() {
			seeks *= rowsPerValue
		}
		seeks *= max(1, float64(len(values)))
		if !plan.UsageOf(values...).Free().Empty() {
			visited = min(visited, rowsPerValue)
		}
	}
	visited = min(whole, visited*seeks)
	e := estimate{rows: max(1, min(visited, whole*shareOf(conditions))), whole: whole, cost: seeks*seekCost + visited}
	if access.Point() && len(conditions) == len(access.Fixed) {
		e.rows = visited
	}
	if access.Index != scan.Table.Primary() {
		e.cost += visited * seekCost / 2
	}
	return e
}

// estimateJoin takes each row of the larger input to match one of the other, and the
// cheaper way of finding it to be open.
func (o *Optimizer) estimateJoin(join *plan.Join, conditions []*plan.Expr) estimate {
	var onLeft, onRight []*plan.Expr
	if len(conditions) > 0 && join.Kind != plan.FullJoin {
		rightColumns := definedBy(join.Right)
		onLeft, conditions = splitIndependent(conditions, rightColumns)
		if join.Kind == plan.InnerJoin {
			onRight, _ = splitIndependent(conditions, definedBy(join.Left))
		}
	}
	left, right := o.estimate(join.Left, onLeft), o.estimate(join.Right, onRight)
	e := estimate{whole: max(left.whole, right.whole), cost: left.cost + min(right.cost, left.rows*rowsPerValue*seekCost)}
	e.rows = e.whole * left.rows / left.whole
	if join.Kind == plan.InnerJoin {
		e.rows, e.cost = max(1, e.rows*right.rows/right.whole), min(e.cost, right.cost+right.rows*rowsPerValue*seekCost)
	}
	return e
}

// shareOf guesses the share of rows for which all conditions hold.
func shareOf(conditions []*plan.Expr) float64 {
	share := 1.0
	for _, e := range conditions {
		switch {
		case isEquality(e), e.Op == plan.In:
			share *= min(otherShare, equalityShare*float64(len(e.Args)-1))
		case e.Op == plan.Compare:
			share *= boundShare
		default:
			share *= otherShare
		}
	}
	return share
}

// matchShare guesses the share of pairs for which an equality holds, if the larger of
// its inputs has so many rows.
func (o *Optimizer) matchShare(e *plan.Expr, larger float64) float64 {
	if keys := max(o.unique[columnOf(e.Args[0])], o.unique[columnOf(e.Args[1])]); keys > 0 {
		return 1 / keys
	}
	return min(1, rowsPerValue/larger)
}
