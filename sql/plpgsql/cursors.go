package plpgsql

import (
	"math"
	"slices"

	"github.com/eddydb/eddy/sql/parser"
	"github.com/eddydb/eddy/sql/schema"
	"github.com/eddydb/eddy/sql/sqlerr"
	"github.com/eddydb/eddy/sql/types"
)

// All is the Count of a Fetch that goes to the end.
const All = math.MaxInt64

func (p *bodyParser) scrolling() Scrolling {
	if p.accept("no") {
		p.expect("scroll")
		return Scrolling{NoScroll: true}
	}
	return Scrolling{Scroll: p.accept("scroll")}
}

func (p *bodyParser) cursorDeclaration(name string) *Variable {
	cursor := &Cursor{Scrolling: p.scrolling()}
	p.expect("cursor")
	p.openScope(name, false)
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			parameter := p.typedVariable(p.newName())
			p.addName(parameter.Name, parameter)
			cursor.Parameters = append(cursor.Parameters, parameter)
		}
		p.expect(")")
	}
	if !p.accept("is") {
		p.expect("for")
	}
	cursor.Query = p.newStatement(p.skipTo("statement", ";"))
	p.expect(";")
	p.closeScope()
	v := p.newVariable(name, schema.PlainType(types.RefCursor))
	v.Cursor = cursor
	return v
}

func (p *bodyParser) cursorVariable() *Variable {
	tok := p.peek()
	v, fields, _ := p.variable()
	switch {
	case len(fields) > 0 || v.IsRecord() || p.at("["):
		refuse(tok, sqlerr.DatatypeMismatch, "cursor variable must be a simple variable")
	case v.Type != types.RefCursor:
		refuse(tok, sqlerr.DatatypeMismatch, "variable \"%s\" must be of type cursor or refcursor", v.Name)
	}
	return v
}

// open reads what follows OPEN.
func (p *bodyParser) open() *Open {
	v := p.cursorVariable()
	if v.Cursor != nil {
		return new(p.openBound(v))
	}
	open := &Open{Variable: v, Scrolling: p.scrolling()}
	if !p.accept("for") {
		p.fail("syntax error, expected \"FOR\"")
	}
	open.Query = p.query(";")
	return open
}

// openBound reads the arguments of a bound cursor.
func (p *bodyParser) openBound(v *Variable) Open {
	parameters := v.Cursor.Parameters
	open := Open{Variable: v, Query: Query{SQL: v.Cursor.Query}, Scrolling: v.Cursor.Scrolling}
	switch {
	case parameters == nil && p.at("("):
		refuse(p.peek(), sqlerr.SyntaxError, "cursor \"%s\" has no arguments", v.Name)
	case parameters == nil:
		return open
	case !p.accept("("):
		refuse(p.peek(), sqlerr.SyntaxError, "cursor \"%s\" has arguments", v.Name)
	}
	open.Arguments = make([]*SQL, len(parameters))
	for i := range parameters {
		tok := p.peek()
		position := p.argumentPosition(v, i)
		if open.Arguments[position] != nil {
			const message = "value for parameter \"%s\" of cursor \"%s\" specified more than once"
			refuse(tok, sqlerr.SyntaxError, message, parameters[position].Name, v.Name)
		}
		open.Arguments[position] = p.expression(")", ",")
		isLast := i == len(parameters)-1
		switch end := p.advance(); {
		case end.Is(")") && !isLast:
			refuse(end, sqlerr.SyntaxError, "not enough arguments for cursor \"%s\"", v.Name)
		case end.Is(",") && isLast:
			refuse(end, sqlerr.SyntaxError, "too many arguments for cursor \"%s\"", v.Name)
		}
	}
	return open
}

// argumentPosition reads the name that an argument may have, and returns the position of its parameter.
func (p *bodyParser) argumentPosition(cursor *Variable, written int) int {
	if !p.atName() || !p.ahead(1).Is(":=") {
		return written
	}
	tok := p.advance()
	p.advance()
	position := slices.IndexFunc(cursor.Cursor.Parameters, func(v *Variable) bool { return v.Name == tok.Name() })
	if position < 0 {
		refuse(tok, sqlerr.SyntaxError, "cursor \"%s\" has no argument named \"%s\"", cursor.Name, tok.Name())
	}
	return position
}

// fetch reads what follows FETCH or MOVE.
func (p *bodyParser) fetch(keyword parser.Token) *Fetch {
	fetch := &Fetch{Count: 1}
	if v, _ := p.peekVariable(); v == nil || v.Type != types.RefCursor && !p.ahead(1).Is(";") && !p.ahead(1).Is("into") {
		p.direction(fetch)
		if !p.accept("from", "in") {
			p.fail("expected FROM or IN")
		}
	}
	fetch.Variable = p.cursorVariable()
	if keyword.Is("move") {
		return fetch
	}
	p.expect("into")
	fetch.Targets = p.targets()
	if fetch.Direction <= Backward && (fetch.Count == All || fetch.CountSQL != nil) {
		refuse(keyword, sqlerr.FeatureNotSupported, "FETCH statement cannot return multiple rows")
	}
	return fetch
}

func (p *bodyParser) direction(fetch *Fetch) {
	switch {
	case p.accept("next"):
	case p.accept("prior"):
		fetch.Direction = Backward
	case p.accept("first"):
		fetch.Direction = Absolute
	case p.accept("last"):
		fetch.Direction = Absolute
		fetch.Count = -1
	case p.accept("absolute"):
		fetch.Direction = Absolute
		fetch.CountSQL = p.expression("from", "in")
	case p.accept("relative"):
		fetch.Direction = Relative
		fetch.CountSQL = p.expression("from", "in")
	case p.accept("backward"):
		fetch.Direction = Backward
		p.fetchCount(fetch)
	default:
		p.accept("forward")
		p.fetchCount(fetch)
	}
}

func (p *bodyParser) fetchCount(fetch *Fetch) {
	if p.accept("all") {
		fetch.Count = All
	} else if !p.at("from", "in") {
		fetch.CountSQL = p.expression("from", "in")
	}
}
