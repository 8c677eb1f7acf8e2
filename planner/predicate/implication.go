package predicate

import (
	"slices"

	"github.com/eddydb/eddy/planner/plan"
	"github.com/eddydb/eddy/sql/functions"
	"github.com/eddydb/eddy/sql/types"
)

// maxProofSteps bounds the search for one proof. It is enough to compare two lists of 500 values.
const maxProofSteps = 1 << 20

// proof searches for what follows from some known conditions.
type proof struct {
	*normalizer
	known []*plan.Expr
	// used holds the conditions that the proofs so far may rest on.
	used  []*plan.Expr
	steps int
}

func newProof(n *normalizer, known []*plan.Expr) *proof { return &proof{normalizer: n, known: known} }

func (p *proof) prove(required *plan.Expr) bool {
	before := len(p.used)
	if p.follows(p.term(required)) {
		p.used = append(p.used, required)
		return true
	}
	p.used = p.used[:before]
	return false
}

// follows reports whether the known conditions together imply required. It adds those that it relies on to used.
func (p *proof) follows(required *term) bool {
	required = p.simplified(required)
	switch {
	case required.op == plan.And:
		return all(required.args, p.follows)
	case required.op == plan.Or && slices.ContainsFunc(required.args, p.follows):
		return true
	case required.op == plan.Const && required.value.Bool():
		return true
	}
	for _, condition := range p.known {
		// As in PostgreSQL, "state = NULL" is not taken to name every partial index.
		known := p.term(condition)
		if (known == required || !neverTrue(known)) && p.implies(known, required) {
			p.used = append(p.used, condition)
			return true
		}
	}
	return false
}

// implies reports whether required is true whenever known is.
func (p *proof) implies(known, required *term) bool {
	if p.exhausted() {
		return false
	}
	known = p.simplified(known)
	required = p.simplified(required)
	impliesRequired := func(part *term) bool { return p.implies(part, required) }
	followsFromKnown := func(part *term) bool { return p.implies(known, part) }
	switch {
	case known == required:
		return true
	case known.op == plan.Or:
		return all(known.args, impliesRequired)
	case required.op == plan.And:
		return all(required.args, followsFromKnown)
	case required.op == plan.Or && slices.ContainsFunc(required.args, followsFromKnown):
		return true
	case known.op == plan.And:
		return slices.ContainsFunc(known.args, impliesRequired)
	}
	return p.atomImplies(known, required)
}

func (p *proof) exhausted() bool {
	p.steps++
	return p.steps > maxProofSteps
}

func all(terms []*term, holds func(*term) bool) bool {
	return !slices.ContainsFunc(terms, func(t *term) bool { return !holds(t) })
}

// simplified turns a comparison with TRUE or FALSE into its other operand, or the NOT of that.
func (p *proof) simplified(t *term) *term {
	subject, comparison, value := againstConstant(t)
	if value.Kind() != types.KindBool || comparison != functions.Equal && comparison != functions.NotEqual {
		return t
	}
	if value.Bool() != (comparison == functions.Equal) {
		subject = p.not(subject)
	}
	return p.simplified(subject)
}

// againstConstant reads a term as "subject comparison value". The subject is nil if the term is not a comparison with a constant.
func againstConstant(t *term) (subject *term, comparison functions.Comparison, value types.Value) {
	switch {
	case t.op == plan.Compare && t.args[1].op == plan.Const:
		return t.args[0], t.comparison, t.args[1].value
	case t.op == plan.Compare && t.args[0].op == plan.Const:
		return t.args[1], t.comparison.Commuted(), t.args[0].value
	}
	return nil, 0, types.Null
}

// atomImplies is the last step of a proof, for terms that are not taken apart any further.
func (p *proof) atomImplies(known, required *term) bool {
	switch {
	case neverTrue(known):
		return true
	case required.op == plan.Const:
		return required.value.Bool()
	case required.op == plan.Not && required.args[0].op == plan.IsNull:
		return p.rejectsNull(known, required.args[0].args[0])
	case known.op == plan.Compare && required.op == plan.Compare:
		return comparisonImplies(known, required)
	}
	return false
}

func neverTrue(t *term) bool {
	if t.op == plan.Const {
		return !t.value.Bool()
	}
	return t.op == plan.Compare && slices.ContainsFunc(t.args, (*term).isNull)
}

// rejectsNull reports whether a condition cannot be true while subject is NULL.
func (p *proof) rejectsNull(condition, subject *term) bool {
	if condition.op == plan.In { // with an empty array it is false, not NULL
		return p.becomesNull(condition.args[0], subject)
	}
	return p.becomesNull(condition, subject)
}

// becomesNull reports whether t is NULL whenever subject is.
func (p *proof) becomesNull(t, subject *term) bool {
	if t == subject {
		return true
	}
	if !t.strict || p.exhausted() {
		return false
	}
	return slices.ContainsFunc(t.args, func(arg *term) bool { return p.becomesNull(arg, subject) })
}

// comparisonImplies handles two comparisons of the same operands, or of one operand with two constants.
func comparisonImplies(known, required *term) bool {
	switch {
	case known.order != required.order:
		return false
	case known.args[0] == required.args[0] && known.args[1] == required.args[1]:
		return within(known.comparison, required.comparison, 0)
	case known.args[0] == required.args[1] && known.args[1] == required.args[0]:
		return within(known.comparison, required.comparison.Commuted(), 0)
	}
	knownSubject, knownComparison, knownValue := againstConstant(known)
	subject, comparison, value := againstConstant(required)
	if subject == nil || subject != knownSubject || value.IsNull() {
		return false
	}
	return within(knownComparison, comparison, known.order.Compare(knownValue, value))
}

// within reports whether "x known a" implies "x required b", where order compares a with b.
// It maps a and b to small integers, and tries an x below, at, between and above them.
func within(known, required functions.Comparison, order int) bool {
	a := 2 * max(-1, min(order, 1))
	b := 0
	for x := -3; x <= 3; x++ {
		if known.Holds(x-a) && !required.Holds(x-b) {
			return false
		}
	}
	return true
}
