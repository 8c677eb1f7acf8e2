package dataflow

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
)

// MaxArms bounds an OR whose arms are routed each on its own, and maxKeySize the terms of a computed key.
const MaxArms, maxKeySize = 8, 16

// route picks the conditions by which changed rows are routed to a scan. It uses an expression
// as a key only if no column will do, because fewer plans can share such a route.
func (b *builder) route(n *plan.Scan, conditions []*plan.Expr) (route Route) {
	limits := n.Limits(conditions)
	for _, limit := range limits {
		key := limit.Subject.Unlabelled().CollatedLike(limit.Subject)
		switch {
		case key.Op != plan.ColumnRef || !slices.Contains(n.Columns, key.Column) || limit.Comparison == functions.NotEqual:
		case limit.Comparison == functions.Equal:
			route.match(key, limit.Values)
		case route.Ranged != nil && (route.Ranged.Column != key.Column || route.Ranged.Order() != key.Order()):
		case limit.Comparison == functions.Greater || limit.Comparison == functions.GreaterOrEqual:
			route.Ranged = key
			route.Lower = limit.Values[0]
		default:
			route.Ranged = key
			route.Upper = limit.Values[0]
		}
	}
	for _, limit := range limits {
		if len(route.Matches) == 0 && limit.Comparison == functions.Equal && dependsOnRowAlone(limit.Subject, n) && cheap(limit.Subject) {
			route.match(b.pinned(limit.Subject), limit.Values)
		}
	}
	return route
}

// match adds an equality. It takes at most one list of values, since two would multiply the keys to watch.
func (r *Route) match(key *plan.Expr, values plan.KeyValues) {
	if !values.Several() || !r.hasList() {
		r.Matches = append(r.Matches, Match{key, values})
	}
}

func (r Route) hasList() bool {
	return slices.ContainsFunc(r.Matches, func(m Match) bool { return m.Values.Several() })
}

// arms splits a Source by the first OR that narrows its route in every arm, or returns nil.
func (b *builder) arms(s *Source) []Arm {
	for _, or := range s.Own {
		if or.Op != plan.Or || len(or.Args) > MaxArms {
			continue
		}
		var arms []Arm
		earlier := slices.Clip(s.Own)
		for _, e := range or.Args {
			route := b.route(s.Scan, slices.Concat(e.Conjuncts(), s.Own))
			if len(route.Matches) > len(s.Route.Matches) {
				arms = append(arms, Arm{append(earlier, e), route})
			}
			earlier = slices.Clip(append(earlier, logic(plan.IsDistinct, e, boolean(true))))
		}
		if len(arms) == len(or.Args) {
			return arms
		}
	}
	return nil
}

// cheapFunctions take time in proportion to their arguments, and give results that are not much larger.
var cheapFunctions = strings.Fields(`+ - * / % & || -> ->> #> #>> abs btrim date_part date_trunc extract left length lower md5
	right split_part substr substring timezone upper`)

// cheap reports whether e is fast enough to be a routing key. It is evaluated for
// every write to its table, and the diffs of all subscriptions wait for that.
func cheap(e *plan.Expr) bool {
	size, allowed := 0, true
	plan.Walk([]*plan.Expr{e}, func(part *plan.Expr) {
		size++
		if part.Op == plan.Call {
			cast := part.Function.Name == part.Type.Name
			allowed = allowed && (cast || slices.Contains(cheapFunctions, part.Function.Name))
		}
	})
	return allowed && size <= maxKeySize
}

// dependsOnRowAlone reports whether e has the same value for a row in every session. A date or time literal may not.
func dependsOnRowAlone(e *plan.Expr, n *plan.Scan) bool {
	usage := plan.UsageOf(e)
	alone := usage.Volatility == functions.Immutable && !usage.Free().Empty() && usage.Free().Without(definedBy(n)).Empty()
	plan.Walk([]*plan.Expr{e}, func(part *plan.Expr) {
		isDateTime := part.Op == plan.Literal && part.Type.ReadsBySettings()
		alone = alone && part.Op != plan.Param && part.Query == nil && !isDateTime && (part.Op != plan.Call || !part.Function.RunsStored())
	})
	return alone
}

// pinned returns a copy of e with constants for its literals.
func (b *builder) pinned(e *plan.Expr) *plan.Expr {
	copied := *e
	copied.Args = make([]*plan.Expr, len(e.Args))
	if e.Op == plan.Literal {
		b.pin(e)
		copied.Op = plan.Const
	}
	for i, arg := range e.Args {
		copied.Args[i] = b.pinned(arg)
	}
	return &copied
}
