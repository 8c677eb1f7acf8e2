package parser

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// cursor reads the parts that Eddy's own statements are made of. The first
// fault is kept and ends the input, so a grammar rule needs no error checks.
type cursor struct {
	lexer
	tok token // the next one to be read
}

func newCursor(text string) cursor {
	c := cursor{lexer: lexer{text: text}}
	c.advance()
	return c
}

func (c *cursor) advance() token {
	read := c.tok
	c.tok = c.next()
	return read
}

func (c *cursor) atEnd() bool { return c.tok.kind == tokenEnd }

func (c *cursor) refuse(err *sqlerr.Error) {
	if c.err == nil {
		c.err = err
	}
	c.skipRest()
}

func (c *cursor) skipRest() {
	c.pos = len(c.text)
	c.advance()
}

func (c *cursor) unexpected() { c.refuse(c.tok.syntaxError()) }

// accept reads the given words and symbols if all of them come next.
func (c *cursor) accept(words ...string) bool {
	if !c.tok.is(words[0]) {
		return false
	}
	ahead := *c
	for _, word := range words {
		if !ahead.advance().is(word) {
			return false
		}
	}
	*c = ahead
	return true
}

// acceptPhrase reads first if it comes next, and then insists on second.
func (c *cursor) acceptPhrase(first, second string) bool {
	found := c.accept(first)
	if found {
		c.expect(second)
	}
	return found
}

func (c *cursor) expect(words ...string) {
	for _, word := range words {
		if !c.accept(word) {
			c.unexpected()
		}
	}
}

// unit reads one of units, in the singular or the plural.
func (c *cursor) unit(units []string) string {
	unit := unitOf(c.tok, units)
	if unit == "" {
		c.unexpected()
	}
	c.advance()
	return unit
}

func (c *cursor) atLabel() bool {
	return c.tok.kind == tokenWord || c.tok.kind == tokenQuotedName || c.tok.kind == tokenUnicodeName
}

// label reads an identifier or any keyword.
func (c *cursor) label() string {
	if !c.atLabel() {
		c.unexpected()
		return ""
	}
	if c.tok.kind != tokenUnicodeName {
		return identifierValue(c.advance().text)
	}
	if fields := c.decodeByGrammar().GetColumnRef().GetFields(); len(fields) > 0 {
		return fields[0].GetString_().GetSval()
	}
	return ""
}

// tables reads a list of table names, each with or without its schema.
func (c *cursor) tables() []Name {
	var names []Name
	for more := true; more; more = c.accept(",") {
		if c.tok.kind == tokenWord && keywords()[identifierValue(c.tok.text)] > pg.KeywordKind_COL_NAME_KEYWORD {
			c.unexpected()
		}
		name := Name{Offset: c.tok.start}
		name.Name = c.label()
		if c.accept(".") {
			name.Schema, name.Name = name.Name, c.label()
		}
		names = append(names, name)
	}
	return names
}

// options reads ( name [[=] value] [, ...] ).
func (c *cursor) options() []Option {
	var options []Option
	c.expect("(")
	for more := true; more; more = c.accept(",") {
		option := Option{Offset: c.tok.start}
		option.Name = c.label()
		if c.accept("=") || !c.tok.is(",") && !c.tok.is(")") {
			option.Value = c.optionValue()
		}
		options = append(options, option)
	}
	c.expect(")")
	return options
}

func (c *cursor) optionValue() Arg {
	ahead := *c
	if ahead.accept("interval") && !ahead.tok.is(",") && !ahead.tok.is(")") {
		return c.intervalArg()
	}
	start := c.tok.start
	ahead = *c
	if c.atLabel() && !ahead.accept("cast", "(") {
		return Arg{Kind: ArgWord, Text: c.label(), Offset: start}
	}
	return c.numberArg()
}
