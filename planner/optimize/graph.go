package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// graph is a tree of joins taken apart: the inputs in written order, and what relates them.
type graph struct {
	*Optimizer
	goal
	inputs []*input
	// conditions must hold of every row of the result. Those in last are volatile, and
	// are tested once for each.
	conditions, last []*plan.Expr
	owners           map[plan.Column]*input
	columns          plan.Columns
}

// input is one of the things joined.
type input struct {
	node  plan.Node
	usage plan.Usage
	// kind is how it joins those before it. Unless that is an inner join, on decides what matches.
	kind plan.JoinKind
	on   []*plan.Expr
	// loop is set if it must run for each row, and after holds the inputs that must come first.
	loop  bool
	after []*input
	// own are the conditions on it alone, and links those that it shares.
	own     []*plan.Expr
	links   []*link
	members []*member
	estimate

	// joined is set once an order that is being tried includes it.
	joined bool
}

// link is a condition to test as soon as all of its inputs are joined.
type link struct {
	condition *plan.Expr
	inputs    []*input
}

func (g *graph) add(node plan.Node, kind plan.JoinKind) *input {
	in := &input{node: node, usage: plan.UsageOfNode(node), kind: kind}
	for column := range in.usage.Defines.All() {
		g.owners[column] = in
		g.columns.Add(column)
	}
	g.inputs = append(g.inputs, in)
	return in
}

// inputsOf returns the inputs that provide columns.
func (g *graph) inputsOf(columns plan.Columns) (inputs []*input) {
	for column := range columns.All() {
		if in := g.owners[column]; in != nil && !slices.Contains(inputs, in) {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// collect adds the inputs and conditions under node. Its rows matter only where all of known hold.
func (g *graph) collect(node plan.Node, known []*plan.Expr, root bool) {
	switch n := node.(type) {
	case *plan.Filter:
		if !plan.UsageOf(n.Conditions...).Volatile() {
			g.collect(n.Input, slices.Concat(known, n.Conditions), false)
			g.conditions = append(g.conditions, simplified(n.Conditions)...)
			return
		}
	case *plan.Join:
		narrowOuterJoin(n, known)
		fixed := plan.UsageOf(n.On...).Volatile() || n.Loop && !repeatable(plan.UsageOfNode(n.Right))
		if n.Kind != plan.FullJoin && (root || !fixed) {
			g.collectJoin(n, known)
			return
		}
	}
	g.add(node, plan.InnerJoin)
}

func (g *graph) collectJoin(join *plan.Join, known []*plan.Expr) {
	first, on := len(g.inputs), simplified(join.On)
	if join.Kind == plan.InnerJoin && len(on) > 0 {
		known = slices.Concat(known, on)
	}
	g.collect(join.Left, known, false)
	if join.Kind == plan.InnerJoin && !join.Loop {
		g.collect(join.Right, known, false)
	} else {
		left := slices.Clone(g.inputs[first:])
		right := g.add(join.Right, join.Kind)
		right.loop = join.Loop
		if right.loop || plan.UsageOf(on...).Volatile() {
			right.after = left
		}
		if join.Kind != plan.InnerJoin {
			right.on = on
			on = nil
		}
	}
	g.conditions = append(g.conditions, on...)
}

// narrowOuterJoin stops a join from padding rows that conditions would then reject.
func narrowOuterJoin(join *plan.Join, conditions []*plan.Expr) {
	if join.Kind == plan.FullJoin {
		if rejectsNulls(conditions, definedBy(join.Left)) {
			join.Kind = plan.LeftJoin
		} else if rejectsNulls(conditions, definedBy(join.Right)) {
			join.Kind, join.Left, join.Right = plan.LeftJoin, join.Right, join.Left
		}
	}
	if join.Kind == plan.LeftJoin && rejectsNulls(conditions, definedBy(join.Right)) {
		join.Kind = plan.InnerJoin
	}
}

// assign gives a condition to the inputs that it concerns.
func (g *graph) assign(condition *plan.Expr) {
	usage := plan.UsageOf(condition)
	inputs := g.inputsOf(usage.Free())
	switch {
	case usage.Volatile():
		g.last = append(g.last, condition)
	case len(inputs) == 0:
		g.inputs[0].own = append(g.inputs[0].own, condition)
	case len(inputs) == 1 && inputs[0].kind == plan.InnerJoin:
		inputs[0].own = append(inputs[0].own, condition)
	default:
		l := &link{condition, inputs}
		for _, in := range inputs {
			in.links = append(in.links, l)
		}
	}
}

// settle works out what an input must follow, once all conditions are assigned.
func (g *graph) settle(in *input) {
	if in.loop && repeatable(in.usage) && len(in.links)+len(in.members) > 0 {
		// Otherwise it keeps its place, as a set-returning function in a select list must.
		in.after = g.inputsOf(in.usage.Free())
	}
	if in.kind != plan.InnerJoin {
		in.own, in.on = splitIndependent(in.on, g.columns.Without(in.usage.Defines))
		in.after = append(in.after, g.inputsOf(plan.UsageOf(in.on...).Free().Without(in.usage.Defines))...)
	}
	if len(g.inputs) > 1 {
		in.estimate = g.estimate(in.node, in.own)
	}
}
