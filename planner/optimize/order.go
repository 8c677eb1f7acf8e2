package optimize

import (
	"cmp"
	"math"
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/sqlerr"
)

const (
	// searchEffort, divided by the number of inputs, is how many are tried as the first.
	searchEffort = 160
	// Another order must cost less than this share of the best so far to replace it, so
	// that where estimates say little the written order stands.
	betterShare = 0.8
	// reruns is how often an operator is taken to run, if it is more than once.
	reruns = 100.0
)

// bond is how an input relates to those already joined, from the best.
type bond uint8

const (
	byEquality bond = iota
	byCondition
	byNothing
)

// step joins one more input.
type step struct {
	*input
	// match decides which rows pair up, and then which of the results are kept.
	match, then []*plan.Expr
	bond        bond
	lookup      bool
	yields      float64
}

// cheapestOrder completes an order greedily from each of the most promising inputs.
func (g *graph) cheapestOrder() (best []step) {
	starts := slices.DeleteFunc(slices.Clone(g.inputs[1:]), func(in *input) bool { return in.kind != plan.InnerJoin || in.loop })
	slices.SortStableFunc(starts, func(a, b *input) int { return cmp.Compare(a.rows, b.rows) })
	if most := searchEffort / len(g.inputs); len(starts) > most+1 {
		starts = append(starts[:most], starts[len(starts)-1]) // the largest is best not held in memory
	}
	bestCost := math.Inf(1)
	for _, start := range slices.Insert(starts, 0, g.inputs[0]) {
		steps, cost := g.orderFrom(start, 1)
		if rows := steps[len(steps)-1].yields; g.first > 0 && g.first < rows && g.givesOrder(start) {
			steps, cost = g.orderFrom(start, g.first/rows)
		} else if g.order != nil {
			cost += rows
		}
		if best == nil || cost < bestCost*betterShare {
			best = steps
			bestCost = cost
		}
	}
	return best
}

// givesOrder reports whether reading can stop at the first rows of an input.
func (g *graph) givesOrder(in *input) bool {
	scan, ok := in.node.(*plan.Scan)
	if !ok || g.order == nil {
		return ok
	}
	access := g.access(scan, in.own, g.order)
	return !g.NoIndexes && orient(scan, &access, g.order)
}

// orderFrom reads a share of start, and then always joins the input that leaves the fewest rows.
func (g *graph) orderFrom(start *input, share float64) (steps []step, cost float64) {
	for _, in := range g.inputs {
		in.joined = in == start
	}
	rows, cost := max(1, start.rows*share), start.cost*share
	if g.repeated && slices.ContainsFunc(start.own, func(e *plan.Expr) bool { return isEquality(e) && g.fromOutside(e) }) {
		cost = min(cost, rows+cost/reruns) // see hashRepeated
	}
	steps = append(make([]step, 0, len(g.inputs)), step{input: start, yields: rows})
	for len(steps) < len(g.inputs) {
		sqlerr.AbortIfDone(g.Cancel)
		var next step
		for _, in := range g.inputs {
			if in.joined || slices.ContainsFunc(in.after, func(first *input) bool { return !first.joined }) {
				continue
			}
			if s := g.stepTo(in, rows); next.input == nil || cmp.Or(cmp.Compare(s.bond, next.bond), cmp.Compare(s.yields, next.yields*betterShare)) < 0 {
				next = s
			}
		}
		cost += g.chooseMethod(&next, rows) + next.yields
		steps = append(steps, next)
		rows = next.yields
		next.joined = true
	}
	return steps, cost
}

func (g *graph) fromOutside(e *plan.Expr) bool {
	return !plan.UsageOf(e).Free().Without(g.columns).Empty()
}

// stepTo joins an input to so many rows.
func (g *graph) stepTo(in *input, rows float64) step {
	s := step{input: in, match: slices.Clip(in.on), bond: byNothing}
	for _, l := range in.links {
		if slices.ContainsFunc(l.inputs, func(other *input) bool { return other != in && !other.joined }) {
			continue
		}
		if in.kind == plan.InnerJoin {
			s.match = append(s.match, l.condition)
		} else {
			s.then = append(s.then, l.condition)
		}
	}
	// Equalities between the same rows are seldom independent, so only the narrowest counts.
	keyed, other := 1.0, 1.0
	for _, e := range s.match {
		if isEquality(e) {
			keyed = min(keyed, g.matchShare(e, max(in.whole, rows)))
			s.bond = byEquality
		} else {
			other, s.bond = other*boundShare, min(s.bond, byCondition)
		}
	}
	for _, m := range in.members {
		if partner, e := m.partner(); partner != nil {
			s.match = append(s.match, e)
			s.bond = byEquality
			if !m.fixed {
				keyed = min(keyed, g.matchShare(e, max(in.whole, partner.input.whole)))
			}
		}
	}
	matches := in.rows * keyed * other
	switch in.kind {
	case plan.LeftJoin:
		matches = max(1, matches)
	case plan.SemiJoin:
		matches = min(1, matches)
	case plan.AntiJoin:
		matches = otherShare
	}
	if in.loop || in.rows <= 1 {
		s.bond = byEquality
	}
	s.yields = min(max(1, rows*matches*shareOf(s.then)), math.MaxInt64)
	return s
}

// chooseMethod decides between hashing and looking rows up, and returns the cost for so many rows.
func (g *graph) chooseMethod(s *step, rows float64) float64 {
	if s.loop {
		return rows * s.cost
	}
	hashed := s.cost + s.rows*buildCost
	if g.repeated && s.usage.Free().Empty() && !slices.ContainsFunc(s.own, g.fromOutside) {
		hashed /= reruns
	}
	hashed += rows * probeCost
	if !slices.ContainsFunc(s.match, isEquality) {
		hashed += rows * s.rows * probeCost
	}
	if s.match == nil || !repeatable(s.usage) || plan.UsageOf(s.match...).Volatile() {
		return hashed
	}
	each := g.estimate(s.node, slices.Concat(s.own, s.match)).cost
	s.lookup = each < s.cost && (rows*each < hashed || g.RowCount == nil && slices.ContainsFunc(s.match, isEquality))
	if s.lookup {
		return rows * each
	}
	return hashed
}
