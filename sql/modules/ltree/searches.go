package ltree

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/eddydb/eddy/sql/modules/typed"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// MaxSearchDepth bounds the operators of an ltxtquery that lie one within another.
const MaxSearchDepth = 1000

// search is an ltxtquery: a word if it has no operator, and otherwise one of ! & | with its operands.
type search struct {
	operator byte
	operands []search
	word     word
}

var searchType = typed.Parsed(parseSearch, search.String).
	Define(types.Type{OID: 4930, ArrayOID: 4931, Name: "ltxtquery"}, typed.Forms[search]{
		Parse:  func(_ *types.Env, text string) search { return parseSearch(text) },
		Format: func(_ *types.Env, s search) string { return s.String() },
	})

func parseSearch(text string) search {
	s := &scanner{kind: "ltxtquery", text: text}
	parsed := s.joined('|', 0)
	if !s.done() {
		s.fail()
	}
	return parsed
}

// joined reads operands with an operator between them. & binds more tightly than |.
func (s *scanner) joined(operator byte, depth int) search {
	joined := search{operator: operator}
	for more := true; more; more = s.accept(operator) {
		if operator == '|' {
			joined.operands = append(joined.operands, s.joined('&', depth))
		} else {
			joined.operands = append(joined.operands, s.operand(depth))
		}
		s.take(unicode.IsSpace)
	}
	if len(joined.operands) == 1 {
		return joined.operands[0]
	}
	return joined
}

func (s *scanner) operand(depth int) search {
	if depth > MaxSearchDepth {
		typed.Fail(sqlerr.StatementTooComplex, "ltxtquery is nested more than %d deep", MaxSearchDepth)
	}
	s.take(unicode.IsSpace)
	switch {
	case s.accept('!'):
		return search{operator: '!', operands: []search{s.operand(depth + 1)}}
	case s.accept('('):
		inner := s.joined('|', depth+1)
		s.expect(')')
		return inner
	}
	return search{word: s.word()}
}

func (s search) String() string {
	if s.operator == 0 {
		return s.word.String()
	}
	operands := typed.Map(s.operands, func(operand search) string {
		if operand.operator == '|' || operand.operator == '&' && s.operator == '!' {
			return "( " + operand.String() + " )"
		}
		return operand.String()
	})
	return when(s.operator == '!', "!") + strings.Join(operands, " "+string(s.operator)+" ")
}

func (s search) matches(cancel context.Context, path Path) bool {
	holds := func(operand search) bool { return operand.matches(cancel, path) }
	switch s.operator {
	case '!':
		return !holds(s.operands[0])
	case '|':
		return slices.ContainsFunc(s.operands, holds)
	case '&':
		return !slices.ContainsFunc(s.operands, func(operand search) bool { return !holds(operand) })
	}
	sqlerr.AbortIfDone(cancel)
	return slices.ContainsFunc(path, s.word.matches)
}
