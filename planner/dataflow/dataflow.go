package dataflow

import (
	"fmt"
	"slices"

	"github.com/eddydb/eddy/planner/optimize"
	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/types"
)

// MaxOperators bounds a Flow, in which each use of a WITH query and each half of a
// full join has operators of its own.
const MaxOperators = 500

// Flow is a query whose result is the Output columns of Root.
type Flow struct {
	Root   *TopK
	Output []plan.Column
}

// Obstacle says why a query cannot be maintained incrementally, and is re-evaluated instead.
type Obstacle string

// ReadsClock is the Obstacle of a query whose result changes with time alone.
const ReadsClock Obstacle = "it reads the clock"

// HasHiddenReads is the Obstacle of a query that calls a STABLE function, whose reads only running it shows.
const HasHiddenReads Obstacle = "it calls a STABLE function that cannot be inlined"

// builder translates one query.
type builder struct {
	*optimize.Optimizer
	// pin ties the plan to the value that a literal has.
	pin      func(*plan.Expr)
	obstacle Obstacle
	// shared holds the subqueries and WITH queries that have been translated.
	shared map[plan.Node]rows
	// lets holds the columns that Let expressions define.
	lets plan.Columns
	// nullAsFalse holds the IN tests for which NULL and false have the same effect.
	nullAsFalse map[*plan.Expr]bool
}

// rows is a translated operator, with the order of its rows.
type rows struct {
	plan.Node
	order order
	// sorted is set if reading it from the start returns the rows in that order.
	sorted bool
	size   int // in operators
}

// under returns the rows of node, an operator that reads r and keeps its order.
func (r rows) under(node plan.Node) rows { return rows{node, r.order, r.sorted, r.size + 1} }

// Of translates a query, which it may modify. The Flow is nil if there is an Obstacle.
func Of(query *plan.Query, optimizer *optimize.Optimizer, pin func(*plan.Expr)) (*Flow, Obstacle) {
	b := &builder{Optimizer: optimizer, pin: pin, shared: map[plan.Node]rows{}, nullAsFalse: map[*plan.Expr]bool{}}
	if contains(&plan.Project{Input: query.Root, Exprs: query.Output}, func(plan.Node) bool { return false }, readsClock) {
		return nil, ReadsClock
	}
	result := b.subqueries(b.translate(query.Root), query.Output)
	result, output := b.columns(result, query.Output...)
	root, limited := result.Node.(*TopK)
	if !limited || !result.order.startsWith(orderByPosition(root.PositionColumn)) { // a Sort above it has changed the order
		root = b.topK(result, null(types.Int8), null(types.Int8)).Node.(*TopK)
	}
	if b.obstacle != "" {
		return nil, b.obstacle
	}
	return &Flow{root, output}, ""
}

// refuse records the first obstacle. It returns a placeholder, so that translation can finish without a check at each step.
func (b *builder) refuse(format string, args ...any) rows {
	if b.obstacle == "" {
		b.obstacle = Obstacle(fmt.Sprintf(format, args...))
	}
	return b.unit()
}

func (b *builder) translate(node plan.Node) rows {
	if b.obstacle != "" {
		return b.unit()
	}
	if !readsTables(node) {
		return b.fixed(node)
	}
	r := b.operator(node)
	if r.size > MaxOperators {
		return b.refuse("it needs more than %d operators", MaxOperators)
	}
	return r
}

func (b *builder) operator(node plan.Node) rows {
	switch n := node.(type) {
	case *plan.Scan:
		return b.scan(n)
	case *plan.Values, *plan.Generate: // with a subquery among its expressions
		return b.join(plan.InnerJoin, b.subqueries(b.unit(), node.Parts().Exprs), b.fixed(node), nil)
	case *plan.Subplan, *plan.With:
		return b.translate(*node.Parts().Inputs[0])
	case *plan.CommonScan:
		return b.commonScan(n)
	case *plan.Lookup:
		return b.translate(b.withoutLookup(n))
	case *plan.Filter:
		return b.filter(b.translate(n.Input), n.Conditions)
	case *plan.Project:
		return project(b.inputOf(n), n.Columns, n.Exprs)
	case *plan.Sort:
		input := b.inputOf(n)
		input.order = append(orderBy(n.Keys), input.order...)
		input.sorted = false
		return input
	case *plan.Limit:
		if slices.ContainsFunc(n.Parts().Exprs, queriesTables) {
			return b.refuse("its LIMIT or OFFSET is a subquery")
		}
		return b.topK(b.translate(n.Input), n.Offset, n.Count)
	case *plan.Join:
		return b.plannedJoin(n)
	case *plan.Append:
		return b.concatenation(n)
	case *plan.SetOperation:
		return b.setOperation(n)
	case *plan.Aggregate:
		return b.aggregate(b.inputOf(n), n.GroupBy, n.Calls...)
	case *plan.Distinct:
		return b.distinct(n)
	case *plan.Window:
		return b.window(n)
	case *plan.ServerView:
		return b.refuse("it reads the view %s", n.View.Name.Name)
	case *plan.GroupingSets:
		return b.refuse("it has grouping sets")
	case *plan.LimitWithTies:
		return b.refuse("it has FETCH FIRST ... WITH TIES")
	case *plan.Recursive:
		return b.refuse("it is recursive")
	}
	return b.refuse("it has an operator of type %T", node)
}

// inputOf translates an operator's only input, with the subqueries that the operator evaluates.
func (b *builder) inputOf(node plan.Node) rows {
	parts := node.Parts()
	return b.subqueries(b.translate(*parts.Inputs[0]), parts.Exprs)
}

// once translates a tree that several places may read, and reports whether this is the first of them.
func (b *builder) once(root plan.Node, translate func() rows) (_ rows, first bool) {
	r, found := b.shared[root]
	if !found {
		r = translate()
		b.shared[root] = r
	}
	return r, !found
}

func (b *builder) commonScan(n *plan.CommonScan) rows {
	query := n.Table.Statement.(*plan.Query)
	table, _ := b.once(query.Root, func() rows { return b.subqueries(b.translate(query.Root), query.Output) })
	return buffered(b.withPosition(project(table, n.Columns, query.Output)))
}

func buffered(r rows) rows { return r.under(&Buffer{r.Node}) }

// fixed wraps a tree that reads no table. Its rows are ordered by their number.
func (b *builder) fixed(node plan.Node) rows {
	usage := plan.UsageOfNode(node)
	f := &Fixed{Rows: node}
	f.parts.Reads = slices.Collect(usage.Free().All())
	f.parts.Defines = slices.Collect(usage.Defines.All())
	if values, ok := node.(*plan.Values); ok && len(values.Rows) == 1 {
		return rows{Node: f, sorted: true, size: 1}
	}
	ordinal := b.NewColumn(types.Int8)
	f.Ordinal = ordinal.Column
	f.parts.Defines = append(f.parts.Defines, ordinal.Column)
	return rows{Node: f, order: order{{value: ordinal}}, sorted: true, size: 1}
}

// unit is one row without columns.
func (b *builder) unit() rows { return b.fixed(&plan.Values{Rows: [][]*plan.Expr{nil}}) }

// filter tests the conditions without subqueries first, which may guard the others.
func (b *builder) filter(input rows, conditions []*plan.Expr) rows {
	if window, ok := input.Node.(*Regroup); ok && window.Head.Last == nil {
		window.Head = headUnder(window, conditions)
	}
	nested, simple := split(conditions, queriesTables)
	if len(simple) > 0 {
		input = input.under(&plan.Filter{Input: input.Node, Conditions: simple})
	}
	for i := range nested {
		nested[i] = b.asCondition(nested[i])
		input = b.subqueries(input, nested[i:i+1])
		input = input.under(&plan.Filter{Input: input.Node, Conditions: nested[i : i+1]})
	}
	return input
}

func project(input rows, columns []plan.Column, exprs []*plan.Expr) rows {
	if len(columns) == 0 {
		return input
	}
	return input.under(&plan.Project{Input: input.Node, Columns: columns, Exprs: exprs})
}

// columns returns a column for each of exprs, computing those that are not one yet.
func (b *builder) columns(input rows, exprs ...*plan.Expr) (_ rows, columns []plan.Column) {
	for _, e := range exprs {
		e = e.Unlabelled()
		if e.Op != plan.ColumnRef {
			input, e = b.computed(input, e)
		}
		columns = append(columns, e.Column)
	}
	return input, columns
}

// computed adds a column with the value of e, and returns a reference to it.
func (b *builder) computed(input rows, e *plan.Expr) (_ rows, ref *plan.Expr) {
	ref = b.NewColumnLike(e)
	if top, ok := input.Node.(*plan.Project); ok && !plan.UsageOf(e).Free().Intersects(plan.Columns{}.With(top.Columns...)) {
		input.Node = &plan.Project{
			Input:   top.Input,
			Columns: append(slices.Clip(top.Columns), ref.Column),
			Exprs:   append(slices.Clip(top.Exprs), e),
		}
		return input, ref
	}
	return project(input, []plan.Column{ref.Column}, []*plan.Expr{e}), ref
}
