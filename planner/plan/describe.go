package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/schema"
)

// Describe returns one line for each operator of a query or a write, indented
// under the operator that reads it.
func Describe(statement Statement) []string {
	var lines []string
	for _, step := range Outline(statement) {
		lines = append(lines, step.String())
	}
	return lines
}

// Step is one line of a plan's description.
type Step struct {
	Depth int
	Label string
	// Node is nil for a write and for a heading.
	Node Node
}

func (s Step) String() string { return strings.Repeat("  ", s.Depth) + s.Label }

// Outline returns the steps of a query or a write. Each is followed by those that it reads.
func Outline(statement Statement) []Step {
	d := description{shown: map[*CommonTable]bool{}}
	d.statement(statement, 0)
	return d.steps
}

func (d *description) statement(statement Statement, depth int) {
	switch s := statement.(type) {
	case *Modify:
		d.statement(s.Main, depth)
	case *Query:
		d.node(s.Root, depth)
		d.subqueries(s.Output, depth)
	case *Insert:
		d.line(depth, "Insert on "+s.Table.Name.Name)
		d.node(s.Source, depth+1)
	case *Update:
		d.line(depth, "Update on "+s.Rows.Target.Table.Name.Name)
		d.node(s.Rows.Input, depth+1)
	case *Instead:
		verb := s.Event.String()
		d.line(depth, verb[:1]+strings.ToLower(verb[1:])+" on "+s.View.Name.Name)
		d.node(s.Source, depth+1)
	case *Merge:
		d.line(depth, "Merge on "+s.Rows.Target.Table.Name.Name)
		d.node(s.Rows.Input, depth+1)
	case *Delete:
		d.line(depth, "Delete on "+s.Rows.Target.Table.Name.Name)
		d.node(s.Rows.Input, depth+1)
	}
}

type description struct {
	steps []Step
	shown map[*CommonTable]bool
}

func (d *description) line(depth int, text string) {
	d.steps = append(d.steps, Step{Depth: depth, Label: text})
}

func (d *description) node(node Node, depth int) {
	d.steps = append(d.steps, Step{depth, Label(node), node})
	if scan, ok := node.(*CommonScan); ok && !d.shown[scan.Table] {
		d.shown[scan.Table] = true
		d.statement(scan.Table.Statement, depth+1)
	}
	parts := node.Parts()
	for _, input := range parts.Inputs {
		d.node(*input, depth+1)
	}
	d.subqueries(parts.Exprs, depth+1)
}

func (d *description) subqueries(exprs []*Expr, depth int) {
	Walk(exprs, func(e *Expr) {
		if _, titled := e.Query.(*Subplan); titled {
			d.node(e.Query, depth)
		} else if e.Query != nil {
			d.line(depth, "Subquery")
			d.node(e.Query, depth+1)
		}
	})
}

func (k JoinKind) String() string {
	return [...]string{InnerJoin: "Join", LeftJoin: "Left Join", FullJoin: "Full Join", SemiJoin: "Semi Join", AntiJoin: "Anti Join"}[k]
}

// Label names one operator.
func Label(node Node) string {
	switch n := node.(type) {
	case *Scan:
		return scanLabel(n)
	case *ServerView:
		return "View Scan on " + n.View.Name.Name
	case *CommonScan:
		return "CTE Scan on " + n.Table.Name
	case *TransitionScan:
		return "Named Tuplestore Scan on " + n.Name
	case *Append:
		return appendLabel(n)
	case *Lookup:
		return "Hash Lookup"
	case *Subplan:
		return "Subquery"
	case *Recursive:
		return "Recursive Union"
	case *WorkTable:
		return "WorkTable Scan"
	case *Generate:
		return "Function Scan on " + n.Calls[0].Function.Label()
	case *Join:
		if len(n.LeftKeys) > 0 {
			return "Hash " + n.Kind.String()
		}
		return "Nested Loop " + n.Kind.String()
	case *SetOperation:
		return [...]string{UnionAll: "Append", IntersectAll: "Intersect", ExceptAll: "Except"}[n.Kind]
	}
	return strings.TrimPrefix(fmt.Sprintf("%T", node), "*plan.")
}

func appendLabel(n *Append) string {
	text := "Append"
	if n.Pruning != nil {
		text = "Pruned " + text
	}
	if n.Reverse {
		text += " Backward"
	}
	return text + " on " + n.Scan.Table.Name.Name
}

func scanLabel(n *Scan) string {
	access := n.Access
	if access.Row != nil {
		return "Cursor Scan on " + n.Table.Name.Name
	}
	if len(access.Tests) > 0 {
		return invertedScanLabel(n)
	}
	var keys []string
	for i, column := range access.Index.Columns {
		name := keyName(n.Table, column)
		if i < len(access.Fixed) {
			keys = append(keys, name+" =")
		} else if i == len(access.Fixed) && access.Ranged() {
			keys = append(keys, name+" range")
		}
	}
	if len(keys) == 0 && access.Index == n.Table.Primary() && !access.Reverse {
		return "Seq Scan on " + n.Table.Name.Name
	}
	text := "Index Scan"
	if access.Reverse {
		text += " Backward"
	}
	text += fmt.Sprintf(" using %s on %s", access.Index.Name, n.Table.Name.Name)
	if len(keys) > 0 {
		text += " (" + strings.Join(keys, ", ") + ")"
	}
	return text
}

func keyName(table *schema.Table, key schema.IndexColumn) string {
	if key.Expression != nil {
		return key.Expression.Text
	}
	return table.Columns[table.Ordinal(key.ID)].Name
}

func invertedScanLabel(n *Scan) string {
	var indexes []string
	for test := range n.Access.EachTest {
		if !slices.Contains(indexes, test.Index.Name) {
			indexes = append(indexes, test.Index.Name)
		}
	}
	return fmt.Sprintf("Index Scan using %s on %s (%s)", strings.Join(indexes, ", "), n.Table.Name.Name,
		testsLabel(n.Table, n.Access.Tests))
}

func testsLabel(table *schema.Table, tests []KeyTest) string {
	labels := make([]string, len(tests))
	for i, test := range tests {
		var arms []string
		for _, arm := range test.Arms {
			arms = append(arms, testsLabel(table, arm))
		}
		switch {
		case arms != nil:
			labels[i] = "(" + strings.Join(arms, " or ") + ")"
		case test.Scope != nil:
			labels[i] = keyName(table, test.Index.Columns[test.Column]) + " " + test.Operator + " within equal keys"
		default:
			labels[i] = keyName(table, test.Index.Columns[test.Column]) + " " + test.Operator
		}
	}
	return strings.Join(labels, ", ")
}
