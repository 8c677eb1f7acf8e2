package parser

import "strings"

// stringStyle is one of the ways to write a string between single quotes.
type stringStyle struct {
	kind        tokenKind
	name        string
	backslashes bool
}

var (
	plainString    = &stringStyle{kind: tokenString, name: "quoted string"}
	prefixedString = &stringStyle{kind: tokenSpecialString, name: "quoted string"}
	escapeString   = &stringStyle{kind: tokenSpecialString, name: "quoted string", backslashes: true}
	binaryString   = &stringStyle{kind: tokenBitString, name: "bit string literal"}
	hexString      = &stringStyle{kind: tokenBitString, name: "hexadecimal string literal"}
)

// scanPrefixedQuote reports false if the letter at pos is no prefix after all.
func (l *lexer) scanPrefixedQuote() (tokenKind, bool) {
	start := l.pos
	switch l.text[start : start+2] {
	case "e'", "E'":
		return l.scanString(start, start+1, escapeString), true
	case "b'", "B'":
		return l.scanString(start, start+1, binaryString), true
	case "x'", "X'":
		return l.scanString(start, start+1, hexString), true
	case "n'", "N'":
		return l.scanString(start+1, start+1, prefixedString), true
	case "u&", "U&":
		switch l.at(start + 2) {
		case '\'':
			return l.scanString(start, start+2, prefixedString), true
		case '"':
			return l.scanQuotedName(start+2, tokenUnicodeName), true
		}
	}
	return tokenEnd, false
}

// scanString reads the string that opens at quote. An error points at blame.
func (l *lexer) scanString(blame, quote int, style *stringStyle) tokenKind {
	kind := style.kind
	for i := quote + 1; i < len(l.text); i++ {
		switch c := l.text[i]; {
		case c == '\\' && style.backslashes:
			i++
		case c != '\'':
		case l.at(i+1) == '\'' && kind != tokenBitString:
			i++
		default:
			reopened, ok := l.continuation(i + 1)
			if !ok {
				l.pos = i + 1
				return kind
			}
			if kind == tokenString {
				kind = tokenSpecialString
			}
			i = reopened
		}
	}
	return l.fail("unterminated "+style.name, blame, len(l.text))
}

// continuation finds the quote that carries on the string closed before from:
// one that follows a line break, with only blanks and line comments between.
func (l *lexer) continuation(from int) (quote int, ok bool) {
	quote = l.span(from, classSpace)
	for l.at(quote) == '-' && l.at(quote+1) == '-' {
		quote = l.span(l.lineEnd(quote), classSpace)
	}
	ok = l.at(quote) == '\'' && strings.ContainsAny(l.text[from:quote], "\r\n")
	if ok && l.onContinuation != nil {
		l.onContinuation(from, quote)
	}
	return quote, ok
}

func (l *lexer) scanQuotedName(quote int, kind tokenKind) tokenKind {
	end, ok := quotedNameEnd(l.text, quote)
	switch {
	case !ok:
		return l.fail("unterminated quoted identifier", l.pos, len(l.text))
	case end == quote+2:
		return l.fail("zero-length delimited identifier", l.pos, end)
	}
	l.pos = end
	return kind
}

// quotedNameEnd returns the offset just past the name that opens at quote.
func quotedNameEnd(text string, quote int) (end int, ok bool) {
	for end = quote; end < len(text) && text[end] == '"'; {
		n := strings.IndexByte(text[end+1:], '"')
		if n < 0 {
			return 0, false
		}
		end += n + 2
	}
	return end, true
}

// scanDollar reads a parameter, a dollar-quoted string or a stray dollar sign.
func (l *lexer) scanDollar() tokenKind {
	start := l.pos
	if l.isAt(start+1, classDigit) {
		return l.scanParam()
	}
	tagEnd := l.span(start+1, classLetter|classDigit)
	if l.at(tagEnd) != '$' {
		l.pos++
		return tokenPunctuation
	}
	body := tagEnd + 1
	delimiter := l.text[start:body]
	n := strings.Index(l.text[body:], delimiter)
	if n < 0 {
		return l.fail("unterminated dollar-quoted string", start, len(l.text))
	}
	l.pos = body + n + len(delimiter)
	return tokenSpecialString
}
