package regex

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	characterEscapes = map[rune]rune{
		'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	}

	errInvalidEscape      = invalid(`invalid escape \ sequence`)
	errInvalidRange       = invalid("invalid character range")
	errUnbalancedBrackets = invalid("brackets [] not balanced")
)

// member is one character or, if class is set, any of a class.
type member struct {
	character rune
	class     *characterSet
}

// include adds a member. If case is ignored, a character stands for its lower and its
// upper case, as in PostgreSQL: a title-case one then does not match itself.
func (p *parser) include(set *characterSet, m member) {
	switch {
	case m.class != nil:
		set.addSet(m.class)
	case p.IgnoreCase:
		set.addBothCases(p.Locale, m.character)
	default:
		set.add(m.character, m.character)
	}
}

func (p *parser) includeRange(set *characterSet, low, high rune) {
	set.add(low, high)
	if p.IgnoreCase {
		set.addOtherCases(p.Locale, low, high)
	}
}

func (p *parser) one(m member) *node {
	n := &node{kind: character, set: new(characterSet)}
	p.include(n.set, m)
	return n
}

// allBut negates a set, and takes ownership of it.
func (p *parser) allBut(set *characterSet) *node {
	if p.newlineStops {
		set.add('\n', '\n')
	}
	set.ascii = [2]uint64{^set.ascii[0], ^set.ascii[1]}
	set.wideNegated = true
	return &node{kind: character, set: set}
}

// escapedMember reads what follows a backslash.
func (p *parser) escapedMember() (member, error) {
	if p.rest == "" {
		return member{}, errInvalidEscape
	}
	if digits.has(rune(p.rest[0])) {
		if p.rest[0] > '3' { // a third digit would pass 255
			return p.characterCode(octalDigits, 8, 1, 2)
		}
		return p.characterCode(octalDigits, 8, 1, 3)
	}
	escapes := classesIn(p.Locale).escapes
	switch r := p.next(); {
	case escapes[r] != nil:
		return member{class: escapes[r]}, nil
	case characterEscapes[r] != 0:
		return member{character: characterEscapes[r]}, nil
	case r == 'x':
		return p.characterCode(hexDigits, 16, 1, math.MaxUint8)
	case r == 'u':
		return p.characterCode(hexDigits, 16, 4, 4)
	case r == 'U':
		return p.characterCode(hexDigits, 16, 8, 8)
	case r == 'c' && p.rest != "":
		return member{character: p.next() & 0x1f}, nil
	case asciiLetters.has(r):
		return member{}, errInvalidEscape
	default:
		return member{character: r}, nil
	}
}

func (p *parser) characterCode(allowed *characterSet, base, fewest, most int) (member, error) {
	text := p.take(allowed, most)
	code, err := strconv.ParseInt(text, base, 32)
	if err != nil || len(text) < fewest {
		return member{}, errInvalidEscape
	}
	return member{character: rune(code)}, nil
}

// bracket reads what follows an opening bracket.
func (p *parser) bracket() (*node, error) {
	set := new(characterSet)
	negated := p.skip("^")
	// A class is added once, however often it is named, since each costs a test of every character.
	var added []*characterSet
	for first := true; first || !p.skip("]"); first = false {
		if !first && p.atRangeDash() {
			return nil, errInvalidRange
		}
		isElement := strings.HasPrefix(p.rest, "[.")
		low, err := p.bracketMember()
		if err != nil {
			return nil, err
		}
		switch {
		case low.class != nil:
			if !slices.Contains(added, low.class) {
				added = append(added, low.class)
				set.addSet(low.class)
			}
		case p.atRangeDash():
			high, err := p.rangeEnd(low.character)
			if err != nil {
				return nil, err
			}
			p.includeRange(set, low.character, high)
		case isElement:
			p.includeRange(set, low.character, low.character)
		default:
			p.include(set, low)
		}
	}
	if negated {
		return p.allBut(set), nil
	}
	return &node{kind: character, set: set}, nil
}

func (p *parser) atRangeDash() bool {
	return strings.HasPrefix(p.rest, "-") && !strings.HasPrefix(p.rest, "-]")
}

// rangeEnd reads the dash and the last character of a range.
func (p *parser) rangeEnd(low rune) (rune, error) {
	p.skip("-")
	high, err := p.bracketMember()
	if err != nil {
		return 0, err
	}
	if high.class != nil || high.character < low {
		return 0, errInvalidRange
	}
	return high.character, nil
}

func (p *parser) bracketMember() (member, error) {
	switch {
	case p.rest == "":
		return member{}, errUnbalancedBrackets
	case p.skip(`\`):
		if p.backReferenceNumber() > 0 {
			return member{}, errInvalidEscape
		}
		return p.escapedMember()
	case p.skip("[."):
		return p.namedMember(".]")
	case p.skip("[="):
		return p.namedMember("=]")
	case p.skip("[:"):
		return p.namedMember(":]")
	}
	return member{character: p.next()}, nil
}

func (p *parser) namedMember(closing string) (member, error) {
	name, rest, closed := strings.Cut(p.rest, closing)
	switch p.rest = rest; {
	case !closed:
		return member{}, errUnbalancedBrackets
	case closing == ":]":
		return p.namedClass(name)
	case utf8.RuneCountInString(name) != 1:
		return member{}, unsupported("a named collating element")
	}
	r, _ := utf8.DecodeRuneInString(name)
	return member{character: r}, nil
}

func (p *parser) namedClass(name string) (member, error) {
	if p.IgnoreCase && (name == "lower" || name == "upper") {
		name = "alpha"
	}
	class := classesIn(p.Locale).named[name]
	if class == nil {
		return member{}, invalid("invalid character class")
	}
	return member{class: class}, nil
}
