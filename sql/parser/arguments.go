package parser

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/eddydb/eddy/sql/sqlerr"
)

// MaxArgWrappers bounds the brackets and casts around one Arg.
const MaxArgWrappers = 16

// wrapped reads what bare does, inside any brackets and casts. Drivers add those to the
// values that they interpolate, and to parameters whose type they know.
func (c *cursor) wrapped(bare func() Arg) Arg {
	wrappers := 0
	wraps := func(opening ...string) bool {
		start := c.tok.start
		if !c.accept(opening...) {
			return false
		}
		wrappers++
		if wrappers > MaxArgWrappers {
			c.refuse(sqlerr.New(sqlerr.StatementTooComplex, "a value has more than %d brackets and casts", MaxArgWrappers).At(start))
		}
		return true
	}
	var read func() Arg
	read = func() (arg Arg) {
		switch {
		case wraps("("):
			arg = read()
			c.expect(")")
		case wraps("cast", "("):
			arg = read()
			c.expect("as")
			arg.Casts = append(arg.Casts, c.typeName())
			c.expect(")")
		default:
			arg = bare()
		}
		for wraps("::") {
			arg.Casts = append(arg.Casts, c.typeName())
		}
		return arg
	}
	return read()
}

// typeName reads a type that is not an array. Its locations are not the statement's.
func (c *cursor) typeName() *pg.TypeName {
	start := c.tok.start
	c.label()
	if c.accept(".") {
		c.label()
	}
	_ = c.accept("varying") || c.accept("precision")
	if c.accept("(") {
		for !c.atEnd() && !c.tok.is(")") {
			c.advance()
		}
		c.expect(")")
	}
	if c.err != nil {
		return nil
	}
	node, err := ParseExpression("NULL::" + c.text[start:c.tok.start])
	if err != nil {
		c.refuse(sqlerr.From(err).Unplaced().At(start))
	}
	return node.GetTypeCast().GetTypeName()
}

func (c *cursor) stringArg() Arg   { return c.wrapped(c.bareString) }
func (c *cursor) numberArg() Arg   { return c.wrapped(c.bareNumber) }
func (c *cursor) intervalArg() Arg { return c.wrapped(c.bareInterval) }

// bareString reads a string in any form, or a parameter.
func (c *cursor) bareString() Arg {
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

// bareNumber reads a signed number or a parameter. It also takes a string, as
// PostgreSQL does, since some drivers quote every value that they interpolate.
func (c *cursor) bareNumber() Arg {
	if c.tok.kind == tokenParam || c.tok.isString() {
		return c.bareString()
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

// bareInterval reads a string or a parameter, with or without INTERVAL before
// it, or INTERVAL N unit, where N may be quoted.
func (c *cursor) bareInterval() Arg {
	start := c.tok.start
	if !c.accept("interval") {
		return c.bareString()
	}
	if c.tok.isPlainNumber() {
		count := c.advance().text
		return Arg{Kind: ArgString, Text: count + " " + c.unit(intervalUnits), Offset: start}
	}
	arg := c.bareString()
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
