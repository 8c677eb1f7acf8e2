package parser

import (
	"math"
	"strconv"
)

// LiteralKind is the type that PostgreSQL gives a literal.
type LiteralKind uint8

// The kinds of Literal.
const (
	LiteralInt4 LiteralKind = iota
	LiteralInt8
	LiteralNumeric
	LiteralString
)

// Literal is a constant lifted out of a statement's shape.
type Literal struct {
	Kind LiteralKind
	// Text is the unsigned number as written, or the unquoted string.
	Text string
	// Offset is that of the literal in the statement's Text.
	Offset int
	// Minus is the offset of a '-' token directly before it, or -1.
	Minus int
}

// appendShape adds tok to the shape of the statement that begins at start. A
// shape is the tokens with a space between them. A lifted literal leaves a
// NUL, which no statement holds, and its kind.
func appendShape(shape []byte, literals []Literal, previous, tok token, start int) ([]byte, []Literal) {
	if len(shape) > 0 {
		shape = append(shape, ' ')
	}
	if tok.kind == tokenWord {
		return appendLower(shape, tok.text), literals
	}
	kind, ok := liftedKind(previous, tok)
	if !ok {
		return append(shape, tok.text...), literals
	}
	literal := Literal{Kind: kind, Text: tok.text, Offset: tok.start - start, Minus: -1}
	if kind == LiteralString {
		literal.Text = unquote(tok.text)
	}
	if previous.symbol() == '-' {
		literal.Minus = previous.start - start
	}
	return append(shape, 0, '0'+byte(kind)), append(literals, literal)
}

// liftedKind reports false for a token that stays in the shape.
func liftedKind(previous, tok token) (LiteralKind, bool) {
	switch {
	case tok.kind == tokenString:
		return LiteralString, true
	case !tok.isPlainNumber(), previous.is("interval"):
		return 0, false
	case tok.kind == tokenDecimal:
		return LiteralNumeric, true
	}
	switch n, err := strconv.ParseUint(tok.text, 10, 64); {
	case err != nil, n > -math.MinInt64:
		return LiteralNumeric, true
	case n == -math.MinInt64, n == -math.MinInt32:
		return 0, false // negating these narrows their type
	case n > math.MaxInt32:
		return LiteralInt8, true
	}
	return LiteralInt4, true
}
