package optimize

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
)

// equivalenceClass holds columns that are all equal in the result, so that any two can be joined on.
type equivalenceClass struct {
	members []*member
	// hasConstant is set if they also equal one value from outside the join graph.
	hasConstant bool
}

// member is one column of an equivalence class.
type member struct {
	*equivalenceClass
	ref   *plan.Expr
	input *input
	// equal caches the equality with each other member.
	equal map[*member]*plan.Expr
}

// absorb moves all members of another class into c.
func (c *equivalenceClass) absorb(other *equivalenceClass) {
	if c == other {
		return
	}
	for _, m := range other.members {
		m.equivalenceClass = c
		c.members = append(c.members, m)
	}
}

// distributeConditions turns the equalities between inputs into equivalence classes, and assigns the other conditions to their inputs.
func (g *joinGraph) distributeConditions(conditions []*plan.Expr) {
	members := map[plan.Column]*member{}
	classOf := func(ref *plan.Expr) *equivalenceClass {
		column := columnOf(ref)
		if members[column] == nil {
			members[column] = g.owners[column].addMember(ref)
		}
		return members[column].equivalenceClass
	}
	var rest []*plan.Expr
	for _, e := range conditions {
		if g.equatesInputs(e) {
			left := classOf(e.Args[0])
			left.absorb(classOf(e.Args[1]))
			continue
		}
		g.assign(e)
		rest = append(rest, e)
	}
	for _, e := range rest {
		g.propagateConstants(e, members)
	}
	for _, in := range g.inputs {
		in.keepOneMemberEach()
	}
}

// addMember puts one of the input's columns in a class of its own.
func (in *input) addMember(ref *plan.Expr) *member {
	m := &member{ref: ref, input: in, equal: map[*member]*plan.Expr{}}
	m.equivalenceClass = &equivalenceClass{members: []*member{m}}
	in.members = append(in.members, m)
	return m
}

// equatesInputs reports whether e equates columns of two different inner-joined inputs.
// Under a nondeterministic collation, that says nothing of how another collation would compare them.
func (g *joinGraph) equatesInputs(e *plan.Expr) bool {
	if !isEquality(e) || !e.Args[0].Deterministic() {
		return false
	}
	a, b := g.owners[columnOf(e.Args[0])], g.owners[columnOf(e.Args[1])]
	return a != nil && b != nil && a != b && a.kind == plan.InnerJoin && b.kind == plan.InnerJoin
}

// propagateConstants repeats column = value, or column IN (values), for the rest of the column's class.
func (g *joinGraph) propagateConstants(e *plan.Expr, members map[plan.Column]*member) {
	if !isEquality(e) && e.Op != plan.In || hasSubquery(e) || !e.Args[0].Deterministic() {
		return
	}
	for _, subject := range e.Args[:2] {
		m := members[columnOf(subject)]
		if m == nil {
			continue
		}
		values := valuesOf(columnOf(subject), e)
		usage := plan.UsageOf(values...)
		if values == nil || usage.Volatile() || usage.Free().Intersects(g.columns) {
			continue
		}
		m.hasConstant = m.hasConstant || !plan.KeyValues(values).Several()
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
		if i := slices.IndexFunc(kept, func(k *member) bool { return k.equivalenceClass == m.equivalenceClass }); i >= 0 {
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
