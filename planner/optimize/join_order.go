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
	// Another order must cost less than this fraction of the best so far to replace it, so
	// that where estimates say little the written order stands.
	improvementFactor = 0.8
	// reruns is how often an operator is taken to run, if it is more than once.
	reruns = 100.0
)

// connection is the kind of condition that connects an input to those already joined. Lower is better.
type connection uint8

const (
	byEquality connection = iota
	byCondition
	crossProduct
)

// step joins one more input.
type step struct {
	*input
	// match decides which rows pair up.
	match []*plan.Expr
	// postFilter is tested after an outer, semi or anti join.
	postFilter []*plan.Expr
	connection connection
	// lookup is set for index lookups, in place of a hash table.
	lookup bool
	// outputRows is the estimated number of rows after the step.
	outputRows float64
}

// betterThan prefers the stronger connection, and then clearly fewer rows.
func (s step) betterThan(other step) bool {
	if s.connection != other.connection {
		return s.connection < other.connection
	}
	return cmp.Less(s.outputRows, other.outputRows*improvementFactor)
}

// cheapestOrder completes an order greedily from each of the most promising inputs.
func (g *joinGraph) cheapestOrder() (best []step) {
	starts := slices.DeleteFunc(slices.Clone(g.inputs[1:]), func(in *input) bool { return in.kind != plan.InnerJoin || in.loop })
	slices.SortStableFunc(starts, func(a, b *input) int { return cmp.Compare(a.rows, b.rows) })
	most := searchEffort / len(g.inputs)
	if len(starts) > most+1 {
		starts = append(starts[:most], starts[len(starts)-1]) // the largest is best not held in memory
	}
	bestCost := math.Inf(1)
	for _, start := range slices.Insert(starts, 0, g.inputs[0]) {
		steps, cost := g.orderFrom(start, 1)
		rows := steps[len(steps)-1].outputRows
		if g.first > 0 && g.first < rows && g.givesOrder(start) {
			steps, cost = g.orderFrom(start, g.first/rows)
		} else if g.order != nil {
			cost += rows
		}
		if best == nil || cost < bestCost*improvementFactor {
			best = steps
			bestCost = cost
		}
	}
	return best
}

// givesOrder reports whether an input can be read in the wanted order, so that a LIMIT can stop it early.
func (g *joinGraph) givesOrder(in *input) bool {
	scan, ok := in.node.(*plan.Scan)
	if !ok || g.order == nil {
		return ok
	}
	access := g.access(scan, append(scan.Policy(), in.own...), g.order)
	return !g.NoIndexes && providesOrder(scan, &access, g.order)
}

// orderFrom builds a join order that reads a fraction of start, and then always joins the input that leaves the fewest rows.
func (g *joinGraph) orderFrom(start *input, fraction float64) (steps []step, cost float64) {
	for _, in := range g.inputs {
		in.joined = in == start
	}
	rows := max(1, start.rows*fraction)
	cost = start.cost * fraction
	if g.repeated && slices.ContainsFunc(start.own, func(e *plan.Expr) bool { return isEquality(e) && g.fromOutside(e) }) {
		cost = min(cost, rows+cost/reruns) // see hashRepeated
	}
	steps = append(make([]step, 0, len(g.inputs)), step{input: start, outputRows: rows})
	for len(steps) < len(g.inputs) {
		sqlerr.AbortIfDone(g.Cancel)
		var next step
		for _, in := range g.inputs {
			if in.joined || slices.ContainsFunc(in.after, func(first *input) bool { return !first.joined }) {
				continue
			}
			candidate := g.stepTo(in, rows)
			if next.input == nil || candidate.betterThan(next) {
				next = candidate
			}
		}
		cost += g.chooseJoinMethod(&next, rows) + next.outputRows
		steps = append(steps, next)
		rows = next.outputRows
		next.joined = true
	}
	return steps, cost
}

// fromOutside reports whether e reads a column of an outer query.
func (g *joinGraph) fromOutside(e *plan.Expr) bool {
	return !plan.UsageOf(e).Free().Without(g.columns).Empty()
}

// stepTo returns the step that joins an input to those already joined, which have the given number of rows.
func (g *joinGraph) stepTo(in *input, rows float64) step {
	s := step{input: in, match: slices.Clip(in.on), connection: crossProduct}
	for _, l := range in.joinConditions {
		if slices.ContainsFunc(l.inputs, func(other *input) bool { return other != in && !other.joined }) {
			continue
		}
		if in.kind == plan.InnerJoin {
			s.match = append(s.match, l.condition)
		} else {
			s.postFilter = append(s.postFilter, l.condition)
		}
	}
	// Equalities between the same rows are seldom independent, so only the narrowest counts.
	keyed, other := 1.0, 1.0
	for _, e := range s.match {
		if isEquality(e) {
			keyed = min(keyed, g.joinSelectivity(e, max(in.totalRows, rows)))
			s.connection = byEquality
		} else {
			other *= rangeSelectivity
			s.connection = min(s.connection, byCondition)
		}
	}
	for _, m := range in.members {
		if partner, e := m.partner(); partner != nil {
			s.match = append(s.match, e)
			s.connection = byEquality
			if !m.hasConstant {
				keyed = min(keyed, g.joinSelectivity(e, max(in.totalRows, partner.input.totalRows)))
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
		matches = defaultSelectivity
	}
	if in.loop || in.rows <= 1 {
		s.connection = byEquality
	}
	s.outputRows = min(max(1, rows*matches*conditionSelectivity(s.postFilter)), math.MaxInt64)
	return s
}

// chooseJoinMethod decides between a hash join and index lookups, and returns the step's cost for a number of outer rows.
func (g *joinGraph) chooseJoinMethod(s *step, rows float64) float64 {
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
	perLookup := g.estimate(s.node, slices.Concat(s.own, s.match)).cost
	liveEquiJoin := g.RowCount == nil && slices.ContainsFunc(s.match, isEquality)
	s.lookup = perLookup < s.cost && (rows*perLookup < hashed || liveEquiJoin)
	if s.lookup {
		return rows * perLookup
	}
	return hashed
}
