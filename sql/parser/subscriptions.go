package parser

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func parseSubscribe(c *cursor, explain bool) *Subscribe {
	subscribe := &Subscribe{Explain: explain}
	if atOptions(*c) {
		subscribe.Options = c.options()
	}
	if !explain && c.accept("to") {
		subscribe.Tables = c.tables()
		if c.accept("after") {
			subscribe.After = c.numberArg()
		}
		return subscribe
	}
	rest := splitter{lexer: lexer{text: c.text, pos: c.tok.start}}
	query, err := rest.nextStatement()
	switch {
	case err != nil:
		c.refuse(sqlerr.From(err))
	case query == nil || query.own != nil || query.semicolon > 0:
		c.unexpected()
	default:
		subscribe.Query = query
		c.skipRest()
	}
	return subscribe
}

func parseCopySubscribe(c *cursor) Tree {
	inner := *c
	for depth := 0; !c.atEnd() && (depth > 0 || !c.tok.is(")")); c.advance() {
		if c.tok.is("(") {
			depth++
		} else if c.tok.is(")") {
			depth--
		}
	}
	inner.text = c.text[:c.tok.start]
	if inner.tok.start == c.tok.start {
		c.unexpected()
		return nil
	}
	subscribe := parseSubscribe(&inner, false)
	if !inner.atEnd() {
		inner.unexpected()
	}
	if inner.err != nil {
		c.refuse(inner.err)
	}
	c.expect(")", "to", "stdout")
	if !c.atEnd() {
		c.refuse(sqlerr.Unsupported("an option of COPY (SUBSCRIBE ...)").At(c.tok.start))
	}
	subscribe.Copy = true
	return subscribe
}

// atOptions tells an option list from a query that opens with a bracket.
func atOptions(ahead cursor) bool {
	return ahead.accept("(") && !slices.ContainsFunc([]string{"(", "select", "values", "with", "table"}, ahead.tok.is)
}

func parseTarget(c *cursor) Target {
	if c.accept("group") {
		return Target{Group: c.stringArg()}
	}
	return Target{ID: c.numberArg()}
}

func parseFetchSubscription(c *cursor) Tree {
	fetch := &FetchSubscription{Target: parseTarget(c)}
	var seen []string
	for !c.atEnd() {
		clause := c.tok
		switch {
		case slices.ContainsFunc(seen, clause.is):
			c.refuse(sqlerr.New(sqlerr.SyntaxError, "multiple %s clauses not allowed", strings.ToUpper(clause.text)).At(clause.start))
		case c.accept("after"):
			fetch.After = c.numberArg()
		case c.accept("limit"):
			fetch.Limit = c.numberArg()
		case c.accept("wait"):
			fetch.Wait = c.intervalArg()
		case c.accept("as"):
			fetch.Form = parseFetchForm(c)
		default:
			c.unexpected()
		}
		seen = append(seen, clause.text)
	}
	return fetch
}

func parseFetchForm(c *cursor) FetchForm {
	switch {
	case c.accept("diffs"):
		return FormDiffs
	case c.accept("positions"):
		return FormPositions
	case c.accept("rows"):
		return FormRows
	}
	c.expect("changes")
	return FormChanges
}

func parseUnsubscribe(c *cursor) Tree {
	ifExists := c.acceptPhrase("if", "exists")
	return &Unsubscribe{Target: parseTarget(c), IfExists: ifExists}
}
