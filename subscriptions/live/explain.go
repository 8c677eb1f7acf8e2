package live

import "github.com/eddydb/eddy/planner/plan"

// Mode is how every query's diffs are computed.
const Mode = "re-evaluated"

// Explain says how a subscription to a query would be kept current.
func Explain(p *plan.Plan) []string {
	lines := []string{"Mode: " + Mode + " (no query is maintained incrementally)", "Runs after each commit that changes a key range read by:"}
	for _, line := range plan.Describe(p.Statement) {
		lines = append(lines, "  "+line)
	}
	return lines
}
