package parser

import (
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

type tokenKind uint8

const (
	tokenEnd           tokenKind = iota
	tokenWord                    // a keyword or an unquoted identifier
	tokenQuotedName              // "..."
	tokenUnicodeName             // U&"..."
	tokenInteger                 // decimal digits alone
	tokenDecimal                 // decimal digits with a point or an exponent
	tokenSpecialNumber           // with a base prefix or underscores
	tokenString                  // '...' in one piece
	tokenSpecialString           // E'', U&'', N'', dollar-quoted or continued
	tokenBitString               // B'' or X''
	tokenParam                   // $n
	tokenOperator                // also ::
	tokenPunctuation             // brackets, separators and stray characters
)

// token is a piece of the lexer's input, exactly as written.
type token struct {
	kind  tokenKind
	start int
	text  string
}

func (t token) end() int { return t.start + len(t.text) }

// is reports whether t is the given symbol or, in any case, the given word.
func (t token) is(text string) bool {
	// Equal lengths rule out the non-ASCII letters that fold to ASCII ones.
	return len(t.text) == len(text) && strings.EqualFold(t.text, text)
}

// symbol returns the character of a one-character operator or mark, or 0.
func (t token) symbol() byte {
	if t.kind >= tokenOperator && len(t.text) == 1 {
		return t.text[0]
	}
	return 0
}

func (t token) isPlainNumber() bool { return t.kind == tokenInteger || t.kind == tokenDecimal }

func (t token) isString() bool { return t.kind == tokenString || t.kind == tokenSpecialString }

// syntaxError blames t in PostgreSQL's words.
func (t token) syntaxError() *sqlerr.Error {
	if t.kind == tokenEnd {
		return sqlerr.New(sqlerr.SyntaxError, "syntax error "+atEndOfInput).At(t.start)
	}
	return errorNear("syntax error", t.text, t.start)
}

const atEndOfInput = "at end of input"

func errorNear(message, near string, offset int) *sqlerr.Error {
	return sqlerr.New(sqlerr.SyntaxError, `%s at or near "%s"`, message, near).At(offset)
}

// unquote removes the quotes around text and undoubles those inside.
func unquote(text string) string {
	inner := text[1 : len(text)-1]
	if text[0] == '"' {
		return strings.ReplaceAll(inner, `""`, `"`)
	}
	return strings.ReplaceAll(inner, "''", "'")
}

// appendLower folds case as PostgreSQL does in UTF-8: ASCII letters only.
func appendLower(buffer []byte, word string) []byte {
	for i := range len(word) {
		c := word[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		buffer = append(buffer, c)
	}
	return buffer
}
