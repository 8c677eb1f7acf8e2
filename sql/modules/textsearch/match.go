package textsearch

import (
	"iter"
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
)

// document says where the lexemes are that fit an operand, in order. found may be set without places, if they have been stripped.
type document func(operand *Query) (places []int, found bool)

func (q *Query) fits(lexeme string) bool {
	return lexeme == q.Lexeme || q.Prefix && strings.HasPrefix(lexeme, q.Lexeme)
}

func (q *Query) admits(p position) bool { return q.weights == 0 || q.weights&(1<<p.weight()) != 0 }

// fitting yields the entries that an operand means, whatever their weights.
func (v Vector) fitting(operand *Query) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for e := range v.Entries {
			if operand.fits(e.Lexeme) {
				if !yield(e) {
					return
				}
			} else if e.Lexeme > operand.Lexeme {
				return
			}
		}
	}
}

func (v Vector) find(operand *Query) (places []int, found bool) {
	for e := range v.fitting(operand) {
		if e.packed == "" {
			return nil, true
		}
		for _, p := range e.positions() {
			if operand.admits(p) {
				places = append(places, p.number())
			}
		}
	}
	slices.Sort(places)
	return slices.Compact(places), places != nil
}

func (v Vector) matches(q *Query) bool { return q != nil && v.satisfies(q) }

// satisfies is holdsIn, without gathering positions that nothing asks for.
func (v Vector) satisfies(q *Query) bool {
	switch {
	case q.Operator == Not:
		return !v.satisfies(q.Right)
	case q.Operator == And:
		return v.satisfies(q.Left) && v.satisfies(q.Right)
	case q.Operator == Or:
		return v.satisfies(q.Left) || v.satisfies(q.Right)
	case q.Operator == Phrase || q.weights != 0:
		return q.holdsIn(v.find)
	}
	for range v.fitting(q) {
		return true
	}
	return false
}

func (q *Query) holdsIn(d document) bool {
	switch q.Operator {
	case Not:
		return !q.Right.holdsIn(d)
	case And:
		return q.Left.holdsIn(d) && q.Right.holdsIn(d)
	case Or:
		return q.Left.holdsIn(d) || q.Right.holdsIn(d)
	case Phrase:
		m := q.locate(d)
		return m.exists() && !m.unknown
	}
	_, found := d(q)
	return found
}

// matches is where a part of a phrase ends: at places or, if negated, everywhere else.
type matches struct {
	places  []int
	negated bool
	// width is the distance from its start to its end, and unknown is set if that depends on stripped positions.
	width   int
	unknown bool
}

func (m matches) exists() bool { return m.negated || m.unknown || len(m.places) > 0 }

func (q *Query) locate(d document) matches {
	if q.Operator == Operand {
		places, found := d(q)
		return matches{places: places, unknown: found && places == nil}
	}
	right := q.Right.locate(d)
	if q.Operator == Not {
		right.negated = !right.negated
		return right
	}
	left := q.Left.locate(d)
	either := q.Operator == Or
	if !either && (!left.exists() || !right.exists()) {
		return matches{}
	}
	width := max(left.width, right.width)
	leftShift, rightShift := width-left.width, width-right.width
	if q.Operator == Phrase {
		width = left.width + q.distance + right.width
		leftShift, rightShift = q.distance+right.width, 0
	}
	holds := func(inLeft, inRight bool) bool {
		if either {
			return inLeft != left.negated || inRight != right.negated
		}
		return inLeft != left.negated && inRight != right.negated
	}
	m := matches{negated: holds(false, false), width: width, unknown: left.unknown || right.unknown}
	a, b := shifted(left.places, leftShift), shifted(right.places, rightShift)
	for _, place := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) {
		_, inLeft := slices.BinarySearch(a, place)
		_, inRight := slices.BinarySearch(b, place)
		if holds(inLeft, inRight) != m.negated {
			m.places = append(m.places, place)
		}
	}
	if !m.exists() {
		return matches{}
	}
	return m
}

func shifted(places []int, by int) []int {
	return typed.Map(places, func(place int) int { return place + by })
}

// occurrence is a lexeme at one position.
type occurrence struct {
	lexeme string
	position
}

// passage is occurrences in order of position.
type passage []occurrence

func (p passage) find(operand *Query) (places []int, found bool) {
	for _, o := range p {
		if operand.fits(o.lexeme) && operand.admits(o.position) {
			places = append(places, o.number())
		}
	}
	return slices.Compact(places), places != nil
}
