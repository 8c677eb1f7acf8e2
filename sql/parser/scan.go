package parser

import (
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// Token is a piece of a routine's body. A procedural language cuts its text as SQL does.
type Token struct{ token token }

// Scan returns all the tokens of a text, and then one that is AtEnd.
func Scan(text string) ([]Token, error) {
	if err := checkText(text); err != nil {
		return nil, err
	}
	l := lexer{text: text}
	var tokens []Token
	for len(tokens) <= MaxQueryTokens {
		tok := l.next()
		if l.err != nil {
			return nil, l.err
		}
		tokens = append(tokens, Token{tok})
		if tok.kind == tokenEnd {
			return tokens, nil
		}
	}
	return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "body has more than %d tokens", MaxQueryTokens)
}

// Start returns the token's offset.
func (t Token) Start() int { return t.token.start }

// End returns the offset that follows the token.
func (t Token) End() int { return t.token.end() }

// Text returns the token as it is written.
func (t Token) Text() string { return t.token.text }

// Is reports whether the token is a symbol or, in any case and without quotes, a word.
func (t Token) Is(text string) bool { return t.token.is(text) }

// AtEnd reports whether the text has ended.
func (t Token) AtEnd() bool { return t.token.kind == tokenEnd }

// IsName reports whether the token is a keyword, an identifier or a $n.
func (t Token) IsName() bool {
	kind := t.token.kind
	return kind == tokenWord || kind == tokenQuotedName || kind == tokenParam
}

// Name returns the name that a token gives, if it IsName.
func (t Token) Name() string { return identifierValue(t.token.text) }

// IsString reports whether the token is a string constant.
func (t Token) IsString() bool { return t.token.isString() }

// StringValue returns the value of a string constant.
func (t Token) StringValue() (string, error) {
	if t.token.kind == tokenString {
		return unquote(t.token.text), nil
	}
	node, err := ParseExpression(strings.TrimLeft(t.token.text, "nN"))
	if err != nil {
		return "", sqlerr.From(err).Shifted(t.token.start)
	}
	return node.GetAConst().GetSval().GetSval(), nil
}

// Blame returns a syntax error at the token, in PostgreSQL's words.
func (t Token) Blame(message string) *sqlerr.Error {
	if t.AtEnd() {
		return sqlerr.New(sqlerr.SyntaxError, "%s %s", message, atEndOfInput).At(t.token.start)
	}
	return errorNear(message, t.token.text, t.token.start)
}

// Embedded returns a statement of a body that Scan has accepted. It has no Shape, so its literals are constants of its plan.
func Embedded(text string) *Statement { return &Statement{Text: text, own: recognize(text)} }

// EmbeddedSelect is Embedded for a SELECT that is written without that word, as an expression is in PL/pgSQL.
func EmbeddedSelect(text string) *Statement { return &Statement{Text: text, prefix: "SELECT "} }
