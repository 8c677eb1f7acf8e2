package regex

import "unicode/utf8"

type state int32

type direction uint8

const (
	forward direction = iota
	backward
)

// constraint is a condition on a position.
type constraint uint8

const (
	always constraint = iota
	textStart
	textEnd
	lineStart
	lineEnd
	wordStart
	wordEnd
	wordEdge
	notWordEdge
	// The lookarounds come last.
	ahead
	notAhead
	behind
	notBehind
)

// edge takes a character of set or, if that is nil, needs only its constraint.
type edge struct {
	set        *characterSet
	to         state
	lookaround int32
	constraint constraint
}

type automaton struct {
	// edges is by direction, then by state.
	edges       [2][][]edge
	lookarounds []lookaround
	// inCopy is set while a back-reference is built as a copy of its group. The
	// group's constraints do not apply to it.
	inCopy bool
	// size counts the nodes built, each of which makes a few states at most.
	size int
}

// part is a node's place in the automaton. Every path from entry to exit stays within it.
type part struct {
	*node
	entry, exit state
	// parts is set for a divided node. A repetition has one for each round.
	parts []*part
}

type lookaround struct {
	body       *part
	constraint constraint
}

func (a *automaton) full() bool { return a.size > MaxPatternStates }

func (a *automaton) newState() state {
	a.edges[forward] = append(a.edges[forward], nil)
	a.edges[backward] = append(a.edges[backward], nil)
	return state(len(a.edges[forward]) - 1)
}

func (a *automaton) link(from, to state, e edge) {
	e.to = to
	a.edges[forward][from] = append(a.edges[forward][from], e)
	e.to = from
	a.edges[backward][to] = append(a.edges[backward][to], e)
}

func (a *automaton) standalone(n *node) *part {
	p := &part{node: n, entry: a.newState(), exit: a.newState()}
	p.parts = a.build(n, p.entry, p.exit)
	return p
}

// build joins two states by n, with no edge into the first or out of the second.
func (a *automaton) build(n *node, from, to state) (parts []*part) {
	child := func(child *node, from, to state) {
		if !n.divided || a.inCopy {
			a.build(child, from, to)
			return
		}
		p := a.standalone(child)
		a.link(from, p.entry, edge{})
		a.link(p.exit, to, edge{})
		parts = append(parts, p)
	}
	a.size++
	if a.full() {
		return nil
	}
	switch n.kind {
	case character:
		a.link(from, to, edge{set: n.set})
	case assertion:
		if a.inCopy {
			a.link(from, to, edge{})
		} else {
			a.link(from, to, edge{constraint: n.constraint, lookaround: int32(n.number)})
		}
	case sequence:
		for _, c := range n.children {
			next := a.newState()
			child(c, from, next)
			from = next
		}
		a.link(from, to, edge{})
	case choice, group:
		for _, c := range n.children {
			child(c, from, to)
		}
	case repetition:
		a.repeat(n, from, to, child)
	case backReference:
		outer := a.inCopy
		a.inCopy = true
		a.build(n.children[0], from, to)
		a.inCopy = outer
	}
	return parts
}

func (a *automaton) repeat(n *node, from, to state, build func(child *node, from, to state)) {
	rounds := n.most
	if n.most == unbounded {
		rounds = max(n.least, 1)
	}
	for round := 0; round < rounds && !a.full(); round++ {
		if round >= n.least {
			a.link(from, to, edge{})
		}
		next := a.newState()
		if n.most == unbounded && round == rounds-1 {
			loop := a.newState()
			a.link(from, loop, edge{})
			a.link(next, loop, edge{})
			from = loop
		}
		build(n.children[0], from, next)
		from = next
	}
	a.link(from, to, edge{})
}

// openingBytes returns the bytes at which a match may start, other than at the start of the text.
func (a *automaton) openingBytes(root *part) (opens [256]bool) {
	var ascii characterSet
	mayBeEmpty, mayBeWide := false, false
	seen := map[state]bool{root.entry: true}
	for queue := []state{root.entry}; len(queue) > 0; queue = queue[1:] {
		mayBeEmpty = mayBeEmpty || queue[0] == root.exit
		for _, e := range a.edges[forward][queue[0]] {
			if e.set != nil {
				ascii.ascii[0], ascii.ascii[1] = ascii.ascii[0]|e.set.ascii[0], ascii.ascii[1]|e.set.ascii[1]
				mayBeWide = mayBeWide || e.set.mayHaveWide()
			} else if e.constraint != textStart && !seen[e.to] {
				seen[e.to], queue = true, append(queue, e.to)
			}
		}
	}
	for c := range opens {
		opens[c] = utf8.RuneStart(byte(c)) && (mayBeEmpty || ascii.has(rune(c)) || mayBeWide && c >= utf8.RuneSelf)
	}
	return opens
}
