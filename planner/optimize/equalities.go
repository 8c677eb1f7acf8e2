package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// class is columns that are all equal in the result, so that any two can be joined on.
type class struct {
	members []*member
	// fixed is set if they also equal a value from outside the graph.
	fixed bool
}

type member struct {
	*class
	ref   *plan.Expr
	input *input
	// equal holds its equality with each other member that has been asked for.
	equal map[*member]*plan.Expr
}

// classify assigns conditions, after it has taken out the equalities between columns
// and carried the values of each column over to its equals.
func (g *graph) classify(conditions []*plan.Expr) {
	members := map[plan.Column]*member{}
	memberFor := func(ref *plan.Expr) *member {
		column := columnOf(ref)
		if members[column] == nil {
			m := &member{class: &class{}, ref: ref, input: g.owners[column], equal: map[*member]*plan.Expr{}}
			members[column], m.members, m.input.members = m, []*member{m}, append(m.input.members, m)
		}
		return members[column]
	}
	var rest []*plan.Expr
	for _, e := range conditions {
		if !g.equatesInputs(e) {
			g.assign(e)
			rest = append(rest, e)
		} else if a, b := memberFor(e.Args[0]).class, memberFor(e.Args[1]).class; a != b {
			for _, m := range b.members {
				m.class, a.members = a, append(a.members, m)
			}
		}
	}
	for _, e := range rest {
		g.carryOver(e, members)
	}
	for _, in := range g.inputs {
		in.keepOneMemberEach()
	}
}

func (g *graph) equatesInputs(e *plan.Expr) bool {
	if !isEquality(e) {
		return false
	}
	a, b := g.owners[columnOf(e.Args[0])], g.owners[columnOf(e.Args[1])]
	return a != nil && b != nil && a != b && a.kind == plan.InnerJoin && b.kind == plan.InnerJoin
}

// carryOver repeats column = value, or column IN (values), for the rest of the column's class.
func (g *graph) carryOver(e *plan.Expr, members map[plan.Column]*member) {
	if !isEquality(e) && e.Op != plan.In || hasSubquery(e) {
		return
	}
	for _, subject := range e.Args[:2] {
		m := members[columnOf(subject)]
		if m == nil {
			continue
		}
		values := valuesOf(columnOf(subject), e)
		if usage := plan.UsageOf(values...); values == nil || usage.Volatile() || usage.Free().Intersects(g.columns) {
			continue
		}
		m.fixed = m.fixed || !plan.KeyValues(values).Several()
		for _, other := range m.members {
			if other.input != m.input {
				carried := *e
				carried.Args = append([]*plan.Expr{other.ref}, values...)
				other.input.own = append(other.input.own, &carried)
			}
		}
	}
}

// keepOneMemberEach equates an input's own members of a class, after which the first stands for all.
func (in *input) keepOneMemberEach() {
	var kept []*member
	for _, m := range in.members {
		if i := slices.IndexFunc(kept, func(k *member) bool { return k.class == m.class }); i >= 0 {
			in.own = append(in.own, equality(kept[i].ref, m.ref))
		} else {
			kept = append(kept, m)
		}
	}
	in.members = kept
}

// partner returns a member of m's class that is already joined, and their equality; or nil.
func (m *member) partner() (*member, *plan.Expr) {
	for _, other := range m.members {
		if other.input.joined {
			if m.equal[other] == nil {
				m.equal[other] = equality(other.ref, m.ref)
			}
			return other, m.equal[other]
		}
	}
	return nil, nil
}
