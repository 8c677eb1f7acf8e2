package regex

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// characterSet is a set of code points.
type characterSet struct {
	ascii [2]uint64
	// wide lists the ranges beyond ASCII that are in the set or, if wideNegated, out of it.
	wide        [][2]rune
	wideNegated bool
}

func (s *characterSet) has(r rune) bool {
	if r < utf8.RuneSelf {
		return s.ascii[r>>6&1]>>(r&63)&1 != 0
	}
	for _, span := range s.wide {
		if span[0] <= r && r <= span[1] {
			return !s.wideNegated
		}
	}
	return s.wideNegated
}

func (s *characterSet) add(low, high rune) {
	for r := low; r <= min(high, unicode.MaxASCII); r++ {
		s.ascii[r>>6] |= 1 << (r & 63)
	}
	if high > unicode.MaxASCII {
		s.wide = append(s.wide, [2]rune{low, high})
	}
}

// setOf returns the ranges between each pair of characters.
func setOf(pairs string) *characterSet {
	set, ends := new(characterSet), []rune(pairs)
	for i := 0; i < len(ends); i += 2 {
		set.add(ends[i], ends[i+1])
	}
	return set
}

var (
	letters, digits, spaces = setOf("AZaz"), setOf("09"), setOf("\t\r  ")
	wordCharacters          = setOf("09AZ__az")
	octalDigits, hexDigits  = setOf("07"), setOf("09AFaf")

	namedClasses = map[string]*characterSet{
		"alnum": setOf("09AZaz"), "alpha": letters, "ascii": setOf("\x00\x7f"), "blank": setOf("\t\t  "),
		"cntrl": setOf("\x00\x1f\x7f\u009f"), "digit": digits, "graph": setOf("!~"), "lower": setOf("az"), "print": setOf(" ~"),
		"punct": setOf("!/:@[`{~"), "space": spaces, "upper": setOf("AZ"), "word": wordCharacters, "xdigit": hexDigits,
	}
	classEscapes = map[rune]*characterSet{
		'd': digits, 's': spaces, 'w': wordCharacters,
		'D': setOf("\x00/:\U0010ffff"), 'S': setOf("\x00\b\x0e\x1f!\U0010ffff"), 'W': setOf("\x00/:@[^``{\U0010ffff"),
	}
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

// include adds the characters from low to high, or low's class, in both cases if case is ignored.
func (p *parser) include(set *characterSet, low, high member) {
	if class := low.class; class != nil {
		set.ascii, set.wide = [2]uint64{set.ascii[0] | class.ascii[0], set.ascii[1] | class.ascii[1]}, append(set.wide, class.wide...)
	} else {
		set.add(low.character, high.character)
	}
	if p.IgnoreCase {
		const caseDistance = 'a' - 'A'
		present := set.ascii[1] & letters.ascii[1]
		set.ascii[1] |= present<<caseDistance | present>>caseDistance
	}
}

func (p *parser) one(m member) *node {
	n := &node{kind: character, set: new(characterSet)}
	p.include(n.set, m, m)
	return n
}

func (p *parser) allBut(set *characterSet) *node {
	if p.newlineStops {
		set.add('\n', '\n')
	}
	return &node{kind: character, set: &characterSet{ascii: [2]uint64{^set.ascii[0], ^set.ascii[1]}, wide: set.wide, wideNegated: true}}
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
	switch r := p.next(); {
	case classEscapes[r] != nil:
		return member{class: classEscapes[r]}, nil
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
	case letters.has(r):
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
	set, negated := new(characterSet), p.skip("^")
	atRangeDash := func() bool { return strings.HasPrefix(p.rest, "-") && !strings.HasPrefix(p.rest, "-]") }
	for first := true; first || !p.skip("]"); first = false {
		if !first && atRangeDash() {
			return nil, errInvalidRange
		}
		low, err := p.bracketMember()
		high := low
		if err == nil && low.class == nil && atRangeDash() {
			p.skip("-")
			if high, err = p.bracketMember(); err == nil && (high.class != nil || high.character < low.character) {
				err = errInvalidRange
			}
		}
		if err != nil {
			return nil, err
		}
		p.include(set, low, high)
	}
	if negated {
		return p.allBut(set), nil
	}
	return &node{kind: character, set: set}, nil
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
	case closing == ":]" && namedClasses[name] == nil:
		return member{}, invalid("invalid character class")
	case closing == ":]":
		return member{class: namedClasses[name]}, nil
	case utf8.RuneCountInString(name) != 1:
		return member{}, unsupported("a named collating element")
	}
	r, _ := utf8.DecodeRuneInString(name)
	return member{character: r}, nil
}
