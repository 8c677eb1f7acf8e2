package optimize

import (
	"cmp"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// Costs are in units of one row read by a scan.
const (
	seekCost  = 3.0
	buildCost = 1.5 // of holding a row in a hash table
	probeCost = 0.5
)

// These stand in for missing statistics.
const (
	unknownRows        = 1000.0 // in a table or a server view
	generatedRows      = 100.0  // from a function, or under an unknown LIMIT
	workTableRows      = 10.0   // in a work table
	rowsPerValue       = 10.0   // in a column that is not unique, but joined or grouped on
	defaultSelectivity = 0.5    // of a condition that is not a comparison
)

// estimate is what an operator is expected to return and to cost.
type estimate struct {
	rows float64
	// totalRows is the number of rows without any conditions.
	totalRows float64
	cost      float64
}

// estimate guesses the rows and the cost of node once conditions have been pushed into it. It changes nothing.
func (o *Optimizer) estimate(node plan.Node, conditions []*plan.Expr) estimate {
	switch n := node.(type) {
	case *plan.Filter:
		return o.estimate(n.Input, slices.Concat(simplified(n.Conditions), conditions))
	case *plan.Scan:
		return o.estimateScan(n, append(n.Policy(), conditions...))
	case *plan.Append:
		return o.estimateScan(n.Scan, conditions)
	case *plan.Join:
		return o.estimateJoin(n, conditions)
	}
	below, above := o.splitConditions(node, conditions)
	var e estimate
	for i, input := range node.Parts().Inputs {
		part := o.estimate(*input, below[i])
		e = estimate{e.rows + part.rows, e.totalRows + part.totalRows, e.cost + part.cost}
	}
	fixed := func(rows float64) estimate { return estimate{rows, rows, e.cost + rows} }
	switch n := node.(type) {
	case *plan.Values:
		e = fixed(float64(len(n.Rows)))
	case *plan.WorkTable:
		e = fixed(workTableRows)
	case *plan.Generate, *plan.Recursive:
		e = fixed(generatedRows)
	case *plan.CommonScan:
		e = fixed(cmp.Or(n.Table.Rows, generatedRows))
	case *plan.Limit:
		if wanted := rowsWanted(n); wanted > 0 {
			e = fixed(min(e.rows, wanted))
		}
	case *plan.Aggregate:
		e.rows /= rowsPerValue
		e.totalRows = max(1, e.totalRows/rowsPerValue)
		if len(n.GroupBy) == 0 {
			e = fixed(1)
		}
	default:
		if e.totalRows == 0 {
			e = fixed(unknownRows)
		}
	}
	e.rows = max(1, e.rows*conditionSelectivity(above))
	return e
}

// Rows guesses how many rows a tree yields that has not been optimized yet.
func (o *Optimizer) Rows(node plan.Node) float64 { return o.estimate(node, nil).rows }

// rowsWanted returns how many rows a Limit reads, or 0 for all. It goes by this
// statement's literals, which are a fair guess for others of its shape.
func rowsWanted(limit *plan.Limit) (rows float64) {
	for _, bound := range []*plan.Expr{limit.Offset, limit.Count} {
		e := bound.Unlabelled()
		switch {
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

func (o *Optimizer) tableRows(scan *plan.Scan) float64 {
	if o.RowCount == nil {
		return unknownRows
	}
	var rows int64
	for _, table := range scan.Tables() {
		rows += o.RowCount(table)
	}
	return float64(max(plan.MinTableRows, rows))
}

// access is bestAccess, unless indexes are switched off.
func (o *Optimizer) access(scan *plan.Scan, conditions []*plan.Expr, order []plan.SortKey) plan.Access {
	if o.NoIndexes {
		return plan.Access{Index: scan.Table.Primary()}
	}
	return bestAccess(scan, conditions, order)
}

func (o *Optimizer) estimateScan(scan *plan.Scan, conditions []*plan.Expr) estimate {
	totalRows := o.tableRows(scan)
	o.noteUniqueColumns(scan, totalRows)
	access := o.access(scan, conditions, nil)
	seeks := 1.0
	visited := max(1, totalRows*accessSelectivity(access))
	for _, values := range access.Fixed {
		if values.HasArray() {
			seeks *= rowsPerValue
		}
		seeks *= max(1, float64(len(values)))
		if !plan.UsageOf(values...).Free().Empty() {
			visited = min(visited, rowsPerValue)
		}
	}
	visited = min(totalRows, visited*seeks)
	e := estimate{totalRows: totalRows, cost: seeks*seekCost + visited}
	e.rows = max(1, min(visited, totalRows*conditionSelectivity(conditions)))
	if access.Point() && len(conditions) == len(access.Fixed) {
		e.rows = visited
	}
	if access.Index != scan.Table.Primary() {
		e.cost += visited * seekCost / 2
	}
	return e
}

// noteUniqueColumns remembers that each column which is a unique key has as many distinct values as its table has rows.
func (o *Optimizer) noteUniqueColumns(scan *plan.Scan, rows float64) {
	for _, index := range scan.Table.Indexes {
		if !index.Unique || len(index.Columns) != 1 || index.Computed() {
			continue
		}
		if o.unique == nil {
			o.unique = map[plan.Column]float64{}
		}
		ordinal := scan.Table.Ordinal(index.Columns[0].ID)
		o.unique[scan.Columns[ordinal]] = rows
	}
}

// estimateJoin assumes that each row of the larger input matches one row of the other,
// and that both a hash join and index lookups are possible.
func (o *Optimizer) estimateJoin(join *plan.Join, conditions []*plan.Expr) estimate {
	var onLeft, onRight []*plan.Expr
	if len(conditions) > 0 && join.Kind != plan.FullJoin {
		onLeft, conditions = splitIndependent(conditions, definedBy(join.Right))
		if join.Kind == plan.InnerJoin {
			onRight, _ = splitIndependent(conditions, definedBy(join.Left))
		}
	}
	left := o.estimate(join.Left, onLeft)
	right := o.estimate(join.Right, onRight)
	e := estimate{totalRows: max(left.totalRows, right.totalRows)}
	e.rows = e.totalRows * left.rows / left.totalRows
	e.cost = left.cost + min(right.cost, left.rows*rowsPerValue*seekCost)
	if join.Kind == plan.InnerJoin {
		e.rows = max(1, e.rows*right.rows/right.totalRows)
		e.cost = min(e.cost, right.cost+right.rows*rowsPerValue*seekCost)
	}
	return e
}

// conditionSelectivity guesses the fraction of rows for which all conditions hold.
func conditionSelectivity(conditions []*plan.Expr) float64 {
	fraction := 1.0
	for _, e := range conditions {
		switch {
		case isEquality(e), e.Op == plan.In:
			fraction *= min(defaultSelectivity, equalitySelectivity*float64(len(e.Args)-1))
		case e.Op == plan.Compare:
			fraction *= rangeSelectivity
		default:
			fraction *= defaultSelectivity
		}
	}
	return fraction
}

// joinSelectivity guesses the fraction of pairs for which a join's equality holds. larger is the row count of its larger input.
func (o *Optimizer) joinSelectivity(e *plan.Expr, larger float64) float64 {
	if keys := max(o.unique[columnOf(e.Args[0])], o.unique[columnOf(e.Args[1])]); keys > 0 {
		return 1 / keys
	}
	return min(1, rowsPerValue/larger)
}
