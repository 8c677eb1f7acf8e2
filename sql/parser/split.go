package parser

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/eddydb/eddy/sql/sqlerr"
)

const byteOrderMark = "\uFEFF"

// Split cuts sql into statements, leaving out empty ones and a leading byte
// order mark. Error positions are relative to sql.
func Split(sql string) ([]*Statement, error) {
	if err := checkText(sql); err != nil {
		return nil, err
	}
	s := splitter{lexer: lexer{text: sql}}
	if strings.HasPrefix(sql, byteOrderMark) {
		s.pos = len(byteOrderMark)
	}
	var statements []*Statement
	for s.pos < len(sql) {
		statement, err := s.nextStatement()
		if err != nil {
			return nil, err
		}
		if statement != nil {
			statements = append(statements, statement)
		}
	}
	return statements, nil
}

// checkText refuses what is too long, or not text that C can hold.
func checkText(text string) error {
	if len(text) > MaxQueryBytes {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "query is longer than %d MiB", MaxQueryBytes>>20).
			WithHint("Send large values as parameters, and many rows with COPY.")
	}
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return nil
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRuneInString(text[offset:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return sqlerr.New(sqlerr.CharacterNotInRepertoire,
				`invalid byte sequence for encoding "UTF8": 0x%02x`, text[offset]).At(offset)
		}
		offset += size
	}
}

type splitter struct {
	lexer
	tokens int
}

// nextStatement reads up to and including a semicolon that ends a statement.
// It returns nil for an empty one.
func (s *splitter) nextStatement() (*Statement, error) {
	// Room for a usual statement, which stays on the stack.
	shape, literals := make([]byte, 0, 512), make([]Literal, 0, 16)
	var (
		nest     nesting
		previous token
		params   int
	)
	tok := s.next()
	start := tok.start
	for ; tok.kind != tokenEnd && (tok.symbol() != ';' || nest.isOpen()); previous, tok = tok, s.next() {
		s.tokens++
		if s.tokens > MaxQueryTokens {
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "query has more than %d tokens", MaxQueryTokens).
				WithHint("Send fewer rows at a time, or use COPY.")
		}
		if tok.kind == tokenParam {
			n, err := paramNumber(tok)
			if err != nil {
				return nil, err
			}
			params = max(params, n)
		}
		nest.advance(previous, tok, s.text[start:])
		if tok.end()-start <= maxShapedBytes {
			shape, literals = appendShape(shape, literals, previous, tok, start)
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	if previous.kind == tokenEnd {
		return nil, nil
	}
	text := s.text[start:previous.end()]
	if params > 0 && definesRoutine(text) { // they are the routine's
		params = 0
	}
	statement := &Statement{Text: text, Offset: start, Params: params, own: recognize(text)}
	if tok.kind != tokenEnd {
		statement.semicolon = tok.start - start
	}
	if statement.own == nil && len(text) <= maxShapedBytes {
		statement.Shape = string(shape)
		statement.Literals = slices.Concat(literals)
	}
	return statement, nil
}

func paramNumber(tok token) (int, error) {
	n, err := strconv.Atoi(tok.text[1:])
	if err != nil || n > MaxParams {
		return 0, sqlerr.New(sqlerr.ProgramLimitExceeded, "parameter number is over the limit of %d", MaxParams).At(tok.start)
	}
	return n, nil
}

// nesting tracks the places where a semicolon does not end a statement.
type nesting struct {
	brackets int
	inBody   bool // between BEGIN ATOMIC and END
	// mayEndBody holds after ATOMIC or a semicolon, the only tokens that the
	// body's END can follow. Any other END closes a CASE or is a label.
	mayEndBody bool
	noRoutine  bool // the statement is known not to define one
}

func (n *nesting) isOpen() bool { return n.brackets > 0 || n.inBody }

func (n *nesting) advance(previous, tok token, statement string) {
	switch tok.symbol() {
	case '(', '[':
		n.brackets++
	case ')', ']':
		n.brackets = max(0, n.brackets-1)
	}
	switch {
	case n.inBody:
		n.inBody = !n.mayEndBody || !tok.is("end")
		n.mayEndBody = tok.symbol() == ';'
	case tok.is("atomic") && previous.is("begin") && n.brackets == 0 && !n.noRoutine:
		n.inBody = definesRoutine(statement)
		n.mayEndBody = true
		n.noRoutine = true
	}
}

func definesRoutine(statement string) bool {
	c := newCursor(statement)
	return (c.accept("create", "or", "replace") || c.accept("create")) && (c.accept("function") || c.accept("procedure"))
}
