package parser

import (
	"slices"
	"strings"

	"github.com/eddydb/eddy/sql/sqlerr"
)

func parseSubscribe(c *cursor, explain bool) Tree {
	subscribe := &Subscribe{Explain: explain}
	if atOptions(*c) {
		subscribe.Options = c.options()
	}
	if c.tok.is("to") {
		return unsupported("SUBSCRIBE ... TO")(c)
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
