package regex

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// translator rewrites a pattern in Go's syntax.
type translator struct {
	rest       string
	out        []byte
	ignoreCase bool
	depth      int
	// repeatable says that what was last written may take a quantifier.
	repeatable                   bool
	hasLazyQuantifier, hasChoice bool
}

var (
	leadingOptions = regexp.MustCompile(`^\(\?([a-zA-Z]+)\)`)
	boundStart     = regexp.MustCompile(`^\{\d`)
	boundSyntax    = regexp.MustCompile(`^\{(\d+)(,?)(\d*)(.?)`)
)

// maxRepetitions is the most that a bound may ask for in PostgreSQL.
const maxRepetitions = 255

func (t *translator) translate() error {
	if strings.HasPrefix(t.rest, "***") {
		return unsupported("a *** prefix")
	}
	if options := leadingOptions.FindStringSubmatch(t.rest); options != nil {
		if strings.Trim(options[1], "ci") != "" {
			return unsupported("the option " + options[0])
		}
		t.skip(options[0])
		t.ignoreCase = strings.HasSuffix(options[1], "i")
	}
	t.out = []byte("(?s)")
	for t.rest != "" {
		if err := t.step(); err != nil {
			return err
		}
	}
	if t.depth > 0 {
		return invalid("parentheses () not balanced")
	}
	return nil
}

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) write(syntax string, repeatable bool) {
	t.out, t.repeatable = append(t.out, syntax...), repeatable
}

func (t *translator) step() error {
	if boundStart.MatchString(t.rest) {
		return t.bound()
	}
	switch r := t.next(); r {
	case '*', '+', '?':
		return t.quantify(string(r))
	case '[':
		return t.bracket()
	case '\\':
		return t.escape()
	case '(':
		return t.openGroup()
	case ')':
		if t.depth--; t.depth < 0 {
			return invalid("parentheses () not balanced")
		}
		t.write(")", true)
	case '|':
		t.hasChoice = true
		t.write("|", false)
	case '^', '$':
		t.write(string(r), false)
	case '.':
		t.write(".", true)
	default:
		t.literal(r)
	}
	return nil
}

func (t *translator) literal(r rune) { t.write("["+t.characterRange(r, r)+"]", true) }

func (t *translator) openGroup() error {
	t.depth++
	switch {
	case t.skip("?:"):
		t.write("(?:", false)
	case t.skip("?=") || t.skip("?!") || t.skip("?<=") || t.skip("?<!"):
		return unsupported("lookahead or lookbehind")
	case t.skip("?#"):
		return unsupported("a comment")
	default:
		t.write("(", false)
	}
	return nil
}

func (t *translator) quantify(quantifier string) error {
	if !t.repeatable {
		return invalid("quantifier operand invalid")
	}
	t.hasChoice = t.hasChoice || t.out[len(t.out)-1] == ')'
	t.hasLazyQuantifier = t.skip("?") || t.hasLazyQuantifier
	t.write(quantifier, false)
	return nil
}

func (t *translator) bound() error {
	parts := boundSyntax.FindStringSubmatch(t.rest)
	t.skip(parts[0])
	least, _ := strconv.Atoi(parts[1]) // too many digits give the largest int
	quantifier, most := fmt.Sprintf("{%d%s}", least, parts[2]), least
	if parts[3] != "" {
		most, _ = strconv.Atoi(parts[3])
		quantifier = fmt.Sprintf("{%d,%d}", least, most)
	}
	switch {
	case !t.repeatable:
	case parts[4] == "":
		return invalid("braces {} not balanced")
	case parts[4] != "}" || least > most || most > maxRepetitions:
		return invalid("invalid repetition count(s)")
	}
	return t.quantify(quantifier)
}
