package regex

import (
	"cmp"
	"slices"
)

type kind uint8

const (
	character     kind = iota // one of set
	assertion                 // constraint holds. A lookaround has a number and a child
	sequence                  // of children
	choice                    // among children
	repetition                // of one child, from least to most times
	group                     // captures one child under a number
	backReference             // to a number, whose group is the child
)

// preference is whether a node takes as much text as it can or as little.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

func (a preference) clashes(b preference) bool { return a != b && a != indifferent && b != indifferent }

const unbounded = -1

// node is a parsed expression.
type node struct {
	kind        kind
	set         *characterSet
	constraint  constraint
	number      int
	least, most int
	children    []*node

	prefers preference
	// mixed is set if its parts differ in preference.
	mixed bool
	// divided is set if its match must be divided among its parts, for a group
	// or a back-reference inside.
	divided bool
	// mayBeEmpty is set unless it always takes a character.
	mayBeEmpty bool
}

// compose returns a node with its own preference or else the first among its children.
func compose(k kind, prefers preference, children ...*node) *node {
	n := &node{kind: k, prefers: prefers, children: children}
	if k == choice {
		n.mayBeEmpty = slices.ContainsFunc(children, func(child *node) bool { return child.mayBeEmpty })
	} else {
		n.mayBeEmpty = !slices.ContainsFunc(children, func(child *node) bool { return !child.mayBeEmpty })
	}
	for _, child := range children {
		n.mixed = n.mixed || child.mixed || n.prefers.clashes(child.prefers)
		n.prefers = cmp.Or(n.prefers, child.prefers)
		n.divided = n.divided || child.divided
	}
	return n
}

// newSequence joins each run of plain pieces of one preference, since the run
// takes its share of a match as a whole.
func newSequence(pieces []*node) *node {
	var parts []*node
	start, prefers := 0, indifferent
	for i, piece := range pieces {
		if !piece.divided && !piece.mixed && !prefers.clashes(piece.prefers) {
			prefers = cmp.Or(prefers, piece.prefers)
			continue
		}
		if start < i {
			parts = append(parts, compose(sequence, prefers, pieces[start:i]...))
		}
		parts = append(parts, piece)
		start = i + 1
		prefers = indifferent
	}
	if start < len(pieces) {
		parts = append(parts, compose(sequence, prefers, pieces[start:]...))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return compose(sequence, indifferent, parts...)
}

func newRepetition(atom *node, least, most int, prefers preference) *node {
	if most == 0 {
		return compose(sequence, indifferent)
	}
	n := compose(repetition, prefers, atom)
	n.mayBeEmpty = least == 0 || atom.mayBeEmpty
	n.least = least
	n.most = most
	if !n.divided || least == 0 || atom.refersBack() {
		return n
	}
	// Only the last round captures, so the rounds before it need no dividing.
	n.least = least - 1
	n.most = max(most-1, unbounded)
	n.divided = false
	n.mayBeEmpty = n.least == 0 || atom.mayBeEmpty
	return compose(sequence, indifferent, n, atom)
}

func (n *node) refersBack() bool {
	return n.kind == backReference || n.divided && slices.ContainsFunc(n.children, (*node).refersBack)
}
