package terms

import (
	"strings"
	"unicode"

	"github.com/eddydb/eddy/sql/modules/trigram"
)

// maxRegexDepth bounds the nesting of groups that a search looks into.
const maxRegexDepth = 32

// matchingRegex returns the rows that have the trigrams of a regular expression's runs of plain characters.
func matchingRegex(pattern string) Query {
	r := regexReader{rest: []rune(pattern)}
	q := r.alternatives(0)
	if r.puzzled || len(r.rest) > 0 || strings.HasPrefix(pattern, "***") {
		return everyRow
	}
	return q
}

// regexReader knows the common part of the syntax. Anything else leaves it puzzled, and then the index is not used.
type regexReader struct {
	rest    []rune
	puzzled bool
}

// next returns 0 at the end, which no text holds.
func (r *regexReader) next() rune {
	c := r.peek()
	r.accept(c)
	return c
}

func (r *regexReader) peek() rune {
	if len(r.rest) == 0 {
		return 0
	}
	return r.rest[0]
}

func (r *regexReader) accept(c rune) bool {
	if len(r.rest) == 0 || r.rest[0] != c {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

func (r *regexReader) alternatives(depth int) Query {
	branches := []Query{r.branch(depth)}
	for r.accept('|') {
		branches = append(branches, r.branch(depth))
	}
	return AnyOf(branches...)
}

func (r *regexReader) branch(depth int) Query {
	var required []Query
	var run []rune // as LIKE would write it
	endRun := func() {
		required = append(required, withTrigrams(trigram.OfPattern("%"+string(run)+"%")))
		run = nil
	}
	for !r.puzzled && r.peek() != 0 && r.peek() != '|' && r.peek() != ')' {
		literal, group := r.atom(depth)
		optional, repeated := r.quantifier()
		if literal != 0 && !optional {
			run = append(run, '\\', literal)
		}
		if literal == 0 || optional || repeated {
			endRun()
		}
		if !optional {
			required = append(required, group)
		}
	}
	endRun()
	return AllOf(required...)
}

// atom returns the one character that the next atom matches, or else 0, and what it needs if it is a group.
func (r *regexReader) atom(depth int) (literal rune, group Query) {
	switch c := r.next(); c {
	case '(':
		return 0, r.group(depth + 1)
	case '[':
		r.skipBracket()
	case '\\':
		escaped := r.next()
		if !unicode.IsLetter(escaped) && !unicode.IsDigit(escaped) {
			return escaped, everyRow
		}
		r.puzzled = r.puzzled || !strings.ContainsRune("dDsSwWmMyYAZ", escaped)
	case '.', '^', '$':
	case '*', '+', '?', '{':
		r.puzzled = true
	default:
		return c, everyRow
	}
	return 0, everyRow
}

func (r *regexReader) group(depth int) Query {
	if depth > maxRegexDepth || r.accept('?') && !r.accept(':') {
		r.puzzled = true
		return everyRow
	}
	q := r.alternatives(depth)
	r.puzzled = r.puzzled || !r.accept(')')
	return q
}

func (r *regexReader) skipBracket() {
	r.accept('^')
	r.accept(']')
	for c := r.next(); c != ']' && !r.puzzled; c = r.next() {
		r.puzzled = c == 0 || c == '[' || c == '\\'
	}
}

// quantifier reads any that follows an atom. A bound counts as optional, whatever its numbers.
func (r *regexReader) quantifier() (optional, repeated bool) {
	switch {
	case r.accept('*'), r.accept('?'):
		optional = true
	case r.accept('+'):
		repeated = true
	case r.accept('{'):
		optional = true
		for unicode.IsDigit(r.peek()) || r.peek() == ',' {
			r.next()
		}
		r.puzzled = r.puzzled || !r.accept('}')
	default:
		return false, false
	}
	r.accept('?')
	return optional, repeated
}
