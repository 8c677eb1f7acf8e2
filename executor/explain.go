package executor

import (
	"time"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// measurement is what EXPLAIN ANALYZE finds of one operator, over all of its runs.
type measurement struct {
	rows, loops int64
	// elapsed leaves out the time of the operators above.
	elapsed time.Duration
}

func (c *compiler) explain(s *plan.Explain) body {
	run := func(*frame, func([]types.Value) error) (int64, error) { return 0, nil }
	if s.Analyze && !c.HidesRows() { // the operators under a policy would count the rows that it hides
		c.measuring = map[plan.Node]bool{}
	}
	if s.Analyze {
		run = c.statement(s.Statement)
	}
	return func(f *frame, emit func([]types.Value) error) (int64, error) {
		f.measurements = map[plan.Node]*measurement{}
		start := time.Now()
		_, err := run(f, func([]types.Value) error { return nil })
		if err == nil {
			err = f.finishWrites()
		}
		if err != nil {
			return 0, err
		}
		report := explanation{s, plan.Outline(s.Statement), f.measurements, time.Since(start)}
		format := report.text
		if s.JSON {
			format = report.json
		}
		lines, err := format()
		if err != nil {
			return 0, err
		}
		for _, line := range lines {
			if err := emit([]types.Value{types.NewString(line)}); err != nil {
				return 0, err
			}
		}
		return int64(len(lines)), nil
	}
}

func (c *compiler) measured(node plan.Node, needed plan.Columns) operator {
	c.measuring[node] = true
	defer delete(c.measuring, node)
	input := c.operator(node, needed)
	return func(f *frame, emit func() error) error {
		m := f.measurements[node]
		if m == nil {
			m = &measurement{}
			f.measurements[node] = m
		}
		m.loops++
		resumed := time.Now()
		err := input(f, func() error {
			m.rows++
			m.elapsed += time.Since(resumed)
			defer func() { resumed = time.Now() }()
			return emit()
		})
		m.elapsed += time.Since(resumed)
		return err
	}
}
