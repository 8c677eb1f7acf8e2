package live

import (
	"github.com/eddydb/eddy/planner"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
)

// Mode is how a query's diffs are computed.
type Mode string

// The modes.
const (
	Incremental Mode = "incremental"
	Reevaluated Mode = "re-evaluated"
)

// Explain says how a subscription to a query, of which whole is the plan, would be kept current.
func Explain(request planner.Request, whole *plan.Plan) (lines []string, err error) {
	request.Env.ClockRead = false
	m, err := planner.Incremental(request)
	if err != nil {
		return nil, err
	}
	if request.Env.ClockRead { // for a literal, such as 'today'
		m.Obstacle = dataflow.ReadsClock
	}
	indented := func(title string, items []string) {
		lines = append(lines, title)
		for _, item := range items {
			lines = append(lines, "  "+item)
		}
	}
	if m.Obstacle != "" {
		indented("Mode: "+string(Reevaluated)+", because "+string(m.Obstacle), plan.Describe(whole.Statement))
	} else {
		indented("Mode: "+string(Incremental), m.Flow.Describe())
	}
	for _, statement := range m.Advice {
		lines = append(lines, "Would help: "+statement)
	}
	return lines, nil
}
