package regex

import (
	"context"
	"slices"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// matcher runs a pattern over one text. It makes one walk at a time, and after
// an error every walk ends at once.
type matcher struct {
	*Pattern
	ctx   context.Context
	text  string
	err   error
	spans []Span
	// looks has, for each lookaround, the positions at which it holds.
	looks [][]bool

	// arrived has the states reached by the last character, and waiting the edges
	// that need another. Both are in order of origin.
	arrived []thread
	waiting []waiter
	stack   []state
	// visited has, for each state, the last round that reached it.
	visited []uint64
	round   uint64

	steps, nextPoll int
}

// thread is a path through the automaton that began at origin.
type thread struct {
	at     state
	origin int
}

type waiter struct {
	set *characterSet
	thread
}

func (p *Pattern) matcher(ctx context.Context, text string) *matcher {
	m, pooled := p.matchers.Get().(*matcher)
	if !pooled {
		m = &matcher{Pattern: p, spans: make([]Span, p.groups+1), visited: make([]uint64, len(p.edges[forward]))}
	}
	m.ctx = ctx
	m.text = text
	m.err = nil
	m.steps = 0
	m.nextPoll = stepsBetweenPolls
	for _, look := range p.lookarounds {
		m.looks = append(m.looks, m.survey(look))
	}
	return m
}

func (m *matcher) release() {
	m.ctx = nil
	m.text = ""
	m.looks = nil
	m.matchers.Put(m)
}

const stepsBetweenPolls = 1 << 16

func (m *matcher) spend(steps int) {
	m.steps += steps
	if m.steps < m.nextPoll || m.err != nil {
		return
	}
	m.nextPoll, m.err = m.steps+stepsBetweenPolls, context.Cause(m.ctx)
	if m.hasBackReferences && m.steps > MaxBackReferenceSteps {
		m.err = sqlerr.New(sqlerr.ProgramLimitExceeded,
			"regular expression with back-references needs more than %d steps", MaxBackReferenceSteps)
	}
}

// characterAt returns the character after or before a position, and the position beyond it.
func (m *matcher) characterAt(position int, d direction) (rune, int) {
	if d == backward {
		r, size := utf8.DecodeLastRuneInString(m.text[:position])
		return r, position - size
	}
	r, size := utf8.DecodeRuneInString(m.text[position:])
	return r, position + size
}

func (m *matcher) holds(e *edge, position int) bool {
	atStart, atEnd := position == 0, position == len(m.text)
	switch e.constraint {
	case textStart:
		return atStart
	case textEnd:
		return atEnd
	case lineStart:
		return atStart || m.text[position-1] == '\n'
	case lineEnd:
		return atEnd || m.text[position] == '\n'
	case ahead, behind:
		return m.looks[e.lookaround][position]
	case notAhead, notBehind:
		return !m.looks[e.lookaround][position]
	}
	before, _ := m.characterAt(position, backward)
	after, _ := m.characterAt(position, forward)
	wordBefore := !atStart && m.locale.IsWord(before)
	wordAfter := !atEnd && m.locale.IsWord(after)
	switch e.constraint {
	case wordStart:
		return !wordBefore && wordAfter
	case wordEnd:
		return wordBefore && !wordAfter
	default:
		return (wordBefore != wordAfter) == (e.constraint == wordEdge)
	}
}

// settle follows every edge that takes no character, and returns the earliest
// origin from which goal is reached, or -1.
func (m *matcher) settle(position int, goal state, d direction) (origin int) {
	m.round++
	origin = -1
	m.waiting = m.waiting[:0]
	stack, steps := m.stack, 1
	for _, t := range m.arrived {
		for stack = append(stack, t.at); len(stack) > 0; steps++ {
			at := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			if m.visited[at] == m.round {
				continue
			}
			m.visited[at] = m.round
			if at == goal {
				origin = t.origin
				continue
			}
			edges := m.edges[d][at]
			for i := range edges {
				if e := &edges[i]; e.set != nil {
					m.waiting = append(m.waiting, waiter{e.set, thread{e.to, t.origin}})
				} else if e.constraint == always || m.holds(e, position) {
					stack = append(stack, e.to)
				}
			}
		}
	}
	m.stack = stack
	m.spend(steps + len(m.waiting))
	return origin
}

// advance takes a character, and returns the position beyond it.
func (m *matcher) advance(position int, d direction) int {
	r, position := m.characterAt(position, d)
	m.arrived = m.arrived[:0]
	for _, w := range m.waiting {
		if w.set.has(r) {
			m.arrived = append(m.arrived, w.thread)
		}
	}
	return position
}

// walk goes from a state at one position towards another position, and visits
// each at which it reaches goal, until visit returns false.
func (m *matcher) walk(start, goal state, from, limit int, d direction, visit func(position int) bool) {
	m.arrived = append(m.arrived[:0], thread{at: start})
	for position := from; len(m.arrived) > 0 && m.err == nil; position = m.advance(position, d) {
		if m.settle(position, goal, d) >= 0 && !visit(position) || position == limit {
			return
		}
	}
}

// ends lists, in order, the positions up to limit at which p can end.
func (m *matcher) ends(p *part, from, limit int) (ends []int) {
	m.walk(p.entry, p.exit, from, limit, forward, func(end int) bool {
		ends = append(ends, end)
		return true
	})
	return ends
}

// byPreference puts the ends of a part in the order in which to try them.
func (p *part) byPreference(ends []int) []int {
	if p.prefers != shortest {
		slices.Reverse(ends)
	}
	return ends
}

// survey finds where the body of a lookaround matches, by walking towards each
// position from every other.
func (m *matcher) survey(look lookaround) []bool {
	start, goal := look.body.entry, look.body.exit
	position, limit := 0, len(m.text)
	d := forward
	if look.constraint == ahead || look.constraint == notAhead {
		start, goal = goal, start
		position, limit = limit, position
		d = backward
	}
	found := make([]bool, len(m.text)+1)
	for m.arrived = m.arrived[:0]; ; position = m.advance(position, d) {
		m.arrived = append(m.arrived, thread{at: start})
		found[position] = m.settle(position, goal, d) >= 0
		if position == limit || m.err != nil {
			return found
		}
	}
}

var noSpan = Span{-1, -1}

// search returns the leftmost match of the automaton, or the first that it sees if anyWillDo.
func (m *matcher) search(position int, anyWillDo bool) Span {
	match := noSpan
	for m.arrived = m.arrived[:0]; m.err == nil; position = m.advance(position, forward) {
		if !match.Found() {
			for len(m.arrived) == 0 && position > 0 && position < len(m.text) && !m.opens[m.text[position]] {
				position++
			}
			m.arrived = append(m.arrived, thread{m.root.entry, position})
		}
		if origin := m.settle(position, m.root.exit, forward); origin >= 0 {
			match = Span{origin, position}
			m.waiting = slices.DeleteFunc(m.waiting, func(w waiter) bool {
				return anyWillDo || w.origin > origin || w.origin == origin && m.root.prefers == shortest
			})
		}
		if position == len(m.text) || match.Found() && len(m.waiting) == 0 {
			break
		}
	}
	return match
}
