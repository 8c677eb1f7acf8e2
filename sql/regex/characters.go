package regex

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	constraintEscapes = map[string]string{"A": `\A`, "Z": `\z`, "y": `\b`, "Y": `\B`}
	classEscapes      = map[rune]string{
		'd': "[:digit:]", 's': "[:space:]", 'w': "[:word:]", 'D': "[:^digit:]", 'S': "[:^space:]", 'W': "[:^word:]",
	}
	characterEscapes = map[rune]rune{
		'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	}
	hexadecimalEscape = regexp.MustCompile(`^(x[[:xdigit:]]+|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)
	classNames        = strings.Fields("alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit")
)

// member is one character or, if class is set, a class in Go's bracket syntax.
type member struct {
	character rune
	class     string
}

// escape translates what follows a backslash outside brackets.
func (t *translator) escape() error {
	for letter, syntax := range constraintEscapes {
		if t.skip(letter) {
			t.write(syntax, false)
			return nil
		}
	}
	m, err := t.escapedMember()
	if m.class != "" {
		t.write("["+m.class+"]", true)
	} else {
		t.literal(m.character)
	}
	return err
}

func (t *translator) escapedMember() (member, error) {
	errInvalid := invalid(`invalid escape \ sequence`)
	if t.rest == "" {
		return member{}, errInvalid
	}
	if escape := hexadecimalEscape.FindString(t.rest); escape != "" {
		t.skip(escape)
		code, err := strconv.ParseInt(escape[1:], 16, 32)
		if err != nil || code > unicode.MaxRune {
			return member{}, errInvalid
		}
		return member{character: rune(code)}, nil
	}
	switch r := t.next(); {
	case classEscapes[r] != "":
		return member{class: classEscapes[r]}, nil
	case characterEscapes[r] != 0:
		return member{character: characterEscapes[r]}, nil
	case strings.ContainsRune("0123456789cmM", r):
		return member{}, unsupported(`the escape \` + string(r))
	case r <= unicode.MaxASCII && unicode.IsLetter(r):
		return member{}, errInvalid
	default:
		return member{character: r}, nil
	}
}

// bracket translates what follows an opening bracket.
func (t *translator) bracket() error {
	t.write("[", false)
	if t.skip("^") {
		t.write("^", false)
	}
	atRangeDash := func() bool { return strings.HasPrefix(t.rest, "-") && !strings.HasPrefix(t.rest, "-]") }
	for first := true; first || !t.skip("]"); first = false {
		if !first && atRangeDash() {
			return invalid("invalid character range")
		}
		low, err := t.bracketMember()
		high := low
		if err == nil && low.class == "" && atRangeDash() {
			t.skip("-")
			high, err = t.bracketMember()
		}
		switch {
		case err != nil:
			return err
		case low.class != "":
			t.write(low.class, false)
		case high.class != "" || high.character < low.character:
			return invalid("invalid character range")
		default:
			t.write(t.characterRange(low.character, high.character), false)
		}
	}
	t.write("]", true)
	return nil
}

func (t *translator) bracketMember() (member, error) {
	switch {
	case t.rest == "":
		return member{}, invalid("brackets [] not balanced")
	case t.skip(`\`):
		return t.escapedMember()
	case t.skip("[.") || t.skip("[="):
		return member{}, unsupported("a collating element")
	case t.skip("[:"):
		return t.namedClass()
	}
	return member{character: t.next()}, nil
}

func (t *translator) namedClass() (member, error) {
	name, rest, closed := strings.Cut(t.rest, ":]")
	switch t.rest = rest; {
	case !closed:
		return member{}, invalid("brackets [] not balanced")
	case name == "<" || name == ">":
		return member{}, unsupported("the constraint [[:" + name + ":]]")
	case !slices.Contains(classNames, name):
		return member{}, invalid("invalid character class")
	case name == "cntrl":
		return member{class: `[:cntrl:]\x80-\x9f`}, nil
	case t.ignoreCase && (name == "lower" || name == "upper"):
		name = "alpha"
	}
	return member{class: "[:" + name + ":]"}, nil
}

// characterRange returns the inside of a bracket. It folds case itself, because
// Go would fold beyond ASCII.
func (t *translator) characterRange(low, high rune) string {
	span := func(low, high rune) string {
		if low > high {
			return ""
		}
		return fmt.Sprintf(`\x{%x}-\x{%x}`, low, high)
	}
	if !t.ignoreCase {
		return span(low, high)
	}
	const toLower = 'a' - 'A'
	return span(low, high) +
		span(max(low, 'A')+toLower, min(high, 'Z')+toLower) +
		span(max(low, 'a')-toLower, min(high, 'z')-toLower)
}
