package parser

import "strings"

const decimalDigits = "0123456789"

func (l *lexer) scanNumber() tokenKind {
	start := l.pos
	if l.text[start] == '0' {
		switch l.at(start + 1) {
		case 'x', 'X':
			return l.scanPrefixedInteger("hexadecimal", decimalDigits+"abcdefABCDEF")
		case 'o', 'O':
			return l.scanPrefixedInteger("octal", "01234567")
		case 'b', 'B':
			return l.scanPrefixedInteger("binary", "01")
		}
	}
	kind := tokenInteger
	l.skipDecimalDigits()
	if l.at(l.pos) == '.' && l.at(l.pos+1) != '.' {
		kind = tokenDecimal
		l.pos++
		l.skipDecimalDigits()
	}
	if c := l.at(l.pos); c == 'e' || c == 'E' {
		kind = tokenDecimal
		l.pos++
		if sign := l.at(l.pos); sign == '+' || sign == '-' {
			l.pos++
		}
		if !l.isAt(l.pos, classDigit) {
			return l.failOnJunk("numeric literal", start)
		}
		l.skipDecimalDigits()
	}
	if l.isAt(l.pos, classLetter) {
		return l.failOnJunk("numeric literal", start)
	}
	if strings.IndexByte(l.text[start:l.pos], '_') >= 0 {
		return tokenSpecialNumber
	}
	return kind
}

// skipDecimalDigits also takes single underscores between digits.
func (l *lexer) skipDecimalDigits() {
	for l.isAt(l.pos, classDigit) {
		l.pos++
		if l.at(l.pos) == '_' && l.isAt(l.pos+1, classDigit) {
			l.pos++
		}
	}
}

func (l *lexer) scanPrefixedInteger(base, digits string) tokenKind {
	start := l.pos
	l.pos += 2
	for {
		digit := l.pos
		if l.at(digit) == '_' {
			digit++
		}
		if strings.IndexByte(digits, l.at(digit)) < 0 {
			break
		}
		l.pos = digit + 1
	}
	switch {
	case l.pos == start+2:
		return l.fail("invalid "+base+" integer", start, l.span(l.pos, classWord))
	case l.isAt(l.pos, classLetter|classDigit):
		return l.failOnJunk("numeric literal", start)
	}
	return tokenSpecialNumber
}

func (l *lexer) scanParam() tokenKind {
	start := l.pos
	l.pos = l.span(start+1, classDigit)
	if l.isAt(l.pos, classLetter) {
		return l.failOnJunk("parameter", start)
	}
	return tokenParam
}

func (l *lexer) failOnJunk(after string, start int) tokenKind {
	return l.fail("trailing junk after "+after, start, l.span(l.pos, classWord))
}
