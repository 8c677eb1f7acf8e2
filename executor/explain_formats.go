package executor

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/eddydb/eddy/planner/plan"
)

// explanation is what one EXPLAIN has found.
type explanation struct {
	*plan.Explain
	steps        []plan.Step
	measurements map[plan.Node]*measurement
	elapsed      time.Duration
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// average gives the figures of one run, as PostgreSQL does.
func (m *measurement) average() (elapsed, rows float64) {
	return milliseconds(m.elapsed / time.Duration(m.loops)), math.RoundToEven(float64(m.rows) / float64(m.loops))
}

func (e explanation) text() (lines []string, _ error) {
	for _, step := range e.steps {
		line := step.String()
		if m := e.measurements[step.Node]; m != nil {
			elapsed, rows := m.average()
			line += " (actual "
			if e.Timing {
				line += fmt.Sprintf("time=%.3f ", elapsed)
			}
			line += fmt.Sprintf("rows=%.0f loops=%d)", rows, m.loops)
		}
		lines = append(lines, line)
	}
	if e.Analyze && e.Summary {
		lines = append(lines, fmt.Sprintf("Execution Time: %.3f ms", milliseconds(e.elapsed)))
	}
	return lines, nil
}

// jsonStep has PostgreSQL's names for what Eddy knows of an operator.
type jsonStep struct {
	NodeType string      `json:"Node Type"`
	Relation string      `json:"Relation Name,omitempty"`
	Index    string      `json:"Index Name,omitempty"`
	Time     *float64    `json:"Actual Total Time,omitempty"`
	Rows     *float64    `json:"Actual Rows,omitempty"`
	Loops    int64       `json:"Actual Loops,omitempty"`
	Plans    []*jsonStep `json:"Plans,omitempty"`
}

func (e explanation) json() ([]string, error) {
	var report struct {
		Plan *jsonStep `json:"Plan"`
		Time *float64  `json:"Execution Time,omitempty"`
	}
	var path []*jsonStep
	for _, step := range e.steps {
		described := e.jsonStep(step)
		if report.Plan == nil {
			report.Plan = described
			path = []*jsonStep{described}
			continue
		}
		parent := report.Plan // also for a subquery in the select list, which has no depth
		if step.Depth > 0 {
			parent = path[step.Depth-1]
		}
		parent.Plans = append(parent.Plans, described)
		path = append(path[:step.Depth], described)
	}
	if e.Analyze && e.Summary {
		report.Time = new(milliseconds(e.elapsed))
	}
	text, err := json.MarshalIndent([]any{report}, "", "  ")
	return []string{string(text)}, err
}

func (e explanation) jsonStep(step plan.Step) *jsonStep {
	described := &jsonStep{}
	described.NodeType, described.Relation, _ = strings.Cut(step.Label, " on ")
	if scan, ok := step.Node.(*plan.Scan); ok {
		if kind, _, indexed := strings.Cut(described.NodeType, " using "); indexed {
			described.NodeType = kind
			described.Index = scan.Access.Index.Name
		}
		described.Relation = scan.Table.Name.Name
	}
	if m := e.measurements[step.Node]; m != nil {
		elapsed, rows := m.average()
		described.Rows = &rows
		described.Loops = m.loops
		if e.Timing {
			described.Time = &elapsed
		}
	}
	return described
}
