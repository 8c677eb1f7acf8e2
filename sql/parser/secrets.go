package parser

import "strings"

// Hidden stands for the part of a query that WithoutSecrets leaves out.
const Hidden = "<hidden>"

// WithoutSecrets returns a query up to where it may first give a password, or a sink's
// endpoint or secret, as a security label does. It goes by tokens alone, so the query may be cut short or mistyped.
func WithoutSecrets(sql string) string {
	sql = strings.TrimPrefix(sql, byteOrderMark)
	for c := newCursor(sql); !c.atEnd(); c.advance() {
		if offset := c.skipToSecret(); offset >= 0 {
			return sql[:offset] + Hidden
		}
	}
	return sql
}

// skipToSecret reads one statement, and returns the offset of its first secret or -1.
func (c *cursor) skipToSecret() int {
	defines := c.accept("create") || c.accept("alter")
	role := defines && (c.tok.is("role") || c.tok.is("user") || c.tok.is("group"))
	sink := defines && c.tok.is("sink")
	task, label := c.tok.is("schedule"), c.tok.is("security")
	for !c.atEnd() && !c.tok.is(";") {
		switch tok := c.advance(); {
		case sink && (tok.is("to") || tok.is("(") || c.atString()),
			label && tok.is("is"),
			task && tok.is("as") && mentionsSecret(c.text[tok.end():]):
			return c.tok.start
		case tok.is("password") || tok.is("secret"):
			c.accept("=")
			if role || c.atString() {
				return c.tok.start
			}
		case role && !tok.is("until") && c.atString(): // as after IDENTIFIED BY, or a misspelt PASSWORD
			return c.tok.start
		}
	}
	return -1
}

// atString is also true at a string without its end: a fault, after which the lexer has only an empty token.
func (c *cursor) atString() bool { return c.tok.isString() || c.err != nil }

// mentionsSecret errs on the side of hiding, for SQL that is itself quoted.
func mentionsSecret(sql string) bool {
	sql = strings.ToLower(sql)
	return strings.Contains(sql, "password") || strings.Contains(sql, "sink") || strings.Contains(sql, "security")
}
