package jsonpath

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	symbolToken
	wordToken
	stringToken
	variableToken
	numberToken
)

// scanner holds the next token.
type scanner struct {
	kind tokenKind
	text string
	rest string
}

const punctuation = "?%$.[]{}()|&!=<>@#,*:-+/"

var (
	longSymbols = []string{"&&", "||", "**", "<=", ">=", "==", "!=", "<>"}
	number      = regexp.MustCompile(`^(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?`)
)

func (s *scanner) fail() {
	if s.kind == endOfInput {
		typed.Fail(sqlerr.SyntaxError, "syntax error at end of jsonpath input")
	}
	typed.Fail(sqlerr.SyntaxError, "syntax error at or near \"%s\" of jsonpath input", s.text)
}

func (s *scanner) skipBlanks() {
	for s.rest = strings.TrimLeft(s.rest, typed.Blanks); strings.HasPrefix(s.rest, "/*"); s.rest = strings.TrimLeft(s.rest, typed.Blanks) {
		_, rest, closed := strings.Cut(s.rest[2:], "*/")
		if !closed {
			typed.Fail(sqlerr.SyntaxError, "unexpected end of comment at end of jsonpath input")
		}
		s.rest = rest
	}
}

func (s *scanner) take(kind tokenKind, length int) {
	s.kind = kind
	s.text = s.rest[:length]
	s.rest = s.rest[length:]
}

func isWordByte(c byte) bool {
	return c != '"' && !typed.IsBlank(c) && strings.IndexByte(punctuation, c) < 0
}

func (s *scanner) advance() {
	s.skipBlanks()
	digits := number.FindString(s.rest)
	switch {
	case s.rest == "":
		s.take(endOfInput, 0)
	case digits != "":
		s.take(numberToken, len(digits))
		if s.rest != "" && isWordByte(s.rest[0]) {
			typed.Fail(sqlerr.SyntaxError, "trailing junk after numeric literal at or near \"%s\" of jsonpath input", digits)
		}
	case s.rest[0] == '$' && len(s.rest) > 1 && (s.rest[1] == '"' || isWordByte(s.rest[1])):
		s.rest = s.rest[1:]
		s.name()
		s.kind = variableToken
	case s.rest[0] == '"' || isWordByte(s.rest[0]):
		s.name()
	case slices.Contains(longSymbols, s.rest[:min(2, len(s.rest))]):
		s.take(symbolToken, 2)
	default:
		s.take(symbolToken, 1)
	}
}

// name reads a string or a word, either of which may have escapes.
func (s *scanner) name() {
	var text []byte
	rest, isQuoted := strings.CutPrefix(s.rest, `"`)
	for rest != "" && (isQuoted && rest[0] != '"' || isWordByte(rest[0])) {
		if rest[0] == '\\' {
			text, rest = appendEscape(text, rest)
			continue
		}
		text = append(text, rest[0])
		rest = rest[1:]
	}
	s.kind = wordToken
	if isQuoted {
		if rest == "" {
			typed.Fail(sqlerr.SyntaxError, "unexpected end of quoted string at end of jsonpath input")
		}
		s.kind = stringToken
		rest = rest[1:]
	}
	s.text = string(text)
	s.rest = rest
}

var codePoint = regexp.MustCompile(`^\\(?:x([[:xdigit:]]{2})|u([[:xdigit:]]{4})|u\{([[:xdigit:]]{1,6})\})`)

// cutCodePoint returns -1 unless the text starts with the escape of one.
func cutCodePoint(text string) (_ rune, rest string) {
	found := codePoint.FindStringSubmatch(text)
	if found == nil {
		return -1, text
	}
	n, _ := strconv.ParseInt(found[1]+found[2]+found[3], 16, 32) // they are digits
	return rune(n), text[len(found[0]):]
}

func appendEscape(text []byte, escape string) (_ []byte, rest string) {
	r, rest := cutCodePoint(escape)
	if utf16.IsSurrogate(r) {
		var low rune
		low, rest = cutCodePoint(rest)
		r = utf16.DecodeRune(r, low)
		if r == unicode.ReplacementChar {
			sqlerr.Abort(sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type jsonpath").
				WithDetail("Unicode surrogates must come in pairs."))
		}
	}
	switch {
	case r == 0:
		sqlerr.Abort(sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`))
	case utf8.ValidRune(r):
		return utf8.AppendRune(text, r), rest
	case len(escape) == 1 || escape[1] == 'u' || escape[1] == 'x':
		typed.Fail(sqlerr.SyntaxError, "invalid escape sequence in jsonpath input")
	}
	if i := strings.IndexByte("bfnrtv", escape[1]); i >= 0 {
		return append(text, "\b\f\n\r\t\v"[i]), escape[2:]
	}
	return append(text, escape[1]), escape[2:]
}

// accept takes a symbol, or a keyword in any case.
func (s *scanner) accept(text string) bool {
	found := (s.kind == symbolToken || s.kind == wordToken) && strings.EqualFold(s.text, text)
	if found {
		s.advance()
	}
	return found
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.fail()
	}
}

// next takes a token of one of some kinds.
func (s *scanner) next(kinds ...tokenKind) string {
	if !slices.Contains(kinds, s.kind) {
		s.fail()
	}
	defer s.advance()
	return s.text
}
