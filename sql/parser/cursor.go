package parser

import (
	"strconv"
	"strings"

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

// stringArg reads a string in any form, or a parameter.
func (c *cursor) stringArg() Arg {
	switch tok := c.tok; tok.kind {
	case tokenParam:
		n, _ := paramNumber(c.advance()) // Split has checked it
		if n == 0 {
			c.refuse(sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $0").At(tok.start))
		}
		return Arg{Kind: ArgParam, Param: n, Offset: tok.start}
	case tokenString:
		return Arg{Kind: ArgString, Text: unquote(c.advance().text), Offset: tok.start}
	case tokenSpecialString:
		node := c.decodeByGrammar()
		if cast := node.GetTypeCast(); cast != nil { // N'...'
			node = cast.GetArg()
		}
		return Arg{Kind: ArgString, Text: node.GetAConst().GetSval().GetSval(), Offset: tok.start}
	}
	c.unexpected()
	return Arg{}
}

// decodeByGrammar reads a token whose escapes are left to PostgreSQL.
func (c *cursor) decodeByGrammar() *pg.Node {
	first := c.advance()
	last := first
	if strings.EqualFold(first.text[:2], "u&") && c.accept("uescape") {
		last = c.advance()
	}
	node, err := ParseExpression(c.text[first.start:last.end()])
	if err != nil {
		c.refuse(sqlerr.From(err).Shifted(first.start).At(first.start))
	}
	return node
}

// numberArg reads a signed number or a parameter. It also takes a string, as
// PostgreSQL does, since some drivers quote every value that they interpolate.
func (c *cursor) numberArg() Arg {
	if c.tok.kind == tokenParam || c.tok.isString() {
		return c.stringArg()
	}
	arg := Arg{Kind: ArgNumber, Offset: c.tok.start}
	if !c.accept("+") && c.accept("-") {
		arg.Text = "-"
	}
	if !c.tok.isPlainNumber() && c.tok.kind != tokenSpecialNumber {
		c.unexpected()
		return Arg{}
	}
	digits := strings.ReplaceAll(c.advance().text, "_", "")
	if strings.ContainsAny(digits, "xXoObB") {
		n, err := strconv.ParseUint(digits, 0, 64)
		if err != nil {
			c.refuse(sqlerr.New(sqlerr.NumericValueOutOfRange, "number is out of range").At(arg.Offset))
		}
		digits = strconv.FormatUint(n, 10)
	}
	arg.Text += digits
	return arg
}

// intervalArg reads a string or a parameter, with or without INTERVAL before
// it, or INTERVAL N unit, where N may be quoted.
func (c *cursor) intervalArg() Arg {
	start := c.tok.start
	if !c.accept("interval") {
		return c.stringArg()
	}
	if c.tok.isPlainNumber() {
		count := c.advance().text
		return Arg{Kind: ArgString, Text: count + " " + c.unit(intervalUnits), Offset: start}
	}
	arg := c.stringArg()
	switch {
	case unitOf(c.tok, intervalUnits) == "":
	case arg.Kind == ArgParam:
		c.refuse(sqlerr.Unsupported("a unit after an interval parameter in this clause").
			WithHint("Pass the whole interval as the parameter.").At(c.tok.start))
	case arg.Text == "" || strings.Trim(arg.Text, decimalDigits) != "": // the unit would also truncate
		c.refuse(sqlerr.Unsupported("a unit after anything but a whole number in this clause").
			WithHint("Put the unit inside the quotes.").At(c.tok.start))
	default:
		arg.Text += " " + c.unit(intervalUnits)
	}
	arg.Offset = start
	return arg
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
	if start := c.tok.start; c.atLabel() {
		return Arg{Kind: ArgWord, Text: c.label(), Offset: start}
	}
	return c.numberArg()
}
