package regex

import (
	"slices"
	"unicode/utf8"
)

// find sets m.spans to the first match at or after a position, if there is one.
func (m *matcher) find(from int, withGroups bool) bool {
	m.steps, m.nextPoll = 0, m.nextPoll-m.steps
	for {
		match := m.search(from, false)
		if !match.Found() {
			return false
		}
		if !m.hasBackReferences {
			m.spans[0] = match
			m.forget(m.root)
			return !withGroups || m.divide(m.root, match)
		}
		// The automaton only knows that a back-reference has the form of its group.
		for _, end := range m.root.byPreference(m.ends(m.root, match.Start, len(m.text))) {
			m.spans[0] = Span{match.Start, end}
			if m.attempt(m.root, m.spans[0]) {
				return true
			}
		}
		if match.Start == len(m.text) {
			return false
		}
		_, from = m.characterAt(match.Start, forward)
	}
}

// forget clears the groups in p.
func (m *matcher) forget(p *part) {
	if p == m.root {
		for i := range m.groups {
			m.spans[i+1] = noSpan
		}
		return
	}
	if p.kind == group {
		m.spans[p.number] = noSpan
	}
	for _, inner := range p.parts {
		m.forget(inner)
	}
}

// attempt is divide for one of several ways to match, and leaves no trace of the others.
func (m *matcher) attempt(p *part, span Span) bool {
	m.forget(p)
	if m.divide(p, span) {
		return true
	}
	m.forget(p)
	return false
}

// divide finds the groups in a span that p's automaton matches. It fails only
// on a back-reference or an error.
func (m *matcher) divide(p *part, span Span) bool {
	m.spend(1)
	if !p.divided || m.err != nil {
		return m.err == nil
	}
	switch p.kind {
	case group:
		m.spans[p.number] = span
		return m.divide(p.parts[0], span)
	case backReference:
		return m.spans[p.number].Found() && m.sameText(m.spans[p.number].Of(m.text), span.Of(m.text))
	case choice:
		return slices.ContainsFunc(p.parts, func(branch *part) bool { return m.covers(branch, span) && m.attempt(branch, span) })
	case sequence:
		return m.divideSequence(p.parts, span)
	default:
		return m.divideRepetition(p, span)
	}
}

func (m *matcher) covers(p *part, span Span) (covers bool) {
	m.walk(p.entry, p.exit, span.Start, span.End, forward, func(end int) bool {
		covers = end == span.End
		return true
	})
	return covers
}

// sameText compares a group's text with that of a back-reference. The cases of a letter may differ in length.
func (m *matcher) sameText(a, b string) bool {
	if !m.ignoreCase && len(a) != len(b) {
		return false
	}
	steps := 0
	for ; a != "" && b != ""; steps++ {
		x, xSize := utf8.DecodeRuneInString(a)
		y, ySize := utf8.DecodeRuneInString(b)
		if x != y && (!m.ignoreCase || m.locale.ToLower(x) != m.locale.ToLower(y)) {
			break
		}
		a = a[xSize:]
		b = b[ySize:]
	}
	m.spend(steps)
	return a == "" && b == ""
}

// divideSequence gives the first part what it prefers, of what leaves the rest a match.
func (m *matcher) divideSequence(parts []*part, span Span) bool {
	first, rest := parts[0], parts[1:]
	if len(rest) == 0 {
		return m.attempt(first, span)
	}
	ends := m.ends(first, span.Start, span.End)
	if len(ends) > 1 { // the rest must match after a lone one
		var shared []int
		m.walk(rest[len(rest)-1].exit, rest[0].entry, span.End, ends[0], backward, func(start int) bool {
			if _, found := slices.BinarySearch(ends, start); found {
				shared = append(shared, start)
			}
			return true
		})
		ends = shared
		slices.Reverse(ends)
	}
	for _, middle := range first.byPreference(ends) {
		if m.attempt(first, Span{span.Start, middle}) && m.divideSequence(rest, Span{middle, span.End}) {
			return true
		}
	}
	m.forget(first)
	return false
}

// divideRepetition gives each round in turn what the repeated part prefers, and
// goes back on that where the later rounds fail. The last round's groups are kept.
func (m *matcher) divideRepetition(p *part, span Span) bool {
	body := p.parts[0]
	switch {
	case body.kind == backReference && !m.spans[body.number].Found():
		return false
	case span.Start == span.End:
		return p.least == 0 && body.prefers == shortest || m.covers(body, span) && m.attempt(body, span) || p.least == 0
	}
	// A dead end is a position, with the count of rounds as far as it matters.
	deadEnds := map[[2]int]bool{}
	place := func(position, rounds int) [2]int {
		if p.most == unbounded {
			rounds = min(rounds, p.least)
		}
		return [2]int{position, rounds}
	}
	for bounds, tried := []int{span.Start}, -1; m.err == nil; {
		from, rounds := bounds[len(bounds)-1], len(bounds)
		end := m.nextEnd(body, Span{from, span.End}, tried)
		switch tried = end; {
		case end < 0 && rounds == 1:
			return false
		case end < 0:
			deadEnds[place(from, rounds-1)] = true
			bounds = bounds[:rounds-1]
			tried = from
		case end == span.End:
			empty := Span{end, end}
			if m.attempt(body, Span{from, end}) && (rounds >= p.least || m.covers(body, empty) && m.attempt(body, empty)) {
				return true
			}
		case rounds == p.most || deadEnds[place(end, rounds)]:
		case !m.hasBackReferences || m.attempt(body, Span{from, end}):
			bounds = append(bounds, end)
			tried = -1
		}
	}
	return false
}

// nextEnd returns the end of a match of p, not empty, that comes after tried
// in p's order of preference, or -1. If tried is -1, it returns the first.
func (m *matcher) nextEnd(p *part, within Span, tried int) int {
	next := -1
	m.walk(p.entry, p.exit, within.Start, within.End, forward, func(end int) bool {
		switch {
		case end == within.Start:
		case p.prefers == shortest:
			if end > tried {
				next = end
				return false
			}
		case tried < 0 || end < tried:
			next = end
		default:
			return false
		}
		return true
	})
	return next
}
