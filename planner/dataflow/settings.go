package dataflow

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/schema"
)

// maxSettingReads bounds the expressions that SettingReads returns.
const maxSettingReads = 16

// extractors take a part of a setting, in time that follows its size.
var extractors = []string{"->", "->>", "#>", "#>>"}

// SettingReads returns the quick expressions through which a query reads settings, such as eddy.jwt() ->> 'tenant'. Its result is
// the same for all who give those the same values. It reports false if the query may also read settings in some other way.
func SettingReads(p *plan.Plan) (reads []*plan.Expr, complete bool) {
	query := p.Statement.(*plan.Query)
	within := map[*plan.Expr]bool{}
	readsEvents := func(node plan.Node) bool { // whose policies are not in the plan
		scan, ok := node.(*plan.Scan)
		return ok && scan.Table.ID == schema.Changes.ID
	}
	isOtherRead := func(e *plan.Expr) bool {
		switch {
		case within[e]:
			return false
		case !isQuick(e) || !plan.UsageOf(e).Free().Empty():
			return readsSettings(e)
		}
		isRead := false
		plan.Walk([]*plan.Expr{e}, func(part *plan.Expr) {
			within[part] = true
			isRead = isRead || readsSettings(part)
		})
		if isRead {
			reads = append(reads, e)
		}
		return len(reads) > maxSettingReads
	}
	hasOthers := p.RoutineCalls > 0 || contains(&plan.Project{Input: query.Root, Exprs: query.Output}, readsEvents, isOtherRead)
	return reads, !hasOthers
}

func readsSettings(e *plan.Expr) bool { return e.Op == plan.Call && e.Function.ReadsSettings }

func isQuick(e *plan.Expr) bool {
	if e.Query != nil {
		return false
	}
	if e.Op == plan.Call && !readsSettings(e) {
		isCast := e.Function.Name == e.Type.Name && !e.Function.ReadsClock
		if !isCast && !slices.Contains(extractors, e.Function.Name) {
			return false
		}
	}
	return !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !isQuick(arg) })
}
