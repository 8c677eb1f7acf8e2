package dataflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/plan"
)

// Advice returns a CREATE INDEX for each search that reads more rows than it would with one.
func (f *Flow) Advice() []string { return advise(nil, f.Root, nil) }

// AdviceFor is Advice for a query that is re-evaluated.
func AdviceFor(query *plan.Query) (statements []string) {
	b := &builder{pin: func(*plan.Expr) {}}
	contains(&plan.Project{Input: query.Root, Exprs: query.Output}, func(node plan.Node) bool {
		if scan, ok := node.(*plan.Scan); ok && !scan.Table.WrittenByServer() {
			statements = advise(statements, b.newSource(scan, nil), nil)
		}
		return false
	}, func(*plan.Expr) bool { return false })
	return statements
}

func advise(statements []string, node plan.Node, order *plan.Expr) []string {
	switch n := node.(type) {
	case *Source:
		if advice := n.advice(order); advice != "" && !slices.Contains(statements, advice) {
			return append(statements, advice)
		}
	case *TopK:
		order = nil
		if Stateless(n.Input) {
			order = n.sortedBy
		}
	case *Join:
		if n.Reverse != nil {
			statements = advise(statements, n.Reverse, nil)
		}
	}
	for _, input := range node.Parts().Inputs {
		statements = advise(statements, *input, order)
	}
	return statements
}

// advice returns the CREATE INDEX that would help the Source, or "". order is the key that a LIMIT sorts by, or nil.
func (s *Source) advice(order *plan.Expr) string {
	route := s.Lookup()
	if order != nil && (!slices.Contains(s.Columns, order.Column) || atMostOne(s.Scan)) {
		order = nil
	}
	rangeIsServed := route.Ranged == nil || s.Access.Ranged() || len(s.Access.Fixed)+len(s.Access.Tests) > 0
	if order == nil && !s.Unindexed() && rangeIsServed {
		return ""
	}
	if order == nil {
		order = route.Ranged
	}
	var columns []string
	for _, m := range route.Matches {
		columns = append(columns, s.nameOf(m.Key))
	}
	if order != nil {
		columns = append(columns, s.nameOf(order))
	}
	if slices.Contains(columns, computedKey) {
		return ""
	}
	return fmt.Sprintf("CREATE INDEX ON %s (%s)", s.Table.Label(), strings.Join(slices.Compact(columns), ", "))
}
