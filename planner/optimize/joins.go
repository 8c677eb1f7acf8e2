package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// planJoins is restrict for a join, or for conditions that may become joins. Each join
// that it builds has one of the inputs on its right.
func (o *Optimizer) planJoins(node plan.Node, conditions []*plan.Expr, wanted goal) plan.Node {
	g := &graph{Optimizer: o, goal: wanted, owners: map[plan.Column]*input{}}
	g.collect(node, conditions, true)
	conditions = g.joinSubqueries(append(g.conditions, conditions...))
	if len(g.inputs) == 1 {
		return g.planInput(g.inputs[0], conditions, wanted)
	}
	g.classify(conditions)
	for _, in := range g.inputs {
		g.settle(in)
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
		result = filtered(join, s.then)
	}
	return filtered(result, g.last)
}

func (g *graph) planInput(in *input, conditions []*plan.Expr, wanted goal) plan.Node {
	switch n := in.node.(type) {
	case *plan.Filter:
		return g.restrict(n, conditions, wanted)
	case *plan.Join:
		narrowOuterJoin(n, conditions)
		if n.Kind != plan.FullJoin {
			return g.restrict(n, conditions, wanted)
		}
	}
	return g.descend(in.node, conditions, wanted)
}

// extractKeys makes hash keys of a join's equalities.
func extractKeys(join *plan.Join) {
	left, right := definedBy(join.Left), definedBy(join.Right)
	join.On = slices.DeleteFunc(slices.Clone(join.On), func(e *plan.Expr) bool {
		a, b, ok := sides(e, right, left)
		if ok {
			join.LeftKeys, join.RightKeys = append(join.LeftKeys, a), append(join.RightKeys, b)
		}
		return ok
	})
}
