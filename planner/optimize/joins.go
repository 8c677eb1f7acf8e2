package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// planJoins pushes conditions into a tree of joins, or into a node whose conditions may become joins, and chooses the
// join order. The result is left-deep: each join has one of the inputs on its right.
func (o *Optimizer) planJoins(node plan.Node, conditions []*plan.Expr, wanted goal) plan.Node {
	g := &joinGraph{Optimizer: o, goal: wanted, owners: map[plan.Column]*input{}}
	g.collect(node, conditions, true)
	conditions = g.joinSubqueries(append(g.conditions, conditions...))
	if len(g.inputs) == 1 {
		return g.planInput(g.inputs[0], conditions, wanted)
	}
	g.distributeConditions(conditions)
	for _, in := range g.inputs {
		g.prepareInput(in)
	}
	steps := g.cheapestOrder()
	result := g.planInput(steps[0].input, steps[0].own, wanted)
	for _, s := range steps[1:] {
		join := &plan.Join{Kind: s.kind, Left: result, On: s.match, Loop: s.loop || s.lookup}
		own := s.own
		if join.Loop {
			own = slices.Concat(own, s.match)
			join.On = nil
		}
		join.Right = g.planInput(s.input, own, goal{repeated: wanted.repeated || join.Loop})
		if !join.Loop {
			extractKeys(join)
		}
		result = filtered(join, s.postFilter)
	}
	return filtered(result, g.volatile)
}

func (g *joinGraph) planInput(in *input, conditions []*plan.Expr, wanted goal) plan.Node {
	switch n := in.node.(type) {
	case *plan.Filter:
		return g.pushDown(n, conditions, wanted)
	case *plan.Join:
		reduceOuterJoin(n, conditions)
		if n.Kind != plan.FullJoin {
			return g.pushDown(n, conditions, wanted)
		}
	}
	return g.pushThrough(in.node, conditions, wanted)
}

// extractKeys makes hash keys of a join's equalities.
func extractKeys(join *plan.Join) {
	left := definedBy(join.Left)
	right := definedBy(join.Right)
	var rest []*plan.Expr
	for _, e := range join.On {
		if leftKey, rightKey, ok := equalityOperands(e, right, left); ok {
			join.LeftKeys = append(join.LeftKeys, leftKey)
			join.RightKeys = append(join.RightKeys, rightKey)
		} else {
			rest = append(rest, e)
		}
	}
	join.On = rest
}
