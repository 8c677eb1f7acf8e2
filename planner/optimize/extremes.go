package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// seekExtremes makes min and max read only the rows at the ends of indexes.
func seekExtremes(node plan.Node) plan.Node {
	rewriteInputs(node, seekExtremes)
	aggregate, ok := node.(*plan.Aggregate)
	if !ok || len(aggregate.GroupBy) > 0 || len(aggregate.Calls) == 0 {
		return node
	}
	scan, ok := aggregate.Input.(*plan.Scan)
	if !ok || plan.UsageOf(scan.Filter...).Volatile() || slices.ContainsFunc(scan.Filter, hasSubquery) {
		return node
	}
	own := plan.Columns{}.With(scan.Columns...)
	columns := slices.Collect(plan.UsageOf(aggregate.Parts().Exprs...).Free().Intersection(own).All())
	var ends plan.Node
	for _, call := range aggregate.Calls {
		end := extremeRow(scan, call)
		switch {
		case end == nil:
			return node
		case ends == nil:
			ends = end
		default: // the scans run in turn, so they can share their columns
			ends = &plan.SetOperation{Left: ends, Right: end, LeftColumns: columns, RightColumns: columns, Columns: columns}
		}
	}
	aggregate.Input = ends
	return node
}

// extremeRow returns a plan for the one row that decides a call of min or max, or nil if no index leads to it.
func extremeRow(scan *plan.Scan, call plan.AggregateCall) plan.Node {
	name := call.Function.Name
	if name != "min" && name != "max" || call.Filter != nil || plan.UsageOf(call.Exprs()...).Volatile() {
		return nil
	}
	isNull := plan.NewExpr(plan.IsNull, types.Bool, call.Args[0])
	end := *scan
	end.Filter = append(slices.Clip(scan.Filter), plan.NewExpr(plan.Not, types.Bool, isNull))
	for _, nullsFirst := range []bool{false, true} {
		order := []plan.SortKey{{Expr: call.Args[0], Descending: name == "max", NullsFirst: nullsFirst}}
		access := bestAccess(&end, end.Filter, order)
		if providesOrder(&end, &access, order) {
			return &plan.Limit{
				Input:  &plan.Sort{Input: &end, Keys: order},
				Count:  plan.NewConst(types.Int8, types.NewInt(1)),
				Offset: plan.NewConst(types.Int8, types.Null),
			}
		}
	}
	return nil
}
