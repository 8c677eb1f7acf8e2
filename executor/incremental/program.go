package incremental

import (
	"fmt"
	"slices"
	"sync"

	"github.com/eddydb/eddy/executor"
	"github.com/eddydb/eddy/planner/dataflow"
	"github.com/eddydb/eddy/planner/plan"
)

// Program is a compiled Flow. It is immutable.
type Program struct {
	router *Router
	kit    executor.Kit
	root   *topK
	slots  int // of the outermost instance
	routes []*route
	// finished holds finished runs, for reuse.
	finished sync.Pool
}

// operator puts rows in the frame's slots, as the executor's do, and emits a weight for each.
type operator interface {
	// load yields all rows, and sets up whatever the operator holds. Only a
	// stateless one is loaded more than once.
	load(r *run, emit emitter) error
	// step yields the changes, some of which may cancel out.
	step(r *run, emit emitter) error
}

type emitter func(weight int) error

type compiler struct {
	*Program
	plan *plan.Plan
	// slots counts the state slots of the instance that the current operator belongs to.
	slots int
	// partitioned is the columns that the last Regroup's body wants.
	partitioned executor.Layout
	// innerLimits holds the compiled form of each pushed-down limit.
	innerLimits map[*dataflow.TopK]*topK
}

// Compile compiles a Flow with the plan that gives it its columns and literals.
func (r *Router) Compile(p *plan.Plan, flow *dataflow.Flow) *Program {
	c := &compiler{Program: &Program{router: r}, plan: p, innerLimits: map[*dataflow.TopK]*topK{}}
	c.kit = executor.NewKit(p, c.extend)
	c.root = c.topK(flow.Root, flow.Output)
	c.Program.slots = c.slots
	return c.Program
}

func (c *compiler) newSlot() int {
	c.slots++
	return c.slots - 1
}

func reads(exprs ...*plan.Expr) plan.Columns { return plan.UsageOf(exprs...).Free() }

// operator compiles a node, of whose columns only the needed have to be set.
func (c *compiler) operator(node plan.Node, needed plan.Columns) operator {
	switch n := node.(type) {
	case *dataflow.Source:
		return c.source(n, needed)
	case *dataflow.Fixed:
		return unchanging{c.fixed(n, needed)}
	case *dataflow.Buffer:
		return &buffer{c.operator(n.Input, needed), executor.LayoutOf(n.Input, needed)}
	case *plan.Filter:
		return c.filter(n, needed)
	case *plan.Project:
		return c.project(n, needed)
	case *plan.SetOperation:
		return c.union(n, needed)
	case *dataflow.Join:
		return c.join(n, needed)
	case *plan.Aggregate:
		return c.aggregate(n)
	case *dataflow.Regroup:
		return c.regroup(n, needed)
	case *dataflow.Repeat:
		return c.repeat(n)
	case *dataflow.TopK:
		return c.topK(n, executor.LayoutOf(n.Input, needed))
	}
	panic(fmt.Sprintf("incremental: unknown operator %T", node))
}

// extend compiles the leaves of the plans that the executor runs for a Flow.
func (c *compiler) extend(node plan.Node, needed plan.Columns) executor.Operator {
	switch n := node.(type) {
	case *dataflow.Source:
		s := c.search(n, needed, false)
		return func(f *executor.Frame, emit func() error) error { return s.run(f.Host.(*run), emit) }
	case *dataflow.Fixed:
		return c.fixed(n, needed)
	case *dataflow.Partition:
		return c.partition(n, needed)
	}
	panic(fmt.Sprintf("incremental: unknown leaf %T", node))
}

// route returns the route that classifies a scan's rows as spec does.
func (c *compiler) route(scan *plan.Scan, spec *dataflow.Route) *route {
	made := newRoute(c.plan, scan, spec)
	if i := slices.IndexFunc(c.routes, func(r *route) bool { return r.identity == made.identity }); i >= 0 {
		return c.routes[i]
	}
	c.routes = append(c.routes, c.router.intern(made))
	return c.routes[len(c.routes)-1]
}
