package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// joinGraph is a tree of joins, flattened into its inputs in written order and the conditions between them.
type joinGraph struct {
	*Optimizer
	goal
	inputs []*input
	// conditions must hold for every row of the result.
	conditions []*plan.Expr
	// volatile holds the conditions that are tested last, once for each row of the result.
	volatile []*plan.Expr
	// columns is all that the inputs define, and owners gives the input that defines each.
	columns plan.Columns
	owners  map[plan.Column]*input
}

// input is one of the relations that are joined.
type input struct {
	node  plan.Node
	usage plan.Usage
	// kind is how it joins those before it. Unless that is an inner join, on decides what matches.
	kind plan.JoinKind
	on   []*plan.Expr
	// loop is set if it must run again for each outer row, as a LATERAL subquery must.
	loop bool
	// after holds the inputs that must be joined before it.
	after []*input
	// own holds the conditions on this input alone.
	own []*plan.Expr
	// joinConditions holds the conditions that it shares with other inputs.
	joinConditions []*joinCondition
	// members holds its columns that are in equivalence classes.
	members []*member
	estimate

	// joined is set once the join order that is being tried includes it.
	joined bool
}

// joinCondition is a condition to test as soon as all of its inputs are joined.
type joinCondition struct {
	condition *plan.Expr
	inputs    []*input
}

func (g *joinGraph) add(node plan.Node, kind plan.JoinKind) *input {
	in := &input{node: node, usage: plan.UsageOfNode(node), kind: kind}
	for column := range in.usage.Defines.All() {
		g.owners[column] = in
		g.columns.Add(column)
	}
	g.inputs = append(g.inputs, in)
	return in
}

// inputsOf returns the inputs that provide columns.
func (g *joinGraph) inputsOf(columns plan.Columns) (inputs []*input) {
	for column := range columns.All() {
		if in := g.owners[column]; in != nil && !slices.Contains(inputs, in) {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// collect adds the inputs and conditions under node. known holds the conditions above it, which may reduce its outer joins.
func (g *joinGraph) collect(node plan.Node, known []*plan.Expr, root bool) {
	switch n := node.(type) {
	case *plan.Filter:
		if !plan.UsageOf(n.Conditions...).Volatile() {
			g.collect(n.Input, slices.Concat(known, n.Conditions), false)
			g.conditions = append(g.conditions, simplified(n.Conditions)...)
			return
		}
	case *plan.Join:
		reduceOuterJoin(n, known)
		mustStayWhole := plan.UsageOf(n.On...).Volatile() || n.Loop && !repeatable(plan.UsageOfNode(n.Right))
		if n.Kind != plan.FullJoin && (root || !mustStayWhole) {
			g.collectJoin(n, known)
			return
		}
	}
	g.add(node, plan.InnerJoin)
}

func (g *joinGraph) collectJoin(join *plan.Join, known []*plan.Expr) {
	first := len(g.inputs)
	on := simplified(join.On)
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

// reduceOuterJoin makes a full join a left one, and a left join an inner one, if conditions reject the rows that it pads with NULL.
func reduceOuterJoin(join *plan.Join, conditions []*plan.Expr) {
	if join.Kind == plan.FullJoin {
		if rejectsNulls(conditions, definedBy(join.Left)) {
			join.Kind = plan.LeftJoin
		} else if rejectsNulls(conditions, definedBy(join.Right)) {
			join.Kind = plan.LeftJoin
			join.Left, join.Right = join.Right, join.Left
		}
	}
	if join.Kind == plan.LeftJoin && rejectsNulls(conditions, definedBy(join.Right)) {
		join.Kind = plan.InnerJoin
	}
}

// assign gives a condition to the inputs that it concerns.
func (g *joinGraph) assign(condition *plan.Expr) {
	usage := plan.UsageOf(condition)
	inputs := g.inputsOf(usage.Free())
	switch {
	case usage.Volatile() || slices.Contains(g.late, condition):
		g.volatile = append(g.volatile, condition)
	case len(inputs) == 0:
		g.inputs[0].own = append(g.inputs[0].own, condition)
	case len(inputs) == 1 && inputs[0].kind == plan.InnerJoin:
		inputs[0].own = append(inputs[0].own, condition)
	default:
		l := &joinCondition{condition, inputs}
		for _, in := range inputs {
			in.joinConditions = append(in.joinConditions, l)
		}
	}
}

// prepareInput works out which inputs must be joined before in, and estimates it. All conditions must have been assigned.
func (g *joinGraph) prepareInput(in *input) {
	if in.loop && repeatable(in.usage) && len(in.joinConditions)+len(in.members) > 0 {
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
