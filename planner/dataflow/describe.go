package dataflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/parser"
)

// Describe returns one line for each operator, indented under the one that reads it.
func (f *Flow) Describe() (lines []string) {
	var describe func(node plan.Node, indent string)
	describe = func(node plan.Node, indent string) {
		if text := label(node); text != "" {
			lines = append(lines, indent+text)
			indent += "  "
		}
		for _, input := range node.Parts().Inputs {
			describe(*input, indent)
		}
	}
	describe(f.Root, "")
	return lines
}

// label returns "" for an operator that is not worth a line.
func label(node plan.Node) string {
	switch n := node.(type) {
	case *Source:
		return plan.Label(n.Scan) + n.describeRoute()
	case *Fixed:
		return plan.Label(n.Rows)
	case *Join:
		return n.describe()
	case *TopK:
		if unlimited(n.Count) {
			return "Result"
		}
		if n.IsInner {
			return "First rows: as many as the Limit above needs"
		}
		if Stateless(n.Input) {
			return "Limit: holds its rows, and refills by reading"
		}
		return "Limit: holds its input"
	case *plan.Aggregate:
		return "Aggregate: updates the group"
	case *Regroup:
		if n.Head.Last != nil {
			return plan.Label(n.Body) + ": recomputes the first rows of the partition"
		}
		if _, ok := n.Body.(*plan.Aggregate); ok {
			return "Aggregate: recomputes the group"
		}
		return plan.Label(n.Body) + ": recomputes the partition"
	case *Repeat:
		return "Repeat"
	case *plan.Filter:
		if len(n.Conditions) > 0 {
			return "Filter"
		}
	case *plan.SetOperation:
		return "Append"
	}
	return ""
}

func (n *Join) describe() string {
	kind := n.Kind.String()
	if n.Mark != 0 {
		kind = "Test for a match"
	}
	text := kind + ": " + [...]string{
		Probed: "looks right rows up", Held: "holds right rows", Correlated: "maintains the right side for each left value",
	}[n.Method]
	if n.Reverse != nil {
		return text + ", looks left rows up"
	}
	if n.HoldsLeft() {
		return text + ", holds left rows"
	}
	return text
}

func (s *Source) describeRoute() string {
	var arms []string
	for _, arm := range s.Arms {
		arms = append(arms, s.keysOf(&arm.Route))
	}
	if keys := cmp.Or(strings.Join(slices.Compact(arms), " or by "), s.keysOf(s.Lookup())); keys != "" {
		return ": gets changes by " + keys
	}
	return ": gets every change"
}

func (s *Source) keysOf(route *Route) string {
	var keys []string
	for _, m := range route.Matches {
		keys = append(keys, s.nameOf(m.Key)+" =")
	}
	if route.Ranged != nil {
		keys = append(keys, s.nameOf(route.Ranged)+" range")
	}
	return strings.Join(keys, ", ")
}

const computedKey = "an expression"

func (s *Source) nameOf(key *plan.Expr) string {
	if key.Op != plan.ColumnRef {
		return computedKey
	}
	return parser.QuoteIdentifier(s.Table.Columns[slices.Index(s.Columns, key.Column)].Name)
}
