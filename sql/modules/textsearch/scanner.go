package textsearch

import (
	"strconv"
	"strings"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// scanner reads the text of a tsvector or a tsquery.
type scanner struct {
	// kind and text are for messages.
	kind, text string
	rest       string
}

func (s *scanner) fail() {
	typed.Fail(sqlerr.SyntaxError, "syntax error in %s: \"%s\"", s.kind, s.text)
}

func (s *scanner) skipBlanks() { s.rest = strings.TrimLeft(s.rest, typed.Blanks) }

func (s *scanner) accept(text string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, text)
	return found
}

func (s *scanner) next() byte {
	if s.rest == "" {
		s.fail()
	}
	c := s.rest[0]
	s.rest = s.rest[1:]
	return c
}

// number reads digits, and gives the largest integer for too many.
func (s *scanner) number() (_ int, ok bool) {
	rest := strings.TrimLeft(s.rest, "0123456789")
	digits := s.rest[:len(s.rest)-len(rest)]
	s.rest = rest
	n, _ := strconv.Atoi(digits)
	return n, digits != ""
}

// lexeme reads one in quotes, or else up to a blank or one of some characters.
func (s *scanner) lexeme(ends string) string {
	var word []byte
	inQuotes := s.accept("'")
	for inQuotes || s.rest != "" && !typed.IsBlank(s.rest[0]) && (word == nil || strings.IndexByte(ends, s.rest[0]) < 0) {
		c := s.next()
		if c == '\\' && s.rest == "" {
			typed.Fail(sqlerr.SyntaxError, "there is no escaped character: \"%s\"", s.text)
		}
		if c == '\\' {
			c = s.next()
		} else if c == '\'' && inQuotes && !s.accept("'") {
			break
		}
		word = append(word, c)
	}
	if word == nil {
		s.fail()
	}
	return string(word)
}
