package regex

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxRepetitions is the most that a bound may ask for in PostgreSQL.
const maxRepetitions = 255

type parser struct {
	Options
	rest  string
	depth int
	// groups has nil for one that is still open.
	groups []*node
	// lookarounds has each after those inside it.
	lookarounds                     []*node
	inLookaround, hasBackReferences bool
}

var errUnbalancedParentheses = invalid("parentheses () not balanced")

func (p *parser) pattern() (*node, error) {
	if err := p.embeddedOptions(); err != nil {
		return nil, err
	}
	switch p.dialect {
	case 'b', 'e':
		return nil, unsupported("the option " + string(p.dialect))
	case 'q':
		var pieces []*node
		for _, r := range p.rest {
			pieces = append(pieces, p.one(member{character: r}))
		}
		return newSequence(pieces), nil
	}
	tree, err := p.alternatives()
	if err == nil && p.rest != "" {
		err = errUnbalancedParentheses
	}
	return tree, err
}

func (p *parser) skip(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.rest)
	p.rest = p.rest[size:]
	return r
}

// take consumes up to most characters of an ASCII set.
func (p *parser) take(set *characterSet, most int) (taken string) {
	n := 0
	for n < min(most, len(p.rest)) && set.has(rune(p.rest[n])) {
		n++
	}
	taken = p.rest[:n]
	p.rest = p.rest[n:]
	return taken
}

func (p *parser) skipIgnored() {
	for {
		switch {
		case p.skip("(?#"):
			_, p.rest, _ = strings.Cut(p.rest, ")")
		case p.expanded && p.skip("#"):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case !p.expanded || !p.skipSpaces():
			return
		}
	}
}

func (p *parser) skipSpaces() (found bool) {
	before := len(p.rest)
	p.rest = strings.TrimLeftFunc(p.rest, p.Locale.IsSpace)
	return len(p.rest) < before
}

func (p *parser) alternatives() (*node, error) {
	var branches, pieces []*node
	for {
		p.skipIgnored()
		if p.rest != "" && p.rest[0] != ')' && p.rest[0] != '|' {
			piece, err := p.piece()
			if err != nil {
				return nil, err
			}
			pieces = append(pieces, piece)
			continue
		}
		branches = append(branches, newSequence(pieces))
		pieces = nil
		if !p.skip("|") {
			break
		}
	}
	if len(branches) == 1 {
		return branches[0], nil
	}
	return compose(choice, longest, branches...), nil
}

// piece reads an atom with its quantifier, or a constraint, which takes none.
func (p *parser) piece() (*node, error) {
	if p.atQuantifier() {
		return nil, invalid("quantifier operand invalid")
	}
	if n, err := p.assertion(); n != nil || err != nil {
		return n, err
	}
	atom, err := p.atom()
	p.skipIgnored()
	if err != nil || !p.atQuantifier() {
		return atom, err
	}
	least := 0
	most := unbounded
	prefers := longest
	switch p.next() {
	case '+':
		least = 1
	case '?':
		most = 1
	case '{':
		least, most, prefers, err = p.bound()
		if err != nil {
			return nil, err
		}
	}
	if p.skip("?") && prefers == longest {
		prefers = shortest
	}
	// Which empty rounds PostgreSQL counts there follows no rule.
	if least > 1 && atom.mayBeEmpty && atom.kind != backReference && atom.refersBack() {
		return nil, unsupported("a back-reference in a group that can be empty and must repeat")
	}
	return newRepetition(atom, least, most, prefers), nil
}

func (p *parser) atQuantifier() bool {
	ahead := *p
	if ahead.skip("{") {
		ahead.skipIgnored()
		return ahead.take(digits, 1) != ""
	}
	return ahead.skip("*") || ahead.skip("+") || ahead.skip("?")
}

// bound reads what follows a brace. A single count has no preference.
func (p *parser) bound() (least, most int, prefers preference, err error) {
	count := func() int {
		p.skipIgnored()
		text := p.take(digits, len(p.rest))
		p.skipIgnored()
		if text == "" {
			return unbounded
		}
		n, _ := strconv.Atoi(text) // too many digits give the largest int
		return n
	}
	least = count()
	most = least
	if p.skip(",") {
		most = count()
		prefers = longest
	}
	switch {
	case p.rest == "":
		err = invalid("braces {} not balanced")
	case !p.skip("}") || most != unbounded && least > most || max(least, most) > maxRepetitions:
		err = invalid("invalid repetition count(s)")
	}
	return least, most, prefers, err
}

var constraintSpellings = []struct {
	text       string
	constraint constraint
}{
	{"^", lineStart}, {"$", lineEnd}, {`\A`, textStart}, {`\Z`, textEnd},
	{`\m`, wordStart}, {"[[:<:]]", wordStart}, {`\M`, wordEnd}, {"[[:>:]]", wordEnd}, {`\y`, wordEdge}, {`\Y`, notWordEdge},
	{"(?=", ahead}, {"(?!", notAhead}, {"(?<=", behind}, {"(?<!", notBehind},
}

// assertion reads a constraint, or returns nil.
func (p *parser) assertion() (*node, error) {
	for _, spelling := range constraintSpellings {
		if !p.skip(spelling.text) {
			continue
		}
		n := &node{kind: assertion, constraint: spelling.constraint, mayBeEmpty: true}
		switch {
		case n.constraint == lineStart && !p.newlineAnchors:
			n.constraint = textStart
		case n.constraint == lineEnd && !p.newlineAnchors:
			n.constraint = textEnd
		case n.constraint >= ahead:
			outer := p.inLookaround
			p.inLookaround = true
			inner, err := p.parenthesized()
			n.children = []*node{inner}
			n.number = len(p.lookarounds)
			p.lookarounds = append(p.lookarounds, n)
			p.inLookaround = outer
			return n, err
		}
		return n, nil
	}
	return nil, nil
}

func (p *parser) atom() (*node, error) {
	switch r := p.next(); r {
	case '(':
		return p.group()
	case '[':
		return p.bracket()
	case '.':
		return p.allBut(new(characterSet)), nil
	case '\\':
		if number := p.backReferenceNumber(); number > 0 {
			return p.backReference(number)
		}
		m, err := p.escapedMember()
		return p.one(m), err
	default:
		return p.one(member{character: r}), nil
	}
}

func (p *parser) group() (*node, error) {
	if p.skip("?:") || p.inLookaround {
		inner, err := p.parenthesized()
		if err == nil && inner.kind == backReference { // which, unlike a bare one, may repeat no times if its group is unset
			inner = compose(sequence, indifferent, inner)
		}
		return inner, err
	}
	p.groups = append(p.groups, nil)
	number := len(p.groups)
	inner, err := p.parenthesized()
	if err != nil {
		return nil, err
	}
	n := compose(group, indifferent, inner)
	n.number = number
	n.divided = true
	p.groups[number-1] = n
	return n, nil
}

func (p *parser) parenthesized() (*node, error) {
	p.depth++
	if p.depth > MaxPatternDepth {
		return nil, errTooComplex
	}
	inner, err := p.alternatives()
	p.depth--
	if err == nil && !p.skip(")") {
		err = errUnbalancedParentheses
	}
	return inner, err
}

// backReferenceNumber reads the digits after a backslash, unless they are an
// octal escape: those that start with 0, or are several and name no group.
func (p *parser) backReferenceNumber() int {
	before := p.rest
	text := p.take(digits, len(p.rest))
	if n, err := strconv.Atoi(text); err == nil && text[0] != '0' && (len(text) == 1 || n <= len(p.groups)) {
		return n
	}
	p.rest = before
	return 0
}

func (p *parser) backReference(number int) (*node, error) {
	if p.inLookaround || number > len(p.groups) || p.groups[number-1] == nil {
		return nil, invalid("invalid backreference number")
	}
	p.hasBackReferences = true
	group := p.groups[number-1]
	return &node{kind: backReference, number: number, children: []*node{group}, divided: true, mayBeEmpty: group.mayBeEmpty}, nil
}
