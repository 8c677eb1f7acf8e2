package plpgsql

import (
	"slices"
	"sort"
	"strings"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/sqlerr"
)

// reserved are the words that cannot be the name of a variable or a label.
var reserved = strings.Fields(`all begin by case declare else end execute for foreach from if in into loop not null or strict
	then to using when while`)

// reader goes through a body's tokens. It calls sqlerr.Abort at the first fault, so a grammar rule needs no error checks.
type reader struct {
	source string
	tokens []parser.Token
	// position is that of the next token.
	position int
	// breaks has the offset of each line break.
	breaks []int
}

func newReader(source string) reader {
	r := reader{source: source, tokens: must(parser.Scan(source))}
	for i := range len(source) {
		if source[i] == '\n' {
			r.breaks = append(r.breaks, i)
		}
	}
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		sqlerr.Abort(err)
	}
	return value
}

// ahead returns the token that comes so many after the next.
func (r *reader) ahead(distance int) parser.Token {
	return r.tokens[min(r.position+distance, len(r.tokens)-1)]
}

func (r *reader) peek() parser.Token { return r.ahead(0) }

func (r *reader) advance() parser.Token {
	tok := r.peek()
	if !tok.AtEnd() {
		r.position++
	}
	return tok
}

// line returns that of the next token, from 1.
func (r *reader) line() int { return sort.SearchInts(r.breaks, r.peek().Start()) + 1 }

// at reports whether the next token is one of some words and symbols.
func (r *reader) at(words ...string) bool { return slices.ContainsFunc(words, r.peek().Is) }

// accept reads the next token if it is one of some words and symbols.
func (r *reader) accept(words ...string) bool {
	found := r.at(words...)
	if found {
		r.advance()
	}
	return found
}

// expect reads words and symbols that must come next, in order.
func (r *reader) expect(words ...string) {
	for _, word := range words {
		if !r.accept(word) {
			r.fail("syntax error")
		}
	}
}

// fail blames the next token.
func (r *reader) fail(message string) { sqlerr.Abort(r.peek().Blame(message)) }

// refuse fails with an error that is placed at a token.
func refuse(at parser.Token, code sqlerr.Code, format string, args ...any) {
	sqlerr.Abort(sqlerr.New(code, format, args...).At(at.Start()))
}

func (r *reader) atName() bool { return r.peek().IsName() && !r.at(reserved...) }

func (r *reader) name() string {
	if !r.atName() {
		r.fail("syntax error")
	}
	return r.advance().Name()
}

// dottedName reads a name and the parts that follow it after dots.
func (r *reader) dottedName() []string {
	parts := []string{r.name()}
	for r.at(".") && r.ahead(1).IsName() {
		r.advance()
		parts = append(parts, r.advance().Name())
	}
	return parts
}

// textSince returns the source of the tokens that have been read since a position.
func (r *reader) textSince(position int) string {
	if position == r.position {
		return ""
	}
	return r.source[r.tokens[position].Start():r.tokens[r.position-1].End()]
}
