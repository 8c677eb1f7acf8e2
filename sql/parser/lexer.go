package parser

import (
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// lexer cuts text into the tokens that PostgreSQL 16's scanner would. The
// depth limit is only as safe as that agreement. Copying a lexer saves its
// place.
type lexer struct {
	text string
	pos  int
	// err is the first fault, after which there are no more tokens.
	err *sqlerr.Error
	// signsUntil ends a run of + and - that is known to be single tokens.
	signsUntil int
	// onContinuation, if set, is told the gaps inside continued strings.
	onContinuation func(from, to int)
}

type charClass uint8

const (
	classSpace charClass = 1 << iota
	classLetter
	classDigit
	classDollar
	classOperator

	classWord = classLetter | classDigit | classDollar
)

var charClasses = func() (classes [256]charClass) {
	for class, members := range map[charClass]string{
		classSpace:    " \t\n\r\f",
		classLetter:   "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
		classDigit:    decimalDigits,
		classDollar:   "$",
		classOperator: "+-*/<>=" + nonStandardOperatorChars,
	} {
		for _, c := range members {
			classes[c] = class
		}
	}
	for c := 0x80; c < len(classes); c++ {
		classes[c] = classLetter
	}
	return classes
}()

const nonStandardOperatorChars = "~!@#^&|`?%"

// at returns the byte at i, or 0 past the end.
func (l *lexer) at(i int) byte {
	if i < len(l.text) {
		return l.text[i]
	}
	return 0
}

func (l *lexer) isAt(i int, class charClass) bool { return charClasses[l.at(i)]&class != 0 }

// span returns the end of the run of class that starts at i.
func (l *lexer) span(i int, class charClass) int {
	for l.isAt(i, class) {
		i++
	}
	return i
}

// fail blames text[from:to] and ends the input.
func (l *lexer) fail(message string, from, to int) tokenKind {
	l.err = errorNear(message, l.text[from:to], from)
	l.pos = len(l.text)
	return tokenEnd
}

// next returns the next token, or tokenEnd at the end or after a fault.
func (l *lexer) next() token {
	l.skipBlanks()
	start := l.pos
	if start == len(l.text) {
		return token{start: start}
	}
	kind := l.scan()
	return token{kind: kind, start: start, text: l.text[start:l.pos]}
}

func (l *lexer) scan() tokenKind {
	c, following := l.text[l.pos], l.at(l.pos+1)
	switch class := charClasses[c]; {
	case class == classLetter:
		if following == '\'' || following == '&' {
			if kind, ok := l.scanPrefixedQuote(); ok {
				return kind
			}
		}
		l.pos = l.span(l.pos, classWord)
		return tokenWord
	case class == classDigit, c == '.' && l.isAt(l.pos+1, classDigit):
		return l.scanNumber()
	case class == classOperator:
		return l.scanOperator()
	case c == '\'':
		return l.scanString(l.pos, l.pos, plainString)
	case c == '"':
		return l.scanQuotedName(l.pos, tokenQuotedName)
	case c == '$':
		return l.scanDollar()
	case c == ':' && following == ':':
		l.pos += 2
		return tokenOperator
	case c == ':' && following == '=', c == '.' && following == '.':
		l.pos += 2
		return tokenPunctuation
	}
	l.pos++
	return tokenPunctuation
}

func (l *lexer) skipBlanks() {
	for {
		l.pos = l.span(l.pos, classSpace)
		switch {
		case !l.commentAt(l.pos):
			return
		case l.text[l.pos] == '-':
			l.pos = l.lineEnd(l.pos)
		default:
			l.skipBlockComment()
		}
	}
}

func (l *lexer) commentAt(i int) bool {
	c := l.at(i)
	return c == '-' && l.at(i+1) == '-' || c == '/' && l.at(i+1) == '*'
}

func (l *lexer) lineEnd(i int) int {
	if n := strings.IndexAny(l.text[i:], "\r\n"); n >= 0 {
		return i + n
	}
	return len(l.text)
}

func (l *lexer) skipBlockComment() {
	open := 0
	for i := l.pos; i+1 < len(l.text); i++ {
		switch l.text[i : i+2] {
		case "/*":
			open++
			i++
		case "*/":
			open--
			i++
			if open == 0 {
				l.pos = i + 1
				return
			}
		}
	}
	l.fail("unterminated /* comment", l.pos, len(l.text))
}

// scanOperator takes the longest run of operator characters, except that one
// of standard SQL's alone cannot end in a sign: a*-b is a * -b.
func (l *lexer) scanOperator() tokenKind {
	start := l.pos
	l.pos++
	if start < l.signsUntil {
		return tokenOperator
	}
	for l.isAt(l.pos, classOperator) && !l.commentAt(l.pos) {
		l.pos++
	}
	if run := l.text[start:l.pos]; len(run) > 1 && !strings.ContainsAny(run, nonStandardOperatorChars) {
		l.signsUntil = l.pos
		l.pos = start + max(1, len(strings.TrimRight(run, "+-")))
	}
	return tokenOperator
}
